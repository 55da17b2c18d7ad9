import { chmodSync, constants, copyFileSync, linkSync, mkdirSync } from 'node:fs';
import { symlinkSync, utimesSync, writeFileSync, type BigIntStats } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import { CancelledError, UndecidedError } from '../../../engine/errors';
import { causeOf, errorCode, statIfPresent } from '../../files/paths';
import { lstatIfPresent, stampOf } from '../../files/links';
import { SMALL_FILE_BYTES } from '../../files/file-digest';
import { removeTree } from '../../files/temporary';
import { takingTurns } from '../../turns';
import type { Differences } from '../changes/differences';
import { CHANGE_IN_PLACE, compareStage } from './compare';
import { below, bytesOf, namesIn, rawPath } from '../changes/entries';
import type { Entry, Layout } from './layout';
import { modeAsOurs } from '../machine';

/** Old enough that no "skip while fresh" logic takes the stand-in for recent. */
const LONG_AGO = new Date('2001-01-01T00:00:00Z');
const OWNER_READ_WRITE = 0o600;
const OWNER_LOOKS = 0o500;
const OWNER_ALL = 0o700;
const MOUNTED = new Set<Entry['kind']>(['mount', 'mount-point']);

/** Where the stand-in for a real path lies on this machine. */
export function stagedPath(root: string, file: string): string {
  return path.join(root, file.replace(/^([a-z]):/i, '$1'));
}

/** A layout on disk. Restoring it remakes only what a command changed, so nothing large is copied twice. */
export class Stage {
  private readonly made = new Map<string, BigIntStats>();
  private readonly takeTurn: () => Promise<void>;
  private mountsBroken = false;

  constructor(
    private readonly root: string,
    private readonly layout: Layout,
    signal: AbortSignal | undefined,
  ) {
    this.takeTurn = takingTurns(signal);
  }

  /** Tells whether something was remade that a running sandbox may have mounted. */
  async restore(): Promise<{ readonly mountsBroken: boolean }> {
    this.mountsBroken = false;
    try {
      for (const root of this.layout.roots()) await this.restoreFolder(root);
      this.restoreShadowNames();
      return { mountsBroken: this.mountsBroken };
    } catch (error) {
      if (error instanceof CancelledError) throw error;
      throw new UndecidedError(`Cannot make the copies in ${path.dirname(this.root)}: ${causeOf(error)}.`);
    }
  }

  compare(differences: Differences): Promise<void> {
    return compareStage({ layout: this.layout, made: this.made, placeOf: (file) => this.placeOf(file) }, differences);
  }

  /** Works from the top down and never follows a link, since the last command may have left one anywhere. */
  private async restoreFolder(folder: string): Promise<void> {
    const entries = this.layout.entriesOf(folder);
    // Making an entry again changes its folder, which must not then look like the next command's doing.
    const isStale = ([file, { kind }]: [string, Entry]): boolean =>
      kind !== 'shadow-name' && (!this.made.has(file) || (CHANGE_IN_PLACE.has(kind) && !this.isIntact(file)));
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
    this.mountsBroken ||= MOUNTED.has(entry.kind) || (entry.kind === 'shadow' && this.layout.views.length > 0);
    switch (entry.kind) {
      case 'copy':
        return this.copy(file);
      case 'content': {
        const real = statIfPresent(file);
        writeFileSync(place, entry.bytes, { mode: real?.mode });
        return this.finish(file, real?.mtime);
      }
      case 'shadow':
        await copyFile(file, place, constants.COPYFILE_FICLONE);
        // A write that only a file mode stops is no guard's doing, and root would not be stopped.
        chmodSync(place, Number(this.layout.guarded?.stats?.mode ?? 0) | OWNER_READ_WRITE);
        return this.finish(file, LONG_AGO);
      case 'link':
        makeLink(entry.target, place);
        return this.finish(file);
      case 'mount':
      case 'mount-point':
        if (entry.kind === 'mount-point' || entry.isFolder) mkdirSync(place);
        else writeFileSync(place, '');
        return this.finish(file);
      case 'shadow-name':
        // These are linked once the shadow itself stands.
        return;
    }
  }

  private async copy(file: string): Promise<void> {
    const real = statIfPresent(file);
    try {
      const isSmall = (real?.size ?? 0) <= SMALL_FILE_BYTES;
      if (isSmall) copyFileSync(file, this.placeOf(file));
      else await copyFile(file, this.placeOf(file), constants.COPYFILE_FICLONE);
    } catch (error) {
      // A neighbour that is gone or unreadable is no less so for the command.
      if (errorCode(error) === 'ENOENT' || errorCode(error) === 'EACCES') return;
      throw error;
    }
    this.finish(file, real?.mtime);
  }

  private restoreShadowNames(): void {
    const { guarded } = this.layout;
    if (!guarded?.stats || guarded.stats.nlink === 1n) return;
    for (const [file, entry] of this.layout.entries()) {
      if (entry.kind === 'shadow-name') linkSync(this.placeOf(guarded.real), vacate(this.placeOf(file)));
    }
    this.finish(guarded.real);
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
    return stagedPath(this.root, file);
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
