import { homedir, tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import { CancelledError, throwIfCancelled } from '../../engine/errors';
import { sortChanges, type Surroundings } from '../../engine/run/harmless';
import type { Plan, PlannedRun, ReadContents, RunRecord } from '../../engine/run/plan';
import { secretRedactor, valueRedactor, type Redactor } from '../../engine/run/redact';
import { nowMs } from '../../host/clock';
import { resolveLinks } from '../../host/files/paths';
import { removeTree } from '../../host/files/temporary';
import { runProcess } from '../../host/process/run-process';
import type { SandboxCommand, SandboxResult } from '../../host/sandbox/runner';
import { NoSandboxError, type Sandbox } from '../../host/sandbox/sandbox';
import { redactedTail } from './output';
import { Snapshots } from './watch/snapshot';
import { watchAround } from './watch/watch';

export interface PlanListener<Name extends string> {
  readonly signal?: AbortSignal;
  readonly onStart?: (run: PlannedRun<Name>) => void;
  /** Gets all of the output, with no secret masked. */
  readonly onOutput?: (run: PlannedRun<Name>, chunk: Buffer, stream: 'stdout' | 'stderr') => void;
  /** With it, the sandbox may mend a fault of its own and make the run again. The output until then is void. */
  readonly onRepeat?: () => void;
  /** Awaited before `endsAfter` is asked, and before the next run throws this one's writes away. */
  readonly onFinish?: (record: RunRecord<Name>, contents: ReadContents) => void | Promise<void>;
  /** Gets what a cancelled run did to the real watched paths, before the cancel is thrown. Only without a sandbox. */
  readonly onCancel?: (record: RunRecord<Name>) => void | Promise<void>;
}

/** What follows from a run's variables. */
interface RunEnvironment {
  readonly env: NodeJS.ProcessEnv;
  readonly maskSecrets: Redactor;
  readonly maskOutput: Redactor;
  readonly places: Omit<Surroundings, 'cwd' | 'isAllowed'>;
}

const NOTHING_SEEN = {
  started: true,
  changes: [],
  contentOf: () => undefined,
  blockedConnections: 0,
  calls: [],
  faults: [],
  seesHiddenFaults: false,
  hitWriteLimit: false,
  reopened: [],
} as const;

const CANCELLED = { ...NOTHING_SEEN, exitCode: 130, timedOut: false, stdoutTail: '', stderrTail: '' } as const;

/**
 * Makes a plan's runs in order, and records what each did. On the `real-machine` every write is real, and only the
 * watched paths are looked at. Throws `NoSandboxError` when the sandbox does not come up for a run.
 */
export async function runPlan<Name extends string>(
  plan: Plan<Name>,
  place: Sandbox | 'real-machine',
  listener: PlanListener<Name> = {},
): Promise<RunRecord<Name>[]> {
  const { signal } = listener;
  const sandbox = place === 'real-machine' ? undefined : place;
  // A cancel must not stop the readings that show what a real run has already done.
  const [reading, state] = [new AbortController(), { mustRead: false }];
  signal?.addEventListener('abort', () => state.mustRead || reading.abort(), { once: true });
  const snapshots = new Snapshots(reading.signal);
  const records: RunRecord<Name>[] = [];
  const environments = new Map<string, RunEnvironment>();
  for (const run of plan.runs) {
    throwIfCancelled(signal);
    listener.onStart?.(run);
    await sandbox?.reset();
    if (sandbox && run.startsWithout !== undefined) removeTree(sandbox.pathOutside(run.startsWithout));
    const key = JSON.stringify(Object.entries(run.env ?? {}));
    const environment = environments.get(key) ?? environmentOf(run);
    environments.set(key, environment);
    const command = commandOf(run, environment, listener);
    const { outcome, watched } = await watchAround(run.rule.watched ?? [], sandbox, snapshots, () => {
      state.mustRead = !sandbox;
      return sandbox ? sandbox.run(command) : runForReal(command, signal);
    });
    state.mustRead = false;
    const record = { ...recordOf(run, environment, outcome), watched };
    if (!sandbox && signal?.aborted) await listener.onCancel?.(record);
    throwIfCancelled(signal);
    if (!outcome.started) throw new NoSandboxError(`The sandbox did not start: ${record.stderrTail.trim()}`, false);
    records.push(record);
    await listener.onFinish?.(record, outcome.contentOf);
    if (plan.endsAfter?.(record)) break;
  }
  return records;
}

function commandOf<Name extends string>(
  run: PlannedRun<Name>,
  { env }: RunEnvironment,
  { onOutput, onRepeat }: PlanListener<Name>,
): SandboxCommand {
  const { command, cwd, input, network, mergeStreams, recordCalls, graceSeconds } = run;
  return {
    command,
    cwd,
    input,
    network,
    mergeStreams,
    recordCalls,
    env,
    timeoutMs: run.timeoutSeconds * 1000,
    graceMs: graceSeconds && graceSeconds * 1000,
    onOutput: (chunk, stream) => onOutput?.(run, chunk, stream),
    onRepeat,
  };
}

/** A cancel is a result here, because the paths must still be read. */
async function runForReal(
  { input, ...command }: SandboxCommand,
  signal: AbortSignal | undefined,
): Promise<SandboxResult> {
  const started = nowMs();
  try {
    const result = await runProcess({ ...command, input: input && Readable.from([input]), signal, waitForGroup: true });
    return { ...NOTHING_SEEN, ...result };
  } catch (error) {
    if (!(error instanceof CancelledError)) throw error;
    return { ...CANCELLED, durationMs: Math.round(nowMs() - started) };
  }
}

function recordOf<Name extends string>(
  run: PlannedRun<Name>,
  { maskSecrets, maskOutput, places }: RunEnvironment,
  outcome: SandboxResult,
): Omit<RunRecord<Name>, 'watched'> {
  const surroundings = { ...places, cwd: resolveLinks(run.cwd), isAllowed: run.rule.isAllowed };
  return {
    name: run.name,
    rule: run.rule,
    command: run.command.map(maskSecrets),
    exitCode: outcome.exitCode,
    timedOut: outcome.timedOut,
    durationMs: outcome.durationMs,
    stdoutTail: redactedTail(outcome.stdoutTail, maskOutput),
    stderrTail: redactedTail(outcome.stderrTail, maskOutput),
    ...sortChanges(outcome.changes, { ...surroundings, bytesOf: outcome.contentOf }),
    calls: outcome.calls.map((call) => ({ ...call, command: call.command.map(maskSecrets) })),
    connections: outcome.blockedConnections,
    faults: outcome.faults.map(({ detail }) => maskSecrets(detail)),
    seesHiddenFaults: outcome.seesHiddenFaults,
    reopened: outcome.reopened,
    overLimit: outcome.hitWriteLimit,
  };
}

function environmentOf(run: PlannedRun): RunEnvironment {
  const ours = { ...process.env };
  const env = { ...ours, ...run.env };
  const { HOME = homedir(), TMPDIR = tmpdir(), XDG_CACHE_HOME } = env;
  // A run's own variables stand in the evidence, so only the secret ones among them are hidden.
  const [maskSecrets, maskOurs] = [secretRedactor(env), valueRedactor(ours)];
  const places = {
    home: resolveLinks(HOME),
    temporaryFolders: [TMPDIR, '/tmp', '/var/tmp', '/dev/shm'].filter(Boolean).map(resolveLinks),
    cacheHome: XDG_CACHE_HOME && resolveLinks(XDG_CACHE_HOME),
  };
  return { env, maskSecrets, maskOutput: (text) => maskOurs(maskSecrets(text)), places };
}
