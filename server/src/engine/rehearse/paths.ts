import type { Rehearsal } from '../ledger/rehearsal';
import { mapChange, mapOutside, type ConvertPath } from '../run/paths';

/** Converts every field that holds a path. Commands and output stay as they ran. */
export function mapRehearsalPaths(rehearsal: Rehearsal, convert: ConvertPath): Rehearsal {
  const { cwd, projectFile, settings, files, runs } = rehearsal;
  return {
    ...rehearsal,
    cwd: convert(cwd),
    ...(projectFile !== undefined && { projectFile: convert(projectFile) }),
    settings: { ...settings, ...(settings.stdin !== undefined && { stdin: convert(settings.stdin) }) },
    files: files.map((file) => ({ ...file, path: convert(file.path) })),
    runs: runs.map((run) => ({
      ...mapOutside(run, convert),
      changes: run.changes.map((change) => mapChange(change, convert)),
      harmless: run.harmless.map((change) => mapChange(change, convert)),
    })),
  };
}
