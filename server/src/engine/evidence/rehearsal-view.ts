import type { Rehearsal } from '../ledger/rehearsal';
import { commandLine } from '../run/command-line';
import { armedCommand, entryDigest, identityOf, rehearsalKey, type RehearsalSpec } from '../rehearse/entry';
import { staleCauses, type Present } from './staleness';
import { verdictStatus, withoutEvidence, type Status } from './status';
import type { RehearsalView } from './view';

/** An entry of a project file, which runs in that file's folder. */
export interface ListedRehearsal {
  readonly spec: RehearsalSpec;
  readonly cwd: string;
  readonly projectFile: string;
  /** ISO 8601: when that file was last written. */
  readonly writtenAt: string;
}

/** One rehearsal: its entry, its evidence, or both. */
export interface RehearsalRecords {
  readonly key: string;
  readonly listed?: ListedRehearsal;
  /** Newest first. */
  readonly history: readonly Rehearsal[];
}

/**
 * A command that was rehearsed and then saved in the project file stays one rehearsal. A later run of the same safe
 * command with other settings is another.
 */
export function matchRehearsals(entries: readonly ListedRehearsal[], latest: readonly Rehearsal[]): RehearsalRecords[] {
  const recorded = latest.toSorted((one, other) => Date.parse(other.recordedAt) - Date.parse(one.recordedAt));
  const matched = entries.map((listed): RehearsalRecords => {
    const { spec, cwd, writtenAt } = listed;
    const key = rehearsalKey({ cwd, identity: identityOf(spec) });
    const namelessKey = rehearsalKey({ cwd, identity: identityOf({ ...spec, name: undefined }) });
    const own = recorded.find((record) => rehearsalKey(record) === key);
    const belongs = (record: Rehearsal): boolean =>
      rehearsalKey(record) === key ||
      (rehearsalKey(record) === namelessKey &&
        (record.recordedAt < (own?.recordedAt ?? writtenAt) || record.entrySha256 === entryDigest(spec)));
    return { key, listed, history: recorded.filter(belongs) };
  });
  const others = recorded.filter((record) => !matched.some(({ history }) => history.includes(record)));
  const keys = [...new Set(others.map(rehearsalKey))];
  return [...matched, ...keys.map((key) => ({ key, history: others.filter((each) => rehearsalKey(each) === key) }))];
}

export function rehearsalStatus({ listed, history: [newest] }: RehearsalRecords, present: Present): Status {
  if (!newest) return withoutEvidence('not rehearsed');
  const basis = {
    inputs: newest.files.map(({ role, path, sha256 }) => ({
      what: role === 'input' ? ('input' as const) : ('script' as const),
      path,
      sha256,
    })),
    settingsSha256: listed || newest.projectFile !== undefined ? newest.entrySha256 : undefined,
  };
  return verdictStatus(newest, staleCauses([basis], present), 'Rehearse it again.');
}

export function rehearsalView(records: RehearsalRecords, name: string, present: Present): RehearsalView {
  const { key, listed, history } = records;
  const [evidence] = history;
  const spec = listed?.spec ?? (evidence && specOf(evidence));
  const armed = spec && armedCommand(spec);
  return {
    key,
    name,
    cwd: listed?.cwd ?? evidence?.cwd ?? '',
    safe: spec ? commandLine(spec.safe, spec.env) : '',
    ...(armed && { armed: commandLine(armed, spec.armedEnv) }),
    ...(listed && { projectFile: listed.projectFile }),
    canRun: specToRun(records) !== undefined,
    status: rehearsalStatus(records, present),
    ...(evidence && { evidence }),
  };
}

/** Absent for an entry that is gone, and for a command in which a secret was masked. */
export function specToRun({ listed, history: [newest] }: RehearsalRecords): RehearsalSpec | undefined {
  if (listed) return listed.spec;
  if (!newest || newest.settingsMasked || newest.projectFile !== undefined) return undefined;
  return specOf(newest);
}

function specOf({ settings, entrySha256 }: Rehearsal): RehearsalSpec {
  const { safe, armed, env, armedEnv, allow, okExit, read, timeoutSeconds } = settings;
  const spec = {
    safe: [...safe],
    armed: armed && [...armed],
    env,
    armedEnv,
    allow: [...allow],
    okExit: [...okExit],
    read: read && [...read],
  };
  // The record holds the time limit even where none was given.
  return entryDigest(spec) === entrySha256 ? spec : { ...spec, timeoutSeconds };
}
