import path from 'node:path';
import { messageOf, UndecidedError, UsageError } from '../../engine/errors';
import type { DamagedFile } from '../../engine/ledger/contents';
import type { SubjectEvidence } from '../../engine/collector/evidence';
import type { Rehearsal } from '../../engine/ledger/rehearsal';
import type { Offer } from '../../engine/evidence/view';
import type { RehearsalSpec } from '../../engine/rehearse/entry';
import type { LedgerProblem } from '../../engine/evidence/view';
import { ancestors, displayPath, isInside, statIfPresent } from '../../host/files/paths';
import { LEDGER_FOLDER, type Ledger } from '../../host/ledger/layout';
import { findProjectFile, readProject, type Project } from '../../host/files/project';
import { isTopOfProject } from '../../host/files/project-top';
import { Projects } from '../../host/files/projects';
import { findCollectors } from '../collector/find-collectors';

export interface EvidenceScope {
  /** Absolute: the workspace's folders, or the command's working folder. */
  readonly folders: readonly string[];
  /** Absolute. It takes the place of every ledger that would be found. */
  readonly ledger?: string;
  /** An earlier result of `surveyFolders`, which spares walking them again. */
  readonly survey?: Survey;
  /** By the key of a collector or a rehearsal. */
  readonly sessions?: ReadonlyMap<string, Session>;
  readonly signal?: AbortSignal;
}

/** What the editor knows of a subject besides the ledger and the project file. It lasts as long as the server. */
export interface Session {
  /** Evidence that a ledger could not take still outranks the older evidence in it. */
  readonly unrecorded?: readonly (SubjectEvidence | Rehearsal)[];
  /** Why the last attempt to run it did not start. */
  readonly notStarted?: string;
  readonly startOffer?: Offer;
  /** The services that the user let it read. */
  readonly read?: readonly string[];
  /** What the user typed for its prompt. */
  readonly answer?: string;
  /** The commands as they last ran, with the secrets that their record lacks. */
  readonly typed?: RehearsalSpec;
}

/** What a walk of the folders finds. It holds until a collector or a project file comes or goes. */
export interface Survey {
  readonly collectors: readonly string[];
  readonly projectFiles: readonly string[];
  /** The folders that hold a project file or a git repository. */
  readonly projects: readonly string[];
  /** The folders that hold a ledger. */
  readonly ledgerHomes: readonly string[];
  /** Files with evidence that the walk may not have met. */
  readonly probed?: readonly string[];
}

/** A broken project file does not end the walk. It is met again, and reported, when settings are read. */
export async function surveyFolders(folders: readonly string[], signal?: AbortSignal): Promise<Survey> {
  const projectFiles: string[] = [];
  const projects = new NotingProjects((file) => {
    projectFiles.push(file);
    return readProject(file).catch(() => undefined);
  });
  const collectors: string[] = [];
  for (const folder of folders) collectors.push(...(await findCollectors(folder, signal, projects)));
  const walked = [...projects.asked].filter((place) => folders.some((folder) => isInside(folder, place))).sort();
  return {
    collectors: [...new Set(collectors)],
    projectFiles,
    projects: walked.filter(isTopOfProject),
    ledgerHomes: walked.filter((place) => statIfPresent(path.join(place, LEDGER_FOLDER))),
  };
}

/** A walk asks for the project of each folder that it enters. */
class NotingProjects extends Projects {
  readonly asked = new Set<string>();

  override in(folder: string): Promise<Project | undefined> {
    this.asked.add(folder);
    return super.in(folder);
  }
}

/**
 * Where the editor runs a file and records the run: beside its project file, or else in the innermost workspace
 * folder that holds it, or else in its own folder.
 */
export function projectFolder(file: string, folders: readonly string[]): string {
  const projectFile = findProjectFile(path.dirname(file));
  if (projectFile) return path.dirname(projectFile);
  const holding = folders.filter((folder) => isInside(folder, file));
  return holding.sort((one, other) => other.length - one.length)[0] ?? path.dirname(file);
}

/** It need not exist yet. */
export function editorLedger(file: string, folders: readonly string[]): Ledger {
  return { dir: path.join(projectFolder(file, folders), LEDGER_FOLDER) };
}

/** The ledgers of the folders. The panel, the export and a regrade all go by this. */
export function ledgersOf(survey: Survey, scope: EvidenceScope): Ledger[] {
  const homes = survey.ledgerHomes.map((home) => path.join(home, LEDGER_FOLDER));
  return ledgersNear([...survey.collectors, ...(survey.probed ?? []), ...survey.projectFiles, ...homes], scope);
}

/**
 * The ledgers that exist and may speak of these files. A run records beside its project file or else in
 * its working folder, which can be any folder from the file's own up to the workspace's.
 */
export function ledgersNear(files: readonly string[], { folders, ledger }: EvidenceScope): Ledger[] {
  if (ledger !== undefined) return [{ dir: ledger }];
  const places = new Set<string>();
  for (const start of new Set([...folders, ...files.map((file) => path.dirname(file))])) {
    places.add(start).add(path.dirname(findProjectFile(start) ?? path.join(start, LEDGER_FOLDER)));
    for (const above of ancestors(start)) if (folders.some((folder) => isInside(folder, above))) places.add(above);
  }
  return [...places].map((place) => ({ dir: path.join(place, LEDGER_FOLDER) })).filter(({ dir }) => statIfPresent(dir));
}

/** Gathers what cannot be read, so that one bad file or ledger does not hide the rest. */
export class Problems {
  private readonly byMessage = new Map<string, LedgerProblem>();

  constructor(private readonly folders: readonly string[]) {}

  get all(): LedgerProblem[] {
    return [...this.byMessage.values()];
  }

  addDamaged(damaged: readonly DamagedFile[]): void {
    for (const { file, why } of damaged) this.add(file, `Cannot read ${nameIn(this.folders, file)}: ${why}.`);
  }

  /** The result of `read`, or nothing where it fails for a cause that the user can mend. */
  async unlessUnreadable<Result>(file: string, read: () => Result | Promise<Result>): Promise<Result | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof UsageError || error instanceof UndecidedError)) throw error;
      this.add(file, messageOf(error));
      return undefined;
    }
  }

  private add(file: string, message: string): void {
    this.byMessage.set(message, { path: file, message });
  }
}

/** A file's path from its folder, led by that folder's name when there are several. */
export function nameIn(folders: readonly string[], file: string): string {
  const folder = folders.find((candidate) => isInside(candidate, file));
  if (folder === undefined) return file;
  return displayPath(file, folders.length > 1 ? path.dirname(folder) : folder);
}
