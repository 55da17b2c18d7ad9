import path from 'node:path';
import { entryDigest, identityOf, rehearsalKey, type RehearsalSpec } from '../../engine/rehearse/entry';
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
import { maskerFor } from '../run/secrets';
import { rehearsalWithoutPrivateText } from './private-text';
import { nameIn, type EvidenceScope, type Session, type Survey } from './survey';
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
  { folders, signal, sessions = new Map<string, Session>() }: EvidenceScope,
): Promise<TrackedRehearsal[]> {
  const recorded: Rehearsal[] = [...sessions.values()].flatMap(({ unrecorded = [] }) =>
    unrecorded.filter((each) => 'identity' in each),
  );
  const damaged: string[] = [];
  for (const ledger of ledgers) {
    const latest = await reader.problems.unlessUnreadable(ledger.dir, () => readLatestRehearsals(ledger, signal));
    reader.problems.addDamaged(latest?.damaged ?? []);
    damaged.push(...(latest?.damaged ?? []).map(({ file }) => file));
    recorded.push(...(latest?.rehearsals ?? []).map(rehearsalWithoutPrivateText));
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
    for (const spec of project.config.rehearsals ?? []) {
      const { read = [] } = sessions.get(rehearsalKey({ cwd: project.root, identity: identityOf(spec) })) ?? {};
      const unsavedReads = read.filter((service) => !spec.read?.includes(service));
      const widened = unsavedReads.length > 0 ? { ...spec, read: [...(spec.read ?? []), ...unsavedReads] } : spec;
      entries.push({ spec: widened, cwd: project.root, projectFile, writtenAt, unsavedReads });
    }
  }

  const tracked: TrackedRehearsal[] = [];
  for (const matched of matchRehearsals(entries, recorded)) {
    // An older record, under another name or in another ledger, must not stand in for one that cannot be read.
    const history = isDamaged(matched, ledgers, damaged) ? [] : matched.history;
    const [{ key, listed }, [newest]] = [matched, history];
    const cwd = listed?.cwd ?? newest?.cwd;
    if (cwd === undefined) continue;
    const beside = path.join(cwd, PROJECT_FILE);
    const isEntryUnknown =
      !readable.has(beside) && (statIfPresent(beside)?.mtime.toISOString() ?? '') > (newest?.recordedAt ?? '');
    const records = { ...matched, history, isEntryUnknown, typed: sessions.get(key)?.typed };
    const projectFile = listed?.projectFile ?? newest?.projectFile ?? (isEntryUnknown ? beside : undefined);
    const name = nameOf(listed?.spec.name ?? newest?.name ?? '', cwd, folders);
    const masked = listed && maskedSpec(listed);
    const reading = await track({
      key,
      files: [...new Set(newest?.files.map((file) => file.path))],
      folders,
      projectFile: projectFile !== undefined && statIfPresent(projectFile) ? projectFile : undefined,
      settingsSha256: listed ? entryDigest(listed.spec) : readable.has(projectFile ?? '') ? NO_ENTRY : undefined,
      draw: (present) => rehearsalView(records, { name, masked }, present),
    });
    tracked.push({ ...reading, records });
  }
  return tracked.sort((one, other) => (one.key < other.key ? -1 : 1));
}

function maskedSpec({ spec, cwd }: ListedRehearsal): RehearsalSpec {
  const mask = maskerFor(cwd);
  for (const variables of [spec.env, spec.armedEnv]) mask.learnVariables(variables ?? {});
  return mask.all(spec);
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
