import path from 'node:path';
import { entryDigest, identityOf } from '../../engine/rehearse/entry';
import {
  matchRehearsals,
  rehearsalView,
  type ListedRehearsal,
  type RehearsalRecords,
} from '../../engine/evidence/rehearsal-view';
import type { RehearsalView } from '../../engine/evidence/view';
import type { Rehearsal } from '../../engine/ledger/rehearsal';
import { isInside, statIfPresent } from '../../host/files/paths';
import { PROJECT_FILE } from '../../host/files/project';
import type { Ledger } from '../../host/ledger/layout';
import { readLatestRehearsals } from '../ledger/rehearsals';
import type { LedgerReader } from './collector-view';
import { rehearsalRecordFolders } from './editor';
import { nameIn, type EvidenceScope, type Survey } from './survey';
import { track, type Tracked } from './tracked';

export interface TrackedRehearsal extends Tracked<RehearsalView> {
  readonly records: RehearsalRecords;
}

// No digest equals this, so the evidence of an entry that was removed is stale.
const NO_ENTRY = '';

/** The rehearsals that these project files list or these ledgers hold, by name. */
export async function trackRehearsals(
  reader: LedgerReader,
  { projectFiles, ledgerHomes, ledgers }: Survey & { readonly ledgers: readonly Ledger[] },
  { folders, signal, unrecordedRehearsals = [] }: EvidenceScope,
): Promise<TrackedRehearsal[]> {
  const recorded: Rehearsal[] = [...unrecordedRehearsals];
  const damaged: string[] = [];
  for (const ledger of ledgers) {
    const latest = await reader.problems.unlessUnreadable(ledger.dir, () => readLatestRehearsals(ledger, signal));
    reader.problems.addDamaged(latest?.damaged ?? []);
    damaged.push(...(latest?.damaged ?? []).map(({ file }) => file));
    recorded.push(...(latest?.rehearsals ?? []));
  }

  const entries: ListedRehearsal[] = [];
  const readable = new Set<string>();
  const besideRecords = recorded.map(({ cwd }) => path.join(cwd, PROJECT_FILE));
  for (const projectFile of new Set([
    ...projectFiles,
    ...besideRecords,
    ...ledgerHomes.map((home) => path.join(home, PROJECT_FILE)),
  ])) {
    const writtenAt = statIfPresent(projectFile)?.mtime.toISOString();
    const project = writtenAt && (await reader.settings(projectFile))?.project;
    if (!project) continue;
    readable.add(projectFile);
    entries.push(
      ...(project.config.rehearsals ?? []).map((spec) => ({ spec, cwd: project.root, projectFile, writtenAt })),
    );
  }

  const tracked: TrackedRehearsal[] = [];
  for (const matched of matchRehearsals(entries, recorded)) {
    // An older record, under another name or in another ledger, must not stand in for one that cannot be read.
    const records = isDamaged(matched, ledgers, damaged) ? { ...matched, history: [] } : matched;
    if (!records.listed && records.history.length === 0) continue;
    const { key, listed, history } = records;
    const [newest] = history;
    const projectFile = listed?.projectFile ?? newest?.projectFile;
    const name = nameOf(listed?.spec.name ?? newest?.name ?? '', listed?.cwd ?? newest?.cwd ?? '', folders);
    const reading = await track({
      key,
      files: [...new Set(newest?.files.map((file) => file.path))],
      folders,
      projectFile: projectFile !== undefined && statIfPresent(projectFile) ? projectFile : undefined,
      settingsSha256: listed ? entryDigest(listed.spec) : readable.has(projectFile ?? '') ? NO_ENTRY : undefined,
      draw: (present) => rehearsalView(records, name, present),
    });
    tracked.push({ ...reading, records });
  }
  return tracked.sort((one, other) => (one.key < other.key ? -1 : 1));
}

function isDamaged(
  { listed, history }: RehearsalRecords,
  ledgers: readonly Ledger[],
  damaged: readonly string[],
): boolean {
  const named = [...history, ...(listed ? [{ cwd: listed.cwd, identity: identityOf(listed.spec) }] : [])];
  return damaged.some((file) => rehearsalRecordFolders(named, ledgers).some(({ folder }) => isInside(folder, file)));
}

function nameOf(name: string, cwd: string, folders: readonly string[]): string {
  const place = nameIn(folders, cwd);
  return place === '.' ? name : `${name} (in ${place})`;
}
