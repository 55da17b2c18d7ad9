import { homedir } from 'node:os';
import path from 'node:path';
import type { Rehearsal } from '../../engine/ledger/rehearsal';
import { isInside, statIfPresent } from '../../host/files/paths';
import { isTopOfProject } from '../../host/files/project-top';
import type { Projects } from '../../host/files/projects';
import { readSourceFile } from '../../host/files/source-file';
import { evidenceFolder, partOf, rehearsalsOf, type Ledger } from '../../host/ledger/layout';
import { namesIn } from '../../host/ledger/read';
import { rehearsalFolder } from '../../host/ledger/rehearsal-files';
import { toStoredPath } from '../ledger/stored-paths';
import { isCollector, isListed } from '../collector/collector-settings';
import type { RecordFolder } from './forget';
import { editorLedger, ledgersNear, ledgersOf, nameIn, surveyFolders, type Survey } from './survey';

/** The folders in which this collector's records lie, or a new one would appear. */
export function recordFolders(file: string, folders: readonly string[]): RecordFolder[] {
  const dirs = new Set([...ledgersNear([file], { folders }), editorLedger(file, folders)].map(({ dir }) => dir));
  return [...dirs].map((dir) => ({ ledger: { dir }, folder: evidenceFolder({ dir }, toStoredPath({ dir }, file)) }));
}

/** The folders in which these rehearsals' records may lie. */
export function rehearsalRecordFolders(
  rehearsals: readonly Pick<Rehearsal, 'cwd' | 'identity'>[],
  ledgers: readonly Ledger[],
): RecordFolder[] {
  return ledgers.flatMap((ledger) =>
    rehearsals.map(({ cwd, identity }) => ({
      ledger,
      folder: rehearsalFolder(ledger, toStoredPath(ledger, cwd), identity),
    })),
  );
}

/** The folders that gain an entry with each new receipt, retraction or newly probed collector. */
export function ledgerFolders(survey: Survey, folders: readonly string[]): string[] {
  return expectedLedgers(survey, folders).flatMap((ledger) => [
    ...(['evidence', 'receipts', 'quarantine'] as const).map((part) => partOf(ledger, part)),
    partOf(rehearsalsOf(ledger), 'receipts'),
  ]);
}

/** The folders in which a rehearsal's new record would appear, and the files that list rehearsals. */
export function rehearsalPlaces(survey: Survey, folders: readonly string[]): string[] {
  const tops = expectedLedgers(survey, folders).map((ledger) => partOf(rehearsalsOf(ledger), 'evidence'));
  return [...tops, ...tops.flatMap(entriesOf), ...survey.projectFiles];
}

/** Whether a rehearsal was recorded where a run of this file would be, or in a folder above. */
export function hasRehearsalsNear(file: string, folders: readonly string[]): boolean {
  return ledgersNear([file], { folders }).some((ledger) => statIfPresent(rehearsalsOf(ledger).dir));
}

/** Those that exist, and those that a first run would make. */
function expectedLedgers(survey: Survey, folders: readonly string[]): Ledger[] {
  const expected = [...folders, ...survey.projects].map((folder) => editorLedger(path.join(folder, 'any'), folders));
  return [...ledgersOf(survey, { folders }), ...expected];
}

/** The paths of a folder's entries. One that cannot be read has none. */
export function entriesOf(folder: string): string[] {
  try {
    return namesIn(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}

export function isQuarantined(receipt: string): boolean {
  const twoUp = path.dirname(path.dirname(receipt));
  return twoUp === partOf({ dir: path.dirname(twoUp) }, 'quarantine');
}

/** Whether an editor's text is other than the file's, leaving aside what editors change as they load a file. */
export function differsFromDisk(file: string, text: string): boolean {
  const source = readSourceFile(file, true);
  if (source.kind !== 'text') return false;
  const comparable = (each: string): string => {
    const lines = each.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    const whole = source.text.endsWith('\n') ? lines : lines.replace(/\n$/, '');
    // The editor may have guessed another code page.
    return source.text.includes('\ufffd') ? whole.replace(/[^\0-\x7f]+/g, '?') : whole;
  };
  return comparable(source.text) !== comparable(text);
}

/** Absent for a file that is gone or is not text. */
export function textOnDisk(file: string): string | undefined {
  const source = readSourceFile(file, true);
  return source.kind === 'text' ? source.text.replace(/^\uFEFF/, '') : undefined;
}

export async function isCollectorOnDisk(file: string, projects: Projects): Promise<boolean> {
  if (!statIfPresent(file)?.isFile()) return false;
  const project = await projects.in(path.dirname(file));
  const source = readSourceFile(file, false);
  return source.kind === 'text' ? isCollector(project, file, source.text) : isListed(project, file);
}

/** Whether a new walk would find other collectors or projects, now that this file or folder has changed. */
export async function outdatesSurvey(changed: string, survey: Survey, projects: Projects): Promise<boolean> {
  const stats = statIfPresent(changed);
  const known = [...survey.collectors, ...survey.projects, ...survey.ledgerHomes].filter((each) =>
    isInside(changed, each),
  );
  if (!stats) return known.length > 0;
  if (path.basename(changed) === '.git') return !survey.projects.includes(path.dirname(changed));
  if (!stats.isDirectory()) return known.length > 0 !== (await isCollectorOnDisk(changed, projects));
  const found = await surveyFolders([changed]);
  const now = [...found.collectors, ...found.projects, ...found.ledgerHomes];
  return now.length !== known.length || now.some((each) => !known.includes(each));
}

/** The projects of a workspace folder. The folder is one itself, unless it only holds others. */
export function projectsIn(folder: string, survey: Survey): string[] {
  const below = survey.projects.filter((project) => isInside(folder, project) && project !== folder);
  const isOne = below.length === 0 || isTopOfProject(folder) || isBelowTop(folder);
  return isOne ? [folder, ...below] : below;
}

function isBelowTop(folder: string): boolean {
  const parent = path.dirname(folder);
  return parent !== folder && (isTopOfProject(parent) || isBelowTop(parent));
}

/** From the workspace where the file lies in it, and else from `~`. */
export function shortPath(file: string, folders: readonly string[]): string {
  const name = nameIn(folders, file);
  return name === file && isInside(homedir(), file) ? `~${path.sep}${path.relative(homedir(), file)}` : name;
}
