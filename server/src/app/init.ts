import { unlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { CollectorEntry, RehearsalEntry } from '../engine/config/schema';
import { UndecidedError, UsageError } from '../engine/errors';
import { causeOf, displayPath, errorCode, isInside } from '../host/files/paths';
import { lstatIfPresent } from '../host/files/links';
import { findProjectFile, PROJECT_FILE } from '../host/files/project';
import { findCollectors } from './collector/find-collectors';
import { proposeEntries } from './rehearse/propose-entries';
import { readCollector } from './collector/collector';

export interface Starter {
  readonly file: string;
  /** `live` is absent where the source does not give it. */
  readonly collectors: readonly { readonly path: string; readonly live?: string }[];
  /** Proposed from the scripts' source. None has run. */
  readonly rehearsals: readonly RehearsalEntry[];
  /** A project file further up, which no longer applies in this folder. */
  readonly replaces?: string;
}

const EXISTS = `${PROJECT_FILE} exists already, and was left as it is.`;

/** Writes a project file that lists the collectors and dry runs below the folder. It never overwrites one. */
export async function writeStarterProject(folder: string, signal?: AbortSignal): Promise<Starter> {
  const file = path.join(folder, PROJECT_FILE);
  if (lstatIfPresent(file)) throw new UsageError(EXISTS);
  const replaces = findProjectFile(folder);
  const collectors: Starter['collectors'][number][] = [];
  const collectorFiles = await findCollectors(folder, signal);
  for (const collector of collectorFiles) {
    const { settings, inspection } = await readCollector({ file: collector, cwd: folder });
    const live = settings.live ?? (inspection.livePath.kind === 'known' ? inspection.livePath.path : undefined);
    collectors.push({ path: displayPath(collector, folder), ...(live && { live: portable(live, folder) }) });
  }
  const entries = collectors.map(({ path: name, live }): CollectorEntry => ({
    files: [escapeGlob(name)],
    live,
  }));
  const rehearsals = await proposeEntries(folder, new Set(collectorFiles), signal);
  const project = { ...(rehearsals.length > 0 && { rehearsals }), collectors: entries, rules: {}, exclude: [] };
  writeNew(file, `${withListsOnOneLine(JSON.stringify(project, undefined, 2))}\n`);
  return { file: PROJECT_FILE, collectors, rehearsals, ...(replaces && { replaces }) };
}

/** A command reads best as one line. No JSON string holds a line break, so only the layout matches. */
function withListsOnOneLine(json: string): string {
  return json.replace(/\[\n((?: +["\d].*\n)+?) *\]/g, (_, items: string) => `[${items.trim().replace(/\n +/g, ' ')}]`);
}

/** Spelled so that it also holds in a colleague's checkout. */
function portable(file: string, folder: string): string {
  const inHome = !isInside(folder, file) && isInside(homedir(), file);
  return inHome ? `~/${displayPath(file, homedir())}` : displayPath(file, folder);
}

function escapeGlob(name: string): string {
  return name.replace(/[*?[\]{}()!]/g, '\\$&');
}

function writeNew(file: string, text: string): void {
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') throw new UsageError(EXISTS);
    // On a full disk the file is made and stays empty.
    if (lstatIfPresent(file)) unlinkSync(file);
    throw new UndecidedError(`Cannot write ${PROJECT_FILE}: ${causeOf(error)}.`);
  }
}
