import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import path from 'node:path';
import { deltaOf, hasChanged, snapshotDelta, type FileSnapshot } from '../../../engine/run/delta';
import type { Delta, Reading } from '../../../engine/collector/evidence';
import { committedPages, DATABASE_HEADER_BYTES, SIDECAR_SUFFIXES, usesWal } from '../../../engine/run/sidecars';
import { sha256 } from '../../../engine/text/digest';
import { SMALL_FILE_BYTES } from '../../../host/files/file-digest';
import { traceLinks } from '../../../host/files/links';
import { statIfPresent } from '../../../host/files/paths';
import { FileReader, type TreeReading } from '../../../host/files/readings';

/** A watched file or folder at one moment. */
export type Snapshot = FileSnapshot & TreeReading & { readonly folder?: string };

export const MOST_ENTRIES = 100;

/** Takes snapshots, and reads a large file again only when it has changed. */
export class Snapshots {
  private readonly reader: FileReader;
  private readonly checkpointed = new Map<string, string | undefined>();

  constructor(signal: AbortSignal | undefined) {
    this.reader = new FileReader(signal);
  }

  of(file: string): Promise<Snapshot> {
    // SQLite keeps its sidecars beside the file that a link leads to.
    return this.read(file, traceLinks(file).real);
  }

  /** `place` is where a sandbox shows the file, with its links resolved. `original` is what it was just copied from. */
  ofCopy(place: string, original?: Snapshot): Promise<Snapshot> {
    if (original) this.reader.noteCopy(place, original.reading);
    return this.read(place, place);
  }

  private async read(file: string, real: string): Promise<Snapshot> {
    const tree = await this.reader.tree(file);
    if (statIfPresent(file)?.isDirectory()) return { ...tree, sidecars: {}, folder: file };
    const sidecars: Record<string, Reading> = {};
    for (const suffix of SIDECAR_SUFFIXES) sidecars[suffix] = await this.reader.file(real + suffix);
    const [database, wal] = [tree.reading, sidecars['-wal']];
    if (!database.exists || !wal?.exists) return { ...tree, sidecars };
    const key = `${database.sha256} ${wal.sha256}`;
    // Where this cannot be worked out, a checkpoint counts as a write.
    if (!this.checkpointed.has(key)) this.checkpointed.set(key, await checkpointedDigest(real).catch(() => undefined));
    return { ...tree, sidecars, checkpointedSha256: this.checkpointed.get(key) };
  }
}

/** `name` is the path that the delta is about, where the snapshots may be of its copy. */
export function compareSnapshots(name: string, before: Snapshot, after: Snapshot, sawEvent = false): Delta {
  const folder = before.folder ?? after.folder;
  if (folder === undefined) return snapshotDelta(name, before, after, sawEvent);
  const names = [...new Set([...before.entries.keys(), ...after.entries.keys()])];
  const changed = names.filter((entry) => valueOf(entry, before) !== valueOf(entry, after));
  // A folder changes with its entries, and only they are worth naming.
  const parents = new Set(changed.map((entry) => path.posix.dirname(entry)));
  const remains = (entry: string): boolean => before.entries.has(entry) && after.entries.has(entry);
  // Reading a database makes and removes files beside it, which gives its folder new times.
  const hasNewTimes = hasChanged(deltaOf(name, before.reading, after.reading));
  const suspects = new Set([...(hasNewTimes ? ['.'] : []), ...changed]);
  const databases = names.filter(
    (entry) => suspects.has(path.posix.dirname(entry)) && usesWal(headerOf(path.join(folder, entry))),
  );
  const holdsDatabase = (holder: string): boolean => databases.some((entry) => path.posix.dirname(entry) === holder);
  const entries = changed.filter((entry) => !parents.has(entry) && !(remains(entry) && holdsDatabase(entry)));
  const delta = deltaOf(name, before.reading, after.reading, sawEvent || entries.length > 0);
  if (entries.length > 0) return { ...delta, entries: entries.slice(0, MOST_ENTRIES) };
  const isSameFolder = !delta.changed.includes('exists') && !delta.changed.includes('inode');
  const wasOnlyRead = isSameFolder && databases.length > 0;
  return wasOnlyRead ? { ...delta, changed: [] } : delta;
}

function valueOf(entry: string, { entries }: Snapshot): string | undefined {
  const value = entries.get(entry);
  const [, database = '', suffix] = /^(.+)(-wal|-shm)$/.exec(entry) ?? [];
  if (!entries.has(database)) return value;
  const digest = value?.split(' ').at(-1);
  return suffix === '-shm' || digest === sha256('') ? undefined : digest;
}

/** Empty for what is no readable file. */
export function headerOf(file: string): Uint8Array {
  if (!statIfPresent(file)?.isFile()) return new Uint8Array();
  try {
    const [descriptor, header] = [openSync(file, 'r'), Buffer.alloc(DATABASE_HEADER_BYTES)];
    readSync(descriptor, header);
    closeSync(descriptor);
    return header;
  } catch {
    return new Uint8Array();
  }
}

async function checkpointedDigest(database: string): Promise<string | undefined> {
  const log = committedPages(await readFile(`${database}-wal`));
  if (!log) return undefined;
  const { pageBytes, pageCount, pages } = log;
  const pagesAtOnce = Math.ceil(SMALL_FILE_BYTES / pageBytes);
  const [file, hash] = [await open(database), createHash('sha256')];
  try {
    for (let first = 0; first < pageCount; first += pagesAtOnce) {
      const count = Math.min(pagesAtOnce, pageCount - first);
      const chunk = Buffer.alloc(count * pageBytes);
      await file.read(chunk, 0, chunk.length, first * pageBytes);
      for (let index = 0; index < count; index++) chunk.set(pages.get(first + index + 1) ?? [], index * pageBytes);
      hash.update(chunk);
    }
    return hash.digest('hex');
  } finally {
    await file.close();
  }
}
