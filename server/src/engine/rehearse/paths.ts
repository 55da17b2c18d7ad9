import type { ListedChange, Rehearsal, RunLists } from '../ledger/rehearsal';
import type { Cause } from '../run/change';

type Convert = (file: string) => string;

/** Converts every field that holds a path. Commands and output stay as they ran. */
export function mapRehearsalPaths(rehearsal: Rehearsal, convert: Convert): Rehearsal {
  const { cwd, projectFile, settings, files, runs } = rehearsal;
  return {
    ...rehearsal,
    cwd: convert(cwd),
    ...(projectFile !== undefined && { projectFile: convert(projectFile) }),
    settings: { ...settings, ...(settings.stdin !== undefined && { stdin: convert(settings.stdin) }) },
    files: files.map((file) => ({ ...file, path: convert(file.path) })),
    runs: runs.map((run) => ({ ...run, ...mapListPaths(run, convert) })),
  };
}

function mapListPaths({ changes, harmless, calls }: RunLists, convert: Convert): RunLists {
  const withCause = <Item extends { readonly cause?: Cause }>(item: Item): Item =>
    item.cause ? { ...item, cause: { ...item.cause, path: convert(item.cause.path) } } : item;
  const moved = (change: ListedChange): ListedChange => ({
    ...withCause(change),
    path: convert(change.path),
    ...(change.from !== undefined && { from: convert(change.from) }),
    ...(change.inside && { inside: change.inside.map(moved) }),
  });
  return { changes: changes.map(moved), harmless: harmless.map(moved), calls: calls.map(withCause) };
}
