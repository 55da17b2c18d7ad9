import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync, type BigIntStats } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { lstatIfPresent, traceLinks } from '../../files/links';
import { ancestors, statIfPresent } from '../../files/paths';
import { isTopOfProject } from '../../files/project-top';
import { TEMPORARY_PREFIX, temporaryRoot } from '../../files/temporary';
import { LEDGER_FOLDER } from '../../ledger/layout';
import { takingTurns } from '../../turns';
import { holds, may } from '../machine';
import type { Seeds } from '../seeds';
import { Layout } from './layout';

export interface CopiesRequest {
  readonly folders: readonly string[];
  readonly seeds: Seeds;
  /** These stand in for a real file only where that would be copied. */
  readonly hidden: Seeds;
  readonly pathInside: (file: string) => string;
}

/** How much of one folder is copied. A subfolder is copied whole or not at all, and takes at most half of what is left. */
interface Allowance {
  entries: number;
  bytes: number;
}

const MIB = 1024 * 1024;
const ALLOWANCES = {
  work: { entries: 200_000, bytes: 2048 * MIB },
  data: { entries: 20_000, bytes: 256 * MIB },
  nearby: { entries: 2000, bytes: 64 * MIB },
} as const;
const SCRIPT = /\.(?:py|sh|bash)$/i;

/**
 * Chooses what is copied for a run without a sandbox: the working folders, the seeded files' folders and what lies
 * near them. A write through a link would be real, so nothing but a compiled program is linked to.
 */
export async function planCopies(request: CopiesRequest, signal: AbortSignal | undefined): Promise<Layout> {
  const planner = new Planner(request);
  const takeTurn = takingTurns(signal);
  for (const [folder, allowance] of planner.allowances) {
    for (const file of listing(folder)) {
      planner.copy(file, allowance);
      await takeTurn();
    }
  }
  return planner.layout;
}

class Planner {
  readonly layout = new Layout();
  /** The folders whose entries are copied, each before those that hold it. */
  readonly allowances: ReadonlyMap<string, Allowance>;

  constructor(private readonly request: CopiesRequest) {
    const [work, everywhere] = [request.folders, [homedir(), tmpdir()]].map((folders) =>
      folders.map((each) => this.open(each)),
    );
    const [holders, data] = [new Array<string>(), new Array<string>()];
    for (const [file, seed] of request.seeds) {
      if (seed.kind === 'link') data.push(this.open(path.dirname(seed.target)), path.dirname(this.reach(seed.target)));
      else if (seed.kind !== 'folder') holders.push(path.dirname(file));
      this.layout.set(file, seed.kind === 'link' ? { ...seed, target: request.pathInside(seed.target) } : seed);
      if (seed.kind === 'backdated') this.layout.backdated = { file, stats: lstatIfPresent(file) };
    }
    const isBroad = (folder: string): boolean =>
      [...ancestors(folder)].length <= 2 || (everywhere ?? []).some((inner) => holds(folder, inner));
    // Scripts in `bin` and data in `data` have their settings and libraries one folder up.
    const parents = [...holders, ...data]
      .filter((folder) => !isTopOfProject(folder))
      .map((folder) => path.dirname(folder));
    const near = [...(work ?? []), ...holders, ...data, ...parents.filter((parent) => !isBroad(parent))];
    const onTheWay = [...this.layout.entries()].filter(([, { kind }]) => kind === 'folder').map(([folder]) => folder);
    const copied = onTheWay.filter((folder) =>
      near.some((top) => (isBroad(top) ? top === folder : holds(top, folder))),
    );
    const allowanceFor = (folder: string): Allowance => {
      if (data.includes(folder)) return { ...ALLOWANCES.data };
      return { ...ALLOWANCES[work?.some((top) => !isBroad(top) && holds(top, folder)) ? 'work' : 'nearby'] };
    };
    this.allowances = new Map(
      copied
        .sort()
        .reverse()
        .map((folder) => [folder, allowanceFor(folder)]),
    );
  }

  /** Copies a file or a whole folder if it fits, and notes it otherwise. */
  copy(top: string, allowance: Allowance): void {
    if (this.layout.get(top) || isOurs(top)) return;
    const found = treeOf(top, allowance);
    if (!found) return void this.layout.leftOut.push(top);
    const links = [...found].filter(([, stats]) => stats.isSymbolicLink());
    for (const [file, stats] of found) if (!stats.isSymbolicLink()) this.copyEntry(file, stats, allowance);
    for (const [link] of links) this.layout.set(link, { kind: 'copy' });
    for (const [link] of links) this.layout.set(link, { kind: 'link', target: this.copyOfTarget(link, allowance) });
  }

