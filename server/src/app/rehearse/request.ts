import path from 'node:path';
import { UsageError } from '../../engine/errors';
import type { RehearsalSpec } from '../../engine/rehearse/entry';
import type { RehearsalRun } from '../../engine/ledger/rehearsal';
import { didYouMean } from '../../engine/text/nearest';
import { displayPath } from '../../host/files/paths';
import type { Project } from '../../host/files/project';

export interface RehearsalRequest {
  readonly spec: RehearsalSpec;
  /** Where the commands run. Globs are relative to it. */
  readonly cwd: string;
  /** Present for an entry of the project file. */
  readonly projectFile?: string;
  /** What both runs get as their input. */
  readonly stdin?: { readonly path: string; readonly bytes: Uint8Array };
  /** Reads reach every service. */
  readonly network?: boolean;
  /** The safe run's traffic to these is real. Only the user can ask for this, never a project file. */
  readonly connect?: readonly string[];
  readonly wantsPatch?: boolean;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: RehearsalProgress) => void;
}

/** `causes` is the extra run after a refusal, which finds the lines. */
export interface RehearsalProgress {
  readonly phase: RehearsalRun['name'] | 'causes';
}

/** The entries with these names, or all of them. */
export function projectRehearsals(project: Project, names: readonly string[] = []): RehearsalRequest[] {
  const entries = project.config.rehearsals ?? [];
  const known = entries.map(({ name }) => name);
  return [...new Set(names.length > 0 ? names : known)].map((name) => {
    const spec = entries.find((entry) => entry.name === name);
    if (spec) return { spec, cwd: path.dirname(project.file), projectFile: project.file };
    const hint = didYouMean(name, known) || ' To rehearse a command, put -- before it.';
    throw new UsageError(`${displayPath(project.file)} has no rehearsal "${name}".${hint}`);
  });
}
