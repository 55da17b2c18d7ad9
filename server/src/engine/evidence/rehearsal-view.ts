import type { Rehearsal, RehearsalRun } from '../ledger/rehearsal';
import { commandLine } from '../run/command-line';
import { armedCommand, entryDigest, identityOf, rehearsalKey, type RehearsalSpec } from '../rehearse/entry';
import { REHEARSAL_REASONS } from '../rehearse/reasons';
import { nextSteps } from './offers';
import { placeholdersIn } from './placeholders';
import { staleCauses, type Present } from './staleness';
import { OUTCOMES, verdictStatus, withoutEvidence, type Status } from './status';
import type { RehearsalView, Result, RunView } from './view';

/** An entry of a project file, which runs in that file's folder. */
export interface ListedRehearsal {
  readonly spec: RehearsalSpec;
  readonly cwd: string;
  readonly projectFile: string;
  /** ISO 8601: when that file was last written. */
  readonly writtenAt: string;
  /** The part of `spec.read` that the user gave in the editor. */
  readonly unsavedReads?: readonly string[];
}

/** One rehearsal: its entry, its evidence, or both. */
export interface RehearsalRecords {
  readonly key: string;
  readonly listed?: ListedRehearsal;
  /** Newest first. */
  readonly history: readonly Rehearsal[];
  /** The project file cannot be read, and may well list it. */
  readonly isEntryUnknown?: boolean;
  /** Its commands with their secrets, which only the editor that ran them knows. */
  readonly typed?: RehearsalSpec;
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
  // An entry that is gone or cannot be read still supersedes the typed command from which it was saved.
  const keyOf = (record: Rehearsal): string =>
    rehearsalKey(others.find((later) => supersedes(later, record)) ?? record);
  const keys = [...new Set(others.map(keyOf))];
  return [...matched, ...keys.map((key) => ({ key, history: others.filter((each) => keyOf(each) === key) }))];
}

function supersedes(entry: Rehearsal, typed: Rehearsal): boolean {
  const commandOf = ({ cwd, settings }: Rehearsal): string => JSON.stringify([cwd, settings.safe, settings.env]);
  const isSaved = entry.projectFile !== undefined && typed.projectFile === undefined;
  return isSaved && entry.recordedAt > typed.recordedAt && commandOf(entry) === commandOf(typed);
}

function rehearsalStatus({ listed, isEntryUnknown, history: [newest] }: RehearsalRecords, present: Present): Status {
  if (!newest) return withoutEvidence('not rehearsed');
  const basis = {
    inputs: newest.files.map(({ role, path, sha256 }) => ({
      what: role === 'input' ? ('input' as const) : ('script' as const),
      path,
      sha256,
    })),
    settingsSha256: listed || isEntryUnknown || newest.projectFile !== undefined ? newest.entrySha256 : undefined,
  };
  return verdictStatus(newest, staleCauses([basis], present), 'Rehearse it again.', 'rehearsal');
}

/** `masked` is the entry without its secrets. */
export function rehearsalView(
  records: RehearsalRecords,
  { name, masked }: { readonly name: string; readonly masked?: RehearsalSpec },
  present: Present,
): RehearsalView {
  const { key, listed, history } = records;
  const [evidence] = history;
  const spec = masked ?? (evidence && specOf(evidence));
  const armed = spec && armedCommand(spec);
  const cwd = listed?.cwd ?? evidence?.cwd ?? '';
  const isOwn = (file: string): boolean =>
    file.startsWith(cwd) && /^[\\/]/.test(file.slice(cwd.length)) && !/[\\/](node_modules|\.?venv)[\\/]/.test(file);
  const status = rehearsalStatus(records, present);
  const canRun = specToRun(records) !== undefined;
  const unsavedReads = listed?.unsavedReads ?? [];
  return {
    kind: 'rehearsal',
    key,
    name,
    status,
    canRun,
    projectFile: listed?.projectFile,
    canSave: listed ? unsavedReads.length > 0 : canRun && whyNotSaved(records) === undefined,
    unsavedReads,
    result: evidence && resultOf(evidence, records, status.stale.length === 0, present),
    cwd,
    placeholders: placeholdersOf(records),
    lacksSecret: lacksSecret(records),
    safe: spec ? commandLine(spec.safe, spec.env) : '',
    armed: armed && commandLine(armed, spec.armedEnv),
    script: evidence?.files.find(({ role, path }) => role === 'script' && isOwn(path))?.path,
  };
}

