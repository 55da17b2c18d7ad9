import { chmodSync, linkSync, mkdirSync } from 'node:fs';
import { symlinkSync, utimesSync, writeFileSync, type BigIntStats } from 'node:fs';
import path from 'node:path';
import { CancelledError, UndecidedError } from '../../../engine/errors';
import { causeOf, errorCode, statIfPresent } from '../../files/paths';
import { lstatIfPresent, stampOf } from '../../files/links';
import { removeTree } from '../../files/temporary';
import { takingTurns } from '../../turns';
import type { Differences } from '../changes/differences';
import { CHANGE_IN_PLACE, compareCopies } from './compare';
import { below, bytesOf, namesIn, rawPath } from '../changes/entries';
import type { Entry, Layout } from './layout';
import { modeAsOurs } from '../machine';
import { backdate, copyRealFile, LONG_AGO } from '../seeds';

const OWNER_LOOKS = 0o500;
const OWNER_ALL = 0o700;

/** Where the copy of a real path lies on this machine. */
export function pathOfCopy(root: string, file: string): string {
  return path.join(root, file.replace(/^([a-z]):/i, '$1'));
}

/** A layout on disk. Restoring it remakes only what a command changed, so nothing large is copied twice. */
export class Copies {
  private readonly made = new Map<string, BigIntStats>();
  private readonly takeTurn: () => Promise<void>;

  constructor(
    private readonly root: string,
    private readonly layout: Layout,
    signal: AbortSignal | undefined,
  ) {
    this.takeTurn = takingTurns(signal);
  }

  async restore(): Promise<void> {
    try {
      for (const root of this.layout.roots()) await this.restoreFolder(root);
      this.restoreHardLinks();
    } catch (error) {
      if (error instanceof CancelledError) throw error;
      throw new UndecidedError(`Cannot make the copies in ${path.dirname(this.root)}: ${causeOf(error)}.`);
    }
  }

  compare(differences: Differences): Promise<void> {
    return compareCopies({ layout: this.layout, made: this.made, placeOf: (file) => this.placeOf(file) }, differences);
  }

  /** Works from the top down and never follows a link, since the last command may have left one anywhere. */
  private async restoreFolder(folder: string): Promise<void> {
    const entries = this.layout.entriesOf(folder);
    // Making an entry again changes its folder, which must not then look like the next command's doing.
    const isStale = ([file, { kind }]: [string, Entry]): boolean =>
      kind !== 'hard-link' && (!this.made.has(file) || (CHANGE_IN_PLACE.has(kind) && !this.isIntact(file)));
    const disturbed = !this.isIntact(folder) || [...entries].some(isStale);
    if (disturbed) this.clearFolder(folder, entries);
    for (const [file, entry] of entries) {
      if (entry.kind === 'folder') await this.restoreFolder(file);
      else if (disturbed && !this.isIntact(file)) {
        await this.create(file, entry);
        await this.takeTurn();
      }
    }
    if (!disturbed) return;
    const real = statIfPresent(folder);
    if (real) {
      const isOurs = real.uid === (process.getuid?.() ?? real.uid);
      chmodSync(this.placeOf(folder), isOurs ? real.mode | OWNER_ALL : modeAsOurs(folder, real.mode) | OWNER_LOOKS);
    }
    this.finish(folder, real?.mtime ?? LONG_AGO);
  }

  private clearFolder(folder: string, entries: ReadonlyMap<string, Entry>): void {
    const place = this.placeOf(folder);
    if (!lstatIfPresent(place)?.isDirectory()) return void mkdirSync(vacate(place), { recursive: true });
    chmodSync(place, OWNER_ALL);
    const known = new Set<string>([...entries.keys()].map((file) => rawPath(path.basename(file))));
    for (const name of namesIn(rawPath(place))) if (!known.has(name)) removeTree(bytesOf(below(rawPath(place), name)));
  }

  private async create(file: string, entry: Exclude<Entry, { kind: 'folder' }>): Promise<void> {
    const place = vacate(this.placeOf(file));
    switch (entry.kind) {
      case 'copy':
      case 'backdated':
        return this.copy(file, entry.kind);
      case 'content': {
        const real = statIfPresent(file);
        writeFileSync(place, entry.bytes, { mode: real?.mode });
        return this.finish(file, real?.mtime);
      }
      case 'link':
        makeLink(entry.target, place);
        return this.finish(file);
      case 'hard-link':
        // These are linked once the backdated copy itself stands.
        return;
    }
  }

  private async copy(file: string, kind: 'copy' | 'backdated'): Promise<void> {
    const real = statIfPresent(file);
    if (!real?.isFile()) return;
    try {
      await copyRealFile(file, this.placeOf(file));
    } catch (error) {
      // A neighbour that is gone or unreadable is no less so for the command.
      if (errorCode(error) === 'ENOENT' || (errorCode(error) === 'EACCES' && kind === 'copy')) return;
      throw error;
    }
    if (kind === 'backdated') backdate(this.placeOf(file), real.mode);
    this.finish(file, kind === 'copy' ? real.mtime : undefined);
  }

  private restoreHardLinks(): void {
    const { backdated } = this.layout;
    if (!backdated?.stats || backdated.stats.nlink === 1n) return;
    for (const [file, entry] of this.layout.entries()) {
      if (entry.kind === 'hard-link') linkSync(this.placeOf(backdated.file), vacate(this.placeOf(file)));
    }
    this.finish(backdated.file);
  }

  private finish(file: string, modified?: Date): void {
    if (modified) utimesSync(this.placeOf(file), modified, modified);
    const stats = lstatIfPresent(this.placeOf(file));
    if (stats) this.made.set(file, stats);
  }

  private isIntact(file: string): boolean {
    const made = this.made.get(file);
    const stats = made && lstatIfPresent(this.placeOf(file));
    return made !== undefined && stats !== undefined && stampOf(stats) === stampOf(made);
  }

  private placeOf(file: string): string {
    return pathOfCopy(this.root, file);
  }
}

/** Windows lets anyone make a junction, which leads to a folder. A link to a file needs a right that few have. */
function makeLink(target: string, place: string): void {
  const isFolder = process.platform === 'win32' && statIfPresent(path.resolve(place, '..', target))?.isDirectory();
  try {
    symlinkSync(target, place, isFolder ? 'junction' : undefined);
  } catch (error) {
    if (process.platform !== 'win32' || errorCode(error) !== 'EPERM') throw error;
    throw new Error('Windows denies symbolic links to files until Developer Mode is on', { cause: error });
  }
}

function vacate(place: string): string {
  if (lstatIfPresent(place)) removeTree(place);
  return place;
}