  private copyEntry(file: string, stats: BigIntStats, allowance: Allowance): void {
    const { layout, request } = this;
    const live = layout.backdated?.stats;
    const gitFolder = stats.isFile() && path.basename(file) === '.git' ? gitFolderNamedIn(file) : undefined;
    if (stats.isDirectory()) layout.set(file, { kind: 'folder' });
    else if (stats.ino === live?.ino && stats.dev === live.dev) layout.set(file, { kind: 'hard-link' });
    else if (gitFolder === undefined) layout.set(file, request.hidden.get(file) ?? { kind: 'copy' });
    else {
      layout.set(file, { kind: 'content', bytes: Buffer.from(`gitdir: ${request.pathInside(gitFolder)}\n`) });
      const isOfWorktree = path.basename(path.dirname(gitFolder)) === 'worktrees';
      this.copy(isOfWorktree ? path.resolve(gitFolder, '../..') : gitFolder, allowance);
    }
  }

  private copyOfTarget(link: string, allowance: Allowance): string {
    const { real } = traceLinks(link);
    const isNear = [...this.allowances.keys()].some((folder) => holds(folder, real));
    if (!isNear && isProgramOrDevice(real)) return real;
    if (!isNear && lstatIfPresent(real)) this.copy(real, allowance);
    return this.request.pathInside(real);
  }

  /** Adds every folder and link on the way to a path, and gives where it ends. */
  private reach(file: string): string {
    const { real, links } = traceLinks(path.resolve(file));
    for (const link of links) {
      const target = readlinkSync(link);
      this.layout.set(link, {
        kind: 'link',
        target: path.isAbsolute(target) ? this.request.pathInside(target) : target,
      });
    }
    this.layout.addFolder(path.dirname(real));
    return real;
  }

  private open(folder: string): string {
    const real = this.reach(folder);
    this.layout.addFolder(real);
    return real;
  }
}

/** Each folder comes before what it holds. */
function treeOf(top: string, allowance: Allowance): Map<string, BigIntStats> | undefined {
  const [queue, found] = [[top], new Map<string, BigIntStats>()];
  let bytes = 0;
  for (const file of queue) {
    const stats = lstatIfPresent(file);
    if (!stats || !(stats.isDirectory() || stats.isFile() || stats.isSymbolicLink())) continue;
    found.set(file, stats);
    if (stats.isFile()) bytes += Number(stats.size);
    for (const child of stats.isDirectory() ? listing(file) : []) queue.push(child);
    if (queue.length > allowance.entries / 2 || bytes > allowance.bytes / 2) return undefined;
  }
  allowance.entries -= found.size;
  allowance.bytes -= bytes;
  return found;
}

/** Scripts come first, since nothing runs without them. A ledger stays empty: a pipeline may sign into it. */
function listing(folder: string): string[] {
  if (path.basename(folder) === LEDGER_FOLDER || !may(folder, 'R_OK')) return [];
  const files = statIfPresent(folder)?.isDirectory() ? readdirSync(folder).map((name) => path.join(folder, name)) : [];
  return [...files.filter((file) => SCRIPT.test(file)), ...files.filter((file) => !SCRIPT.test(file))];
}

/** In a linked work tree or a submodule, `.git` is a file that leads to the real repository. */
function gitFolderNamedIn(file: string): string | undefined {
  const named = may(file, 'R_OK') ? /^gitdir: (.+?)\r?$/m.exec(readFileSync(file, 'utf8'))?.[1] : undefined;
  return named && traceLinks(path.resolve(path.dirname(file), named)).real;
}

/** An interpreter finds its libraries from its own real path, so a copy would not run. */
function isProgramOrDevice(file: string): boolean {
  const stats = statIfPresent(file);
  if (!stats?.isFile() || !may(file, 'X_OK') || !may(file, 'R_OK')) return stats?.isCharacterDevice() === true;
  const [descriptor, start] = [openSync(file, 'r'), Buffer.alloc(64, ' ')];
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.includes(0);
}

function isOurs(file: string): boolean {
  return path.basename(file).startsWith(TEMPORARY_PREFIX) && path.dirname(file) === temporaryRoot();
}
