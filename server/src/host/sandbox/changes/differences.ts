import { readFileSync, readlinkSync } from 'node:fs';
import type { Change, ChangeKind, FileState, SandboxFault } from '../../../engine/run/effects';
import { sha256 } from '../../../engine/text/digest';
import { sha256IfReadable, SMALL_FILE_BYTES } from '../../files/file-digest';
import { causeOf, errorCode } from '../../files/paths';
import { LONGEST_TIMER_MS } from '../../process/run-process';
import { takingTurns } from '../../turns';
import { below, bytesOf, namesIn, PERMISSION_BITS, readablePath, realNamesIn } from './entries';
import { see, seeReal, typeOf, unlock, type RawPath, type FoundEntry } from './entries';
import { pairRenames, type Difference } from './renames';
import type { Writes } from './writes';

export interface FileEffects {
  /**
   * By real path, sorted. A created folder is followed by every entry in it. A removed or renamed folder is one
   * change, with `entries`. Without a sandbox, only what the command did to the copies is known.
   */
  readonly changes: readonly Change[];
  /** Real paths of files that were opened for writing or put back, and have their old bytes, mode and time. */
  readonly reopened: readonly string[];
  /** Real paths of folders that were removed whole and made again. */
  readonly remade?: readonly string[];
  /** A changed file's bytes, until the next run or reset. Absent for what is no file, or cannot be read. */
  readonly contentOf: (change: Change, side: 'before' | 'after') => Uint8Array | undefined;
}

const LARGEST_CONTENT = 256n * 1024n * 1024n;
const MOST_HELD = 50;
/** A short time limit is meant for the command, so ordinary changes are still read. */
const LEAST_READING_MS = 5000;
const OUT_OF_TIME: SandboxFault = {
  code: 'ETIMEDOUT',
  kind: 'timed-out',
  detail: 'What it wrote could not all be read within the time limit.',
};

/** Gathers how the sandbox differs from the real machine, from each place where a command can write. */
export class Differences {
  /** How the files were written, where a tracer saw that. */
  writes: Writes | undefined;
  readonly remade: string[] = [];
  /** Places where the changes could not be read. They must not pass for unchanged. */
  readonly faults: SandboxFault[] = [];
  private readonly takeTurn: () => Promise<void>;
  private timeLimit = new AbortController().signal;
  private readonly found: Difference[] = [];
  private readonly reopened: string[] = [];

  constructor(private readonly signal: AbortSignal | undefined) {
    this.takeTurn = takingTurns(signal);
  }

  /** From now on, reading may take as long as the command might. What was found until then is kept. */
  limitTime(timeoutMs: number | undefined): void {
    if (timeoutMs === undefined) return;
    this.timeLimit = AbortSignal.timeout(Math.ceil(Math.min(Math.max(timeoutMs, LEAST_READING_MS), LONGEST_TIMER_MS)));
  }

  /** Await it between the steps of a walk, inside `tolerating`. */
  async step(): Promise<void> {
    await this.takeTurn();
    this.timeLimit.throwIfAborted();
  }

