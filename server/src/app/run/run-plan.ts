import { Readable } from 'node:stream';
import { CancelledError, throwIfCancelled } from '../../engine/errors';
import { stepErrors } from '../../engine/run/error-lines';
import type { Masker } from '../../engine/run/mask/masker';
import {
  isJudgedElsewhere,
  type Plan,
  type PlannedRun,
  type ReadContents,
  type RunRecord,
} from '../../engine/run/plan';
import { nowMs } from '../../host/clock';
import { runProcess } from '../../host/process/run-process';
import type { SandboxCommand, SandboxResult } from '../../host/sandbox/runner';
import { NoSandboxError, type Sandbox } from '../../host/sandbox/sandbox';
import { WorkCheck } from './reached-work';
import { recordRun } from './record-run';
import { learnHomeFolder, readsLearner } from './secrets';
import { Snapshots } from './watch/snapshot';
import { watchAround } from './watch/watch';

export interface PlanListener<Name extends string> {
  /** It learns each run's secrets, and masks its record. */
  readonly mask: Masker;
  readonly signal?: AbortSignal;
  readonly onStart?: (run: PlannedRun<Name>) => void;
  /** Gets all of the output, with no secret masked. */
  readonly onOutput?: (run: PlannedRun<Name>, chunk: Buffer, stream: 'stdout' | 'stderr') => void;
  /** With it, the sandbox may mend a fault of its own and make the run again. The output until then is void. */
  readonly onRepeat?: () => void;
  readonly onHeld?: SandboxCommand['onHeld'];
  /** Awaited before `endsAfter` is asked, and before the next run throws this one's writes away. */
  readonly onFinish?: (record: RunRecord<Name>, contents: ReadContents) => void | Promise<void>;
  /** Gets what a cancelled run did to the real watched paths, before the cancel is thrown. Only without a sandbox. */
  readonly onCancel?: (record: RunRecord<Name>) => void | Promise<void>;
}

// Otherwise every `npm run` would try to connect, and end as undecided.
const NO_PHONING_HOME = {
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  NO_UPDATE_NOTIFIER: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  CHECKPOINT_DISABLE: '1',
};

const NOTHING_SEEN = {
  started: true,
  changes: [],
  contentOf: () => undefined,
  requests: [],
  calls: [],
  faults: [],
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
  listener: PlanListener<Name>,
): Promise<RunRecord<Name>[]> {
  const { signal, mask } = listener;
  const sandbox = place === 'real-machine' ? undefined : place;
  if (sandbox?.mode !== 'sandbox') learnHomeFolder(mask);
  // A cancel must not stop the readings that show what a real run has already done.
  const [reading, state] = [new AbortController(), { mustRead: false }];
  const stopReading = (): void => {
    if (!state.mustRead) reading.abort();
  };
  signal?.addEventListener('abort', stopReading, { once: true });
  const snapshots = new Snapshots(reading.signal);
  const records: RunRecord<Name>[] = [];
  for (const run of plan.runs) {
    throwIfCancelled(signal);
    listener.onStart?.(run);
    mask.learnVariables(run.env ?? {});
    mask.learnCommand(run.command);
    const env = { ...process.env, ...(sandbox && NO_PHONING_HOME), ...run.env };
    const work = new WorkCheck(run);
    const command = commandOf(run, env, listener, work);
    const { outcome, watched } = await watchAround(run.rule.watched ?? [], sandbox, snapshots, async (onReady) => {
      if (sandbox) return sandbox.run({ ...command, onReady });
      await onReady();
      state.mustRead = true;
      return runForReal(command, signal);
    });
    state.mustRead = false;
    const recorded = await recordRun(run, env, outcome, mask);
    const record = {
      ...recorded,
      ...(!signal?.aborted && (await work.judge(recorded, outcome.contentOf, mask))),
      watched,
    };
    if (!sandbox && signal?.aborted) await listener.onCancel?.(record);
    throwIfCancelled(signal);
    if (!outcome.started) throw new NoSandboxError(`The sandbox did not start: ${record.stderrTail.trim()}`, false);
    records.push(record);
    await listener.onFinish?.(record, outcome.contentOf);
    if (plan.endsAfter?.(record)) break;
  }
  signal?.removeEventListener('abort', stopReading);
  return records;
}

function commandOf<Name extends string>(
  run: PlannedRun<Name>,
  env: NodeJS.ProcessEnv,
  { mask, onOutput, onRepeat, onHeld }: PlanListener<Name>,
  work: WorkCheck,
): SandboxCommand {
  const { command, cwd, input, services, isSetup, isSuite, graceSeconds } = run;
  const repeat = (): void => {
    work.forget();
    onRepeat?.();
  };
  return {
    command,
    cwd,
    input,
    services,
    startsWithout: run.startsWithout,
    isRepeat: run.isRepeat,
    needsItsSockets: run.needsItsSockets,
    watched: run.rule.watched,
    network: isSetup,
    mergeStreams: isSuite,
    recordCalls: !isSetup,
    stepErrors: isJudgedElsewhere(run) ? undefined : stepErrors(run),
    okExit: run.okExit,
    env,
    timeoutMs: run.timeoutSeconds * 1000,
    graceMs: graceSeconds && graceSeconds * 1000,
    onOutput: (chunk, stream) => {
      work.hear(chunk, stream);
      onOutput?.(run, chunk, stream);
    },
    onRepeat: onRepeat && repeat,
    onHeld,
    onRead: readsLearner(mask, run),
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
