import type { Gap } from './gap';
import type { PythonModule } from './python/ast';
import { programOf } from './shell/program/lower';
import type { ShellSource } from './shell/source';

/** What the collector and gate rules read. One parse serves both families. */
export type ParsedFile = PythonModule | ShellSource;

export function isPython(subject: ParsedFile): subject is PythonModule {
  return 'statements' in subject;
}

export function gapIn(subject: ParsedFile): Gap | undefined {
  return isPython(subject) ? subject.gap : programOf(subject).gap;
}
