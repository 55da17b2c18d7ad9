import { readFileSync, readlinkSync } from 'node:fs';
import type { Change, ChangeKind, FileState, SandboxFault } from '../../../engine/run/effects';
import { sha256 } from '../../../engine/text/digest';
import { sha256IfReadable, SMALL_FILE_BYTES } from '../../files/file-digest';
import { causeOf, errorCode } from '../../files/paths';
import { takingTurns } from '../../turns';
import { below, bytesOf, namesIn, PERMISSION_BITS, readablePath, realNamesIn } from './entries';
import { see, seeReal, typeOf, unlock, type RawPath, type Sighting } from './entries';
import { pairRenames, type Difference } from './renames';

export interface FileEffects {
  /**
   * By real path, sorted. A created folder is followed by every entry in it. A removed or renamed folder is one
   * change, with `entries`. Without a sandbox, only what the command did to the copies is known.
   */
  readonly changes: readonly Change[];
  /** Real paths of files that were opened for writing or put back, and have their old bytes, mode and time. */
  readonly reopened: readonly string[];
  /** A changed file's bytes, until the next run or reset. Absent for what is no file, or cannot be read. */
  readonly contentOf: (change: Change, side: 'before' | 'after') => Uint8Array | undefined;
}

const LARGEST_CONTENT = 256n * 1024n * 1024n;

/** Gathers how the sandbox differs from the real machine, from each place where a command can write. */
export class Differences {
  readonly takeTurn: () => Promise<void>;
  /** Places where the changes could not be read. They must not pass for unchanged. */
  readonly faults: SandboxFault[] = [];
  private readonly found: Difference[] = [];
  private readonly reopened: string[] = [];

  constructor(private readonly signal: AbortSignal | undefined) {
    this.takeTurn = takingTurns(signal);
  }

  /** Takes in a created or removed folder whole. Of two folders, it compares only the folders themselves. */
  async compare(file: RawPath, before: Sighting | undefined, after: Sighting | undefined): Promise<void> {
    await this.takeTurn();
    if (after) unlock(after);
    if (!before || !after || before.stats.isDirectory() !== after.stats.isDirectory()) {
      if (before) this.found.push({ file, kind: 'removed', before, inside: await this.contents(before, 'real') });
      if (after) this.found.push({ file, kind: 'created', after, inside: await this.contents(after, 'copy') });
      return;
    }
    const kind = await this.kindOf(before, after);
    if (kind) this.found.push({ file, kind, before, after });
    else if (after.stats.isFile()) this.reopened.push(readablePath(file));
  }

  /** Notes a failure to read as a fault, and keeps what was found until then. */
  async tolerating(reading: () => Promise<void>): Promise<void> {
    try {
      await reading();
    } catch (error) {
      const code = errorCode(error);
      if (code === undefined) throw error;
      this.faults.push({ code, detail: `Something that it wrote cannot be read, since ${causeOf(error)}.` });
    }
  }

  async result(isOurs: (file: string) => boolean): Promise<FileEffects> {
    const changes: Change[] = [];
    const sides = { before: new Map<string, Sighting>(), after: new Map<string, Sighting>() };
    for (const { file, kind, from, before, after, inside } of pairRenames(this.found, fingerprintOf)) {
      const path = readablePath(file);
      if (isOurs(path)) continue;
      if (before) sides.before.set(path, before);
      if (after) sides.after.set(path, after);
      changes.push({
        path,
        kind,
        ...(from && { from: readablePath(from) }),
        ...(before && { before: stateOf(before) }),
        ...(after && { after: stateOf(after) }),
        ...(inside && { entries: inside.size }),
      });
      await this.takeTurn();
    }
    changes.sort((one, other) => Number(one.path > other.path) - Number(one.path < other.path));
    return {
      changes,
      reopened: this.reopened,
      contentOf: ({ path }, side) => contentOf(sides[side].get(path), LARGEST_CONTENT),
    };
  }

  private async kindOf(before: Sighting, after: Sighting): Promise<ChangeKind | undefined> {
    const [old, now] = [before.stats, after.stats];
    if (!old.isDirectory() && !(await this.haveSameContent(before, after))) return 'modified';
    if (old.mode !== now.mode || old.uid !== now.uid || old.gid !== now.gid) return 'mode';
    // A folder's time moves with any lock file. A file is copied up when it is opened for writing, written or not.
    return !old.isDirectory() && old.mtimeNs !== now.mtimeNs ? 'touched' : undefined;
  }

  /** What cannot be read counts as different. */
  private async haveSameContent(before: Sighting, after: Sighting): Promise<boolean> {
    const type = typeOf(before.stats);
    if (type !== typeOf(after.stats) || before.stats.size !== after.stats.size) return false;
    if (type === 'other') return true;
    const digest = async (side: Sighting): Promise<string | undefined> =>
      smallDigestOf(side) ?? (await sha256IfReadable(bytesOf(side.place), { signal: this.signal }));
    const old = await digest(before);
    return old !== undefined && old === (await digest(after));
  }

  /** Every entry below a folder, by its path from there. */
  private async contents(top: Sighting, side: 'real' | 'copy'): Promise<Map<string, Sighting> | undefined> {
    if (!top.stats.isDirectory()) return undefined;
    const inside = new Map<string, Sighting>();
    const folders = [top.place];
    const start = below(top.place, '').length;
    const read = async (folder: RawPath): Promise<void> => {
      for (const name of side === 'real' ? realNamesIn(folder) : namesIn(folder)) {
        const entry = (side === 'real' ? seeReal : see)(below(folder, name));
        if (!entry) continue;
        if (side === 'copy') unlock(entry);
        inside.set(entry.place.slice(start), entry);
        if (entry.stats.isDirectory()) folders.push(entry.place);
        await this.takeTurn();
      }
    };
    for (const folder of folders) await this.tolerating(() => read(folder));
    return inside;
  }
}

function stateOf(entry: Sighting): FileState {
  const { stats } = entry;
  const digest = smallDigestOf(entry);
  return {
    type: typeOf(stats),
    bytes: stats.isDirectory() ? 0 : Number(stats.size),
    mode: Number(stats.mode & PERMISSION_BITS),
    mtimeNs: `${stats.mtimeNs}`,
    ...(digest && { sha256: digest }),
  };
}

/** What a move keeps. A move between file systems copies, and may round the time. */
function fingerprintOf(entry: Sighting): string {
  const { stats } = entry;
  if (stats.isDirectory()) return 'folder';
  return `${stats.mode} ${stats.size} ${stats.isFile() ? stats.mtimeMs : ''} ${smallDigestOf(entry)}`;
}

function smallDigestOf(entry: Sighting): string | undefined {
  const isLink = entry.stats.isSymbolicLink();
  const content = isLink ? targetOf(entry) : contentOf(entry, BigInt(SMALL_FILE_BYTES));
  return content && sha256(content);
}

function targetOf({ place }: Sighting): Buffer | undefined {
  try {
    return readlinkSync(bytesOf(place), 'buffer');
  } catch {
    return undefined;
  }
}

function contentOf(entry: Sighting | undefined, mostBytes: bigint): Buffer | undefined {
  try {
    return entry?.stats.isFile() && entry.stats.size <= mostBytes ? readFileSync(bytesOf(entry.place)) : undefined;
  } catch {
    return undefined;
  }
}