function resultOf(evidence: Rehearsal, records: RehearsalRecords, isCurrent: boolean, present: Present): Result {
  const [canRun, unsaved] = [specToRun(records) !== undefined, whyNotSaved(records)];
  const { verdict, reason, detail, nextStep, actions, settings, files, notes, recordedAt, gateVersion } = evidence;
  const remedy = verdict === 'admitted' ? undefined : REHEARSAL_REASONS[reason].remedy;
  const lists = { Allowed: settings.allow, Reads: settings.read ?? [], 'Also accepts exit': settings.okExit };
  return {
    paragraphs: [detail],
    ...(isCurrent ? nextSteps({ reason, nextStep, actions: canRun ? actions : [] }, remedy) : { offers: [] }),
    runs: evidence.runs.map((run) => runView(run, evidence)),
    files,
    facts: [
      ['Ran in', present.nameOf(evidence.cwd).replace(/^\.$/, 'the workspace folder')],
      ...Object.entries(lists).flatMap(([fact, items]) =>
        items.length > 0 ? [[fact, items.join(', ')] as const] : [],
      ),
      ...(unsaved ? [['Cannot be saved', unsaved] as const] : []),
      ...notes.map((note) => ['Note', note] as const),
    ],
    recordedAt,
    gateVersion,
  };
}

/** A safe run that changed nothing is green only when the verdict says that this shows something. */
function runView(run: RehearsalRun, { verdict, reason, settings, runs }: Rehearsal): RunView {
  const { name, command, exitCode, durationMs, changes, harmless, calls, requests, hindrances } = run;
  const isSafe = name === 'safe';
  return {
    name,
    title: !isSafe ? 'Armed run' : runs.length > 1 ? 'Safe run' : 'Command',
    outcome: isSafe ? OUTCOMES[verdict] : reason === 'control-did-not-write' ? 'undecided' : undefined,
    command: commandLine(command, isSafe ? settings.env : settings.armedEnv),
    ending: { exitCode, durationMs },
    changes,
    harmless,
    calls,
    requests,
    hindrances,
    stdoutTail: run.stdoutTail,
    stderrTail: run.stderrTail,
  };
}

/** Why the project file cannot take a typed command, as a sentence. */
export function whyNotSaved({ listed, history: [newest] }: RehearsalRecords): string | undefined {
  if (listed || !newest || newest.projectFile !== undefined) return undefined;
  if (newest.settingsMasked) return 'Its command holds a secret. Let it read that from the environment or a file.';
  if (newest.settings.stdin === undefined) return undefined;
  return 'gateproof.json cannot give a command its input. Use the flag that skips its questions.';
}

/** Absent for an entry that is gone. With `lacksSecret` it is masked, and must not run as it is. */
export function specToRun(records: RehearsalRecords): RehearsalSpec | undefined {
  const {
    listed,
    typed,
    history: [newest],
  } = records;
  if (listed) return listed.spec;
  if (!newest || newest.projectFile !== undefined) return undefined;
  return newest.settingsMasked && !lacksSecret(records) ? typed : specOf(newest);
}

function lacksSecret(records: RehearsalRecords): boolean {
  const {
    typed,
    history: [newest],
  } = records;
  return placeholdersOf(records).length > 0 && (!typed || entryDigest(typed) !== newest?.entrySha256);
}

/** What stands for the secrets in a typed command's record. */
export function placeholdersOf({ listed, history: [newest] }: RehearsalRecords): string[] {
  return !listed && newest?.settingsMasked ? [...(newest.placeholders ?? placeholdersIn(newest.settings))] : [];
}

function specOf({ settings, entrySha256 }: Rehearsal): RehearsalSpec {
  const { safe, armed, env, armedEnv, allow, okExit, read, timeoutSeconds } = settings;
  const spec = {
    safe: [...safe],
    armed: armed && [...armed],
    env,
    armedEnv,
    // A masked glob or service would stand for something else.
    allow: allow.filter((glob) => placeholdersIn(glob).length === 0),
    okExit: [...okExit],
    read: read?.filter((service) => placeholdersIn(service).length === 0),
  };
  // The record holds the time limit even where none was given.
  return entryDigest(spec) === entrySha256 ? spec : { ...spec, timeoutSeconds };
}
