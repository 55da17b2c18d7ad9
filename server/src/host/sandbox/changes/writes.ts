import type { BigIntStats } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Change, SandboxFault } from '../../../engine/run/effects';
import { lstatIfPresent } from '../../files/links';
import { ancestors, namesIfReadable, resolveLinks } from '../../files/paths';
import { holds, KERNEL_FOLDERS } from '../machine';
import { openedPath, OPENING_CALLS, pathsOf, type CallReader, type SystemCall } from '../strace';

const REPLACING_CALLS = ['rmdir', 'unlink', 'unlinkat', 'rename', 'renameat', 'renameat2'];
const MOST_KEPT_CALLS = 500_000;
const MOST_SEARCHED_ENTRIES = 50_000;

interface Fates {
  /** Removed, or had another file moved onto it. */
  readonly replaced: Set<string>;
  /** Opened for writing before that. */
  readonly written: Set<string>;
  readonly restamped: Set<string>;
}

/** How files were written, which the layers do not tell. The calls are read only when someone asks. */
export class Writes {
  private readonly calls: SystemCall[] = [];
  private known: Fates | undefined;

  constructor(
    reader: CallReader,
    private readonly cwd: string,
  ) {
    reader.on([...OPENING_CALLS, ...REPLACING_CALLS, 'utimensat'], (call) => {
      if (!call.error && !call.args.includes('O_RDONLY') && this.calls.length < MOST_KEPT_CALLS) this.calls.push(call);
    });
  }

  /** Whether an old time on this file may hide new bytes. */
  mayHaveOldTime(file: string): boolean {
    const { replaced, restamped } = this.fates;
    return restamped.has(file) || [...ancestors(file)].some((place) => replaced.has(place));
  }

  /** What was created and removed again at or below these paths. `placeOf` says where a path can be read now. */
  vanishedIn(places: readonly string[], placeOf: (file: string) => string): string[] {
    const isWatched = (file: string): boolean => places.some((place) => holds(place, file));
    const removed = places.length > 0 ? [...this.fates.replaced].filter(isWatched) : [];
    return removed.filter((file) => !lstatIfPresent(file) && !lstatIfPresent(placeOf(file)));
  }

  /** A layer parts a file from its hard links. Really, all its names would have changed. */
  throughHardLinks(changes: readonly Change[]): { changes: Change[]; faults: SandboxFault[] } {
    const found = { changes: new Array<Change>(), faults: new Array<SandboxFault>() };
    const listed = new Set(changes.map((change) => change.path));
    const linked = changes.flatMap((change) => {
      const isOfOldFile = change.before?.type === 'file' && change.kind !== 'touched';
      const real = isOfOldFile ? lstatIfPresent(change.from ?? change.path) : undefined;
      return real && real.nlink > 1n ? [{ change, real, name: change.from ?? change.path }] : [];
    });
    const wasReplaced = (name: string): boolean => [...ancestors(name)].some((place) => this.fates.replaced.has(place));
    const reached = linked.filter(({ name }) => this.fates.written.has(name) || !wasReplaced(name));
    if (reached.length === 0) return found;
    const places = [this.cwd, ...ancestors(path.dirname(reached[0]?.name ?? '/'))];
    const names = namesOf(
      reached.map(({ real }) => real),
      places.toSpliced(2, 0, resolveLinks(homedir())),
    );
    for (const { change, real, name } of reached) {
      const others = [...(names.get(identityOf(real)) ?? [])].filter((other) => other !== name);
      const isKnown = !wasReplaced(name);
      for (const other of others.filter((each) => isKnown && !listed.has(each))) {
        listed.add(other);
        found.changes.push({ ...change, path: other });
      }
      const detail = `It opened ${name} for writing, and a hard link carries that to a file that the sandbox cannot show.`;
      if (!isKnown || others.length < real.nlink - 1n) found.faults.push({ code: 'EMLINK', detail });
    }
    return found;
  }

  private get fates(): Fates {
    if (this.known) return this.known;
    const fates = { replaced: new Set<string>(), written: new Set<string>(), restamped: new Set<string>() };
    for (const call of this.calls) {
      const opened = openedPath(call);
      if (opened === undefined)
        for (const file of pathsOf(call)) (call.name === 'utimensat' ? fates.restamped : fates.replaced).add(file);
      else if (![...ancestors(opened)].some((place) => fates.replaced.has(place))) fates.written.add(opened);
    }
    return (this.known = fates);
  }
}

/** No file system lists a file's names, so they are sought in these places, nearest first, as far as is quick. */
function namesOf(files: readonly BigIntStats[], places: readonly string[]): Map<string, Set<string>> {
  const names = new Map(files.map((file) => [identityOf(file), new Set<string>()]));
  let missing = [...new Map(files.map((file) => [identityOf(file), Number(file.nlink)])).values()].reduce(
    (sum, count) => sum + count,
  );
  let entries = 0;
  const seen = new Set(KERNEL_FOLDERS);
  for (const place of places) {
    const queue = [place];
    const limit = entries + MOST_SEARCHED_ENTRIES / 4;
    for (const folder of queue) {
      if (missing === 0 || entries > Math.min(limit, MOST_SEARCHED_ENTRIES)) break;
      if (seen.has(folder)) continue;
      seen.add(folder);
      for (const name of namesIfReadable(folder)) {
        const file = path.join(folder, name);
        const stats = lstatIfPresent(file);
        entries++;
        if (stats?.isDirectory() && files.some(({ dev }) => dev === stats.dev)) queue.push(file);
        else if (stats && names.get(identityOf(stats))?.add(file)) missing--;
      }
    }
  }
  return names;
}

function identityOf({ dev, ino }: BigIntStats): string {
  return `${dev}:${ino}`;
}
