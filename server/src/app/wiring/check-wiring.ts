import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { messageOf, UndecidedError, UsageError } from '../../engine/errors';
import type { ProbeMode } from '../../engine/collector/evidence';
import type { Canary, CanaryName } from '../../engine/wiring/canaries';
import { capturedVerdict, judgeWiring, type CanaryRun, type WiringJudgement } from '../../engine/wiring/judge-wiring';
import { WIRED_RUNNERS, type RunnerName } from '../../engine/wiring/runners';
import { ancestors, isInside, resolveLinks, statIfPresent } from '../../host/files/paths';
import { LEDGER_FOLDER } from '../../host/ledger/layout';
import { findProgram } from '../../host/process/programs';
import { NoSandboxError, withSandbox, type Sandbox, type SandboxRequest } from '../../host/sandbox/sandbox';
import { withTemporaryFolder } from '../../host/files/temporary';
import { runPlan } from '../run/run-plan';
import { maskerFor } from '../run/secrets';
import { StandIns } from './stand-ins';
import { hindranceOf } from '../../engine/run/outside';
import type { PlannedRun, ServiceAccess } from '../../engine/run/plan';

export const RUNNER_NAMES = Object.keys(WIRED_RUNNERS);

export interface WiringRequest extends Pick<SandboxRequest, 'mode' | 'sentinelConsent' | 'signal'> {
  readonly pipeline: readonly string[];
  readonly cwd: string;
  readonly runner: RunnerName;
  /** A regular expression that finds the verdict in the pipeline's output. Without it the exit code is the verdict. */
  readonly verdictPattern?: string | undefined;
  readonly timeoutSeconds: number;
  readonly services?: ServiceAccess;
  readonly onCanary?: (name: string) => void;
}

export type WiringResult = WiringJudgement & {
  readonly runner: RunnerName;
  readonly mode?: ProbeMode;
  /** What kept the sandbox from starting, or the end of what the pipeline printed, when nothing was decided. */
  readonly detail?: string;
};

/** How much of the end of a pipeline's output is searched for its verdict. */
const KEPT_OUTPUT = 1024 * 1024;

/** Runs a pipeline once for each canary, and sees whether its verdicts tell them apart. */
export async function checkWiring(request: WiringRequest): Promise<WiringResult> {
  const { pipeline, runner } = request;
  const cwd = resolveLinks(request.cwd);
  const pattern = compile(request.verdictPattern);
  const [program = ''] = pipeline;
  if (process.platform === 'win32') throw new UndecidedError('`wiring` needs a POSIX shell, which Windows lacks.');
  if (program !== runner && !findProgram(program, cwd)) {
    throw new UsageError(`Cannot run the pipeline: ${program} is not found or not executable.`);
  }
  try {
    return await withTemporaryFolder((temporary) => {
      const folder = path.join(temporary, 'stand-ins');
      const places = { folders: [cwd, ...ledgersAbove(cwd)], shared: [temporary] };
      return withSandbox({ ...request, ...places }, (sandbox) =>
        runCanaries({ ...request, cwd, pattern, sandbox, standIns: new StandIns(folder, runner) }),
      );
    });
  } catch (error) {
    if (!(error instanceof NoSandboxError)) throw error;
    return { verdict: 'indeterminate', reason: 'sandbox-failed', canaries: [], runner, detail: error.message };
  }
}

interface Trial extends WiringRequest {
  readonly pattern: RegExp | undefined;
  readonly sandbox: Sandbox;
  readonly standIns: StandIns;
}

async function runCanaries(trial: Trial): Promise<WiringResult> {
  const { runner, sandbox } = trial;
  const { canaries } = WIRED_RUNNERS[runner];
  const { cwd, pattern, standIns, timeoutSeconds, services, signal } = trial;
  const command = trial.pipeline.map((word) =>
    path.isAbsolute(word) && isInside(cwd, word) ? sandbox.pathInside(word) : word,
  );
  const mask = maskerFor(cwd);
  const runs: CanaryRun[] = [];
  let printed = new Printed();

  function* planned(): Generator<PlannedRun<CanaryName>> {
    const runOf = (canary: Canary): PlannedRun<CanaryName> => {
      standIns.load(canary);
      return {
        name: canary.name,
        command,
        cwd,
        timeoutSeconds,
        services,
        env: standIns.environment(process.env),
        replayedLog: canary.log,
        rule: { must: 'not-change' },
      };
    };
    for (const canary of canaries) yield runOf(canary);
    const failure = canaries.find(({ name }) => name === 'real-failure');
    if (failure && judgeWiring(runs).verdict === 'in-path') yield runOf(failure);
  }
  const isUndecided = (): boolean => runs.some(({ hindrance, called }) => hindrance !== undefined || !called);
  await runPlan({ runs: planned(), endsAfter: isUndecided }, sandbox, {
    mask,
    signal,
    onStart: ({ name }) => {
      trial.onCanary?.(name);
      printed = new Printed();
    },
    onRepeat: () => void (printed = new Printed()),
    onOutput: (_run, chunk, stream) => printed.add(chunk, stream),
    onFinish: (record) => {
      const { name, exitCode, timedOut } = record;
      const outcome = pattern ? mask.text(capturedVerdict(printed.text, pattern)) : `exit ${exitCode}`;
      runs.push({ name, outcome, called: standIns.wasCalled, timedOut, hindrance: hindranceOf(record) });
    },
  });

  const lastLines = mask.text(printed.text.trimEnd().slice(-4000)).slice(-1000).split('\n').slice(-5);
  const detail = isUndecided() && [...lastLines, runs.at(-1)?.hindrance?.detail ?? ''].join('\n').trim();
  const judged = judgeWiring(runs.slice(0, canaries.length), runs[canaries.length]);
  return { ...judged, runner, mode: sandbox.mode, ...(detail && { detail }) };
}

/** The end of both streams, in the order in which they came. */
class Printed {
  text = '';
  private readonly decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };

  add(chunk: Buffer, stream: 'stdout' | 'stderr'): void {
    this.text += this.decoders[stream].write(chunk);
    if (this.text.length > 2 * KEPT_OUTPUT) this.text = this.text.slice(-KEPT_OUTPUT);
  }
}

/** As working folders they exist in sentinel mode too, so that a pipeline can sign into them. */
function ledgersAbove(cwd: string): string[] {
  return [...ancestors(cwd)].map((folder) => path.join(folder, LEDGER_FOLDER)).filter(statIfPresent);
}

function compile(source: string | undefined): RegExp | undefined {
  try {
    return source === undefined ? undefined : new RegExp(source, 'gm');
  } catch (error) {
    throw new UsageError(`Cannot use the verdict pattern: ${messageOf(error)}.`);
  }
}