  /** Takes in a created or removed folder whole. Of two folders, it compares only the folders themselves. */
  async compare(file: RawPath, before: FoundEntry | undefined, after: FoundEntry | undefined): Promise<void> {
    await this.step();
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
      if (error === this.timeLimit.reason) return this.noteTimeLimit();
      const code = errorCode(error);
      if (code === undefined) throw error;
      this.faults.push({ code, detail: `Something that it wrote cannot be read, since ${causeOf(error)}.` });
    }
  }

  async result(isOurs: (file: string) => boolean): Promise<FileEffects> {
    const changes: Change[] = [];
    const sides = { before: new Map<string, FoundEntry>(), after: new Map<string, FoundEntry>() };
    for (const { file, kind, from, before, after, inside } of pairRenames(this.found, fingerprintOf)) {
      const path = readablePath(file);
      if (isOurs(path)) continue;
      if (before) sides.before.set(path, before);
      if (after) sides.after.set(path, after);
      changes.push({
        path,
        kind,
        ...(from && { from: readablePath(from) }),
        ...(before && { before: stateOf(before, !this.timeLimit.aborted) }),
        ...(after && { after: stateOf(after, !this.timeLimit.aborted) }),
        ...(inside && { entries: inside.size }),
        ...(inside && kind === 'removed' && { held: firstFiles(inside) }),
      });
      await this.takeTurn();
    }
    const linked = this.writes?.throughHardLinks(changes);
    changes.push(...(linked?.changes ?? []));
    this.faults.push(...(linked?.faults ?? []));
    changes.sort((one, other) => Number(one.path > other.path) - Number(one.path < other.path));
    return {
      changes,
      reopened: this.reopened,
      remade: this.remade,
      contentOf: ({ path }, side) => contentOf(sides[side].get(path), LARGEST_CONTENT),
    };
  }

  private async kindOf(before: FoundEntry, after: FoundEntry): Promise<ChangeKind | undefined> {
    const [old, now] = [before.stats, after.stats];
    const hasNewMode = old.mode !== now.mode || old.uid !== now.uid || old.gid !== now.gid;
    // That counts anyway, so a large file is not read only to learn whether there is more.
    const looksUnwritten = old.isFile() && now.isFile() && old.size === now.size && old.mtimeNs === now.mtimeNs;
    if (hasNewMode && looksUnwritten && old.size > SMALL_FILE_BYTES) return 'mode';
    try {
      if (!old.isDirectory() && !(await this.haveSameContent(before, after))) return 'modified';
    } catch (error) {
      if (error !== this.timeLimit.reason || looksUnwritten) throw error;
      this.noteTimeLimit();
      return 'modified';
    }
    if (hasNewMode) return 'mode';
    // A folder's time moves with any lock file. A file is copied up when it is opened for writing, written or not.
    return !old.isDirectory() && old.mtimeNs !== now.mtimeNs ? 'touched' : undefined;
  }

  /** What cannot be read counts as different. */
  private async haveSameContent(before: FoundEntry, after: FoundEntry): Promise<boolean> {
    const type = typeOf(before.stats);
    if (type !== typeOf(after.stats) || before.stats.size !== after.stats.size) return false;
    if (type === 'other') return true;
    const hashing = { signal: this.signal, onChunk: () => this.timeLimit.throwIfAborted() };
    const digest = async (side: FoundEntry): Promise<string | undefined> =>
      smallDigestOf(side) ?? (await sha256IfReadable(bytesOf(side.place), hashing));
    const old = await digest(before);
    return old !== undefined && old === (await digest(after));
  }

  /** Every entry below a folder, by its path from there. */
  private async contents(top: FoundEntry, side: 'real' | 'copy'): Promise<Map<string, FoundEntry> | undefined> {
    if (!top.stats.isDirectory()) return undefined;
    const inside = new Map<string, FoundEntry>();
    const folders = [top.place];
    const start = below(top.place, '').length;
    const read = async (folder: RawPath): Promise<void> => {
      for (const name of side === 'real' ? realNamesIn(folder) : namesIn(folder)) {
        const entry = (side === 'real' ? seeReal : see)(below(folder, name));
        if (!entry) continue;
        if (side === 'copy') unlock(entry);
        inside.set(entry.place.slice(start), entry);
        if (entry.stats.isDirectory()) folders.push(entry.place);
        await this.step();
      }
    };
    for (const folder of folders) if (!this.faults.includes(OUT_OF_TIME)) await this.tolerating(() => read(folder));
    return inside;
  }

  private noteTimeLimit(): void {
    if (!this.faults.includes(OUT_OF_TIME)) this.faults.push(OUT_OF_TIME);
  }
}

/** The nearest to the top come first. */
function firstFiles(inside: ReadonlyMap<string, FoundEntry>): string[] {
  const files = [...inside].filter(([, { stats }]) => !stats.isDirectory()).map(([name]) => name);
  const depthOf = (name: string): number => name.split('/').length;
  const deepest = depthOf(files[MOST_HELD - 1] ?? files.at(-1) ?? '');
  return files
    .filter((name) => depthOf(name) <= deepest)
    .sort((one, other) => depthOf(one) - depthOf(other) || Number(one > other) - Number(one < other))
    .slice(0, MOST_HELD)
    .map((name) => readablePath(name as RawPath));
}

function stateOf(entry: FoundEntry, withDigest: boolean): FileState {
  const { stats } = entry;
  const digest = withDigest && smallDigestOf(entry);
  return {
    type: typeOf(stats),
    bytes: stats.isDirectory() ? 0 : Number(stats.size),
    mode: Number(stats.mode & PERMISSION_BITS),
    mtimeNs: `${stats.mtimeNs}`,
    ...(digest && { sha256: digest }),
  };
}

/** What a move keeps. A move between file systems copies, and may round the time. */
function fingerprintOf(entry: FoundEntry): string {
  const { stats } = entry;
  if (stats.isDirectory()) return 'folder';
  return `${stats.mode} ${stats.size} ${stats.isFile() ? stats.mtimeMs : ''} ${smallDigestOf(entry)}`;
}

function smallDigestOf(entry: FoundEntry): string | undefined {
  const isLink = entry.stats.isSymbolicLink();
  const content = isLink ? targetOf(entry) : contentOf(entry, BigInt(SMALL_FILE_BYTES));
  return content && sha256(content);
}

function targetOf({ place }: FoundEntry): Buffer | undefined {
  try {
    return readlinkSync(bytesOf(place), 'buffer');
  } catch {
    return undefined;
  }
}

function contentOf(entry: FoundEntry | undefined, mostBytes: bigint): Buffer | undefined {
  try {
    return entry?.stats.isFile() && entry.stats.size <= mostBytes ? readFileSync(bytesOf(entry.place)) : undefined;
  } catch {
    return undefined;
  }
}
