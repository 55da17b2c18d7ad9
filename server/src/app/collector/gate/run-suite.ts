import { CancelledError } from '../../../engine/errors';
import { mergeChanges, MOST_CHANGES, otherChanges } from '../../../engine/collector/other-changes';
import type { GateRun, OtherChange } from '../../../engine/collector/evidence';
import { changesOf, runOutcome } from '../../../engine/collector/gate-judgement';
import type { Cause } from '../../../engine/run/effects';
import { outsideActions } from '../../../engine/run/outside';
import type { RunRecord } from '../../../engine/run/plan';
import { suiteRun, suiteRuns, type SuiteSetup } from '../../../engine/collector/suite-plan';
import type { Masker } from '../../../engine/run/mask/masker';
import { namesOf } from '../../../engine/run/sidecars';
import { withoutQuietProve } from '../../../engine/test-log/commands';
import { traceLinks } from '../../../host/files/links';
import { withSandbox, type Sandbox, type SandboxRequest } from '../../../host/sandbox/sandbox';
import { runPlan } from '../../run/run-plan';
import { traceHarm } from '../../run/trace-harm';
import { RunLog, type FinishedLog } from '../../run/run-log';
import { withSkipsShown } from '../../test-log/go-launcher';
import { isMochaDry } from '../../test-log/mocha-settings';

export interface SuiteRequest extends SuiteSetup {
  readonly repeat: number;
  readonly isolate: boolean;
  readonly mask: Masker;
  readonly logOf: (number: number) => string;
  readonly signal: AbortSignal | undefined;
  readonly onStart: (number: number) => void;
  readonly onFinish: (run: GateRun) => void;
}

export interface SuiteResult {
  readonly runs: readonly GateRun[];
  readonly last: GateRun;
  /** The last run's, besides the live file. Only an isolated run shows any. */
  readonly changes: readonly OtherChange[];
  readonly cause?: Cause;
  readonly notes?: readonly string[];
}

/** Runs the suite until a run is not green. A cancel is thrown, unless the run that it ended changed a watched path. */
export function runSuite(request: SuiteRequest): Promise<SuiteResult> {
  const command = withoutQuietProve(request.command);
  return withSkipsShown(request, (env, shared) => runAndTrace({ ...request, command, env }, shared));
}

async function runAndTrace(request: SuiteRequest, shared: readonly string[]): Promise<SuiteResult> {
  const { cwd, signal } = request;
  const isolation: SandboxRequest = {
    mode: 'sandbox',
    sentinelConsent: false,
    folders: [cwd],
    builds: true,
    shared,
    signal,
  };
  if (!request.isolate) return runSuiteIn('real-machine', request);
  const result = await withSandbox(isolation, (sandbox) => runSuiteIn(sandbox, request));
  const { last, changes } = result;
  const deltas = changesOf(last);
  if (deltas.length + outsideActions(last).length === 0) return result;
  const { number, durationMs } = last;
  const rerun = { run: suiteRun(request, number), durationMs, sandbox: isolation, mask: request.mask };
  const { calls, requests, ...found } = await traceHarm(rerun, { ...last, deltas, changes });
  const caused = { ...last, calls, requests };
  return { ...found, runs: result.runs.with(-1, caused), last: caused };
}

async function runSuiteIn(place: Sandbox | 'real-machine', request: SuiteRequest): Promise<SuiteResult> {
  const { signal, logOf, repeat, mask } = request;
  const runs: GateRun[] = [];
  const reading = {
    command: request.command,
    mustShowSkips: true,
    isMochaDry: () => isMochaDry(request.command, request.cwd),
  };
  let log: RunLog | undefined;
  let changes: OtherChange[] = [];
  const onFinish = async (record: RunRecord, cancelled = false): Promise<void> => {
    if (!log) return;
    const run = gateRunOf(record, await log.finish(record.exitCode), request, cancelled);
    const [expected, watched] = [
      namesOf(traceLinks(request.live).real),
      request.watched.map((file) => traceLinks(file).real),
    ];
    changes = mergeChanges(otherChanges(record, { expected, watched })).slice(0, MOST_CHANGES);
    runs.push(run);
    request.onFinish(run);
  };
  await runPlan({ runs: suiteRuns(request, repeat), endsAfter: () => runs.at(-1)?.outcome !== 'passed' }, place, {
    mask,
    signal,
    onStart: () => {
      request.onStart(runs.length + 1);
      log = new RunLog(logOf(runs.length + 1), mask, reading);
    },
    onRepeat: () => void (log = new RunLog(logOf(runs.length + 1), mask, reading)),
    onOutput: (_run, chunk) => log?.write(chunk),
    onFinish: (record) => onFinish(record),
    onCancel: (record) => onFinish(record, true),
  }).catch((error: unknown) => {
    if (!(error instanceof CancelledError && runs.some((run) => changesOf(run).length > 0))) throw error;
  });
  const last = runs.at(-1);
  if (!last) throw new Error('A gate has at least one run.');
  return { runs, last, changes };
}

function gateRunOf(record: RunRecord, log: FinishedLog, request: SuiteRequest, cancelled: boolean): GateRun {
  const [live, ...others] = record.watched.map(({ seen }) => seen);
  if (!live) throw new Error('A suite always watches the live file.');
  // With a changed collector, the next run would test bytes that were never probed.
  const collector = others.splice(-1).filter(({ changed }) => changed.includes('sha256'));
  const watched = request.watched.includes(request.collector) ? others : [...others, ...collector];
  const { passed, reason, runner, counts, lines } = log.classification;
  const { calls, requests, hindrances } = record;
  const run: Omit<GateRun, 'outcome'> = {
    number: Number(record.name),
    exitCode: record.exitCode,
    durationMs: record.durationMs,
    passed,
    reason,
    runner,
    counts,
    lines,
    outputTail: record.stdoutTail + record.stderrTail,
    logSha256: log.logSha256,
    maskedSha256: log.maskedSha256,
    live,
    watched,
    ...(request.isolate && { isolated: true }),
    ...(cancelled && { cancelled: true }),
    calls,
    requests,
    hindrances,
  };
  return { ...run, outcome: runOutcome(run) };
}
