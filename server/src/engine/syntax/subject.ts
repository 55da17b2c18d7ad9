import type { PythonModule } from './python/ast';
import { programOf } from './shell/program/lower';
import type { ShellSource } from './shell/source';

/** What the collector and gate rules read. One parse serves both families. */
export type Subject = PythonModule | ShellSource;

/** The first place that could not be read, and why. */
export interface Gap {
  readonly offset: number;
  readonly why: string;
}

export function isPython(subject: Subject): subject is PythonModule {
  return 'statements' in subject;
}

export function gapIn(subject: Subject): Gap | undefined {
  return isPython(subject) ? subject.gap : programOf(subject).gap;
}
