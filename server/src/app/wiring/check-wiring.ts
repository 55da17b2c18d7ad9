import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { messageOf, UndecidedError, UsageError } from '../../engine/errors';
import type { ProbeMode } from '../../engine/collector/evidence';
import type { Canary } from '../../engine/wiring/canaries';
import { capturedVerdict, judgeWiring, type CanaryRun, type WiringJudgement } from '../../engine/wiring/judge-wiring';
import { WIRED_RUNNERS, type RunnerName } from '../../engine/wiring/runners';
import { assetPath } from '../../host/files/assets';
import { ancestors, isInside, resolveLinks, statIfPresent } from '../../host/files/paths';
import { LEDGER_FOLDER } from '../../host/ledger/layout';
import { findProgram } from '../../host/process/programs';
import { NoSandboxError, withSandbox, type Sandbox, type SandboxRequest } from '../../host/sandbox/sandbox';
import { withTemporaryFolder } from '../../host/files/temporary';
import { StandIns } from './stand-ins';

export const RUNNER_NAMES = Object.keys(WIRED_RUNNERS);

export interface WiringRequest extends Pick<SandboxRequest, 'mode' | 'sentinelConsent' | 'signal'> {
  readonly pipeline: readonly string[];
  readonly cwd: string;
  readonly runner: RunnerName;
  /** A regular expression that finds the verdict in the pipeline's output. Without it the exit code is the verdict. */
  readonly verdictPattern?: string | undefined;
  readonly timeoutSeconds: number;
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
      const named = pipeline.map((word) => path.resolve(cwd, word)).filter(statIfPresent);
      const places = {
        folders: [cwd, ...ledgersAbove(cwd)],
        shared: [temporary],
        visible: [...named, process.execPath, assetPath('')],
      };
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
  // Sentinel mode links to what it does not copy, and such a link would lead a receipt into the real ledger.
  if (sandbox.mode === 'sentinel') {
    for (const ledger of ledgersAbove(trial.cwd)) sandbox.layout.entriesOf(resolveLinks(ledger)).clear();
  }
  const runs: CanaryRun[] = [];
  for (const canary of canaries) {
    const { output, ...run } = await runCanary(canary, trial);
    runs.push(run);
    if (run.timedOut || !run.called) {
      const detail = output.trimEnd().slice(-1000).split('\n').slice(-5).join('\n');
      return { ...judgeWiring(runs), runner, mode: sandbox.mode, ...(detail && { detail }) };
    }
  }
  const failure = canaries.find(({ name }) => name === 'real-failure');
  const repeat = failure && judgeWiring(runs).verdict === 'in-path' ? await runCanary(failure, trial) : undefined;
  return { ...judgeWiring(runs, repeat), runner, mode: sandbox.mode };
}

async function runCanary(canary: Canary, trial: Trial): Promise<CanaryRun & { readonly output: string }> {
  const { cwd, pattern, sandbox, standIns } = trial;
  trial.onCanary?.(canary.name);
  standIns.load(canary);
  const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  let output = '';
  const { started, exitCode, timedOut, stderrTail } = await sandbox.run({
    command: trial.pipeline.map((word) =>
      path.isAbsolute(word) && isInside(cwd, word) ? sandbox.pathInside(word) : word,
    ),
    cwd,
    env: standIns.environment(process.env),
    timeoutMs: trial.timeoutSeconds * 1000,
    onOutput: (chunk, stream) => {
      output += decoders[stream].write(chunk);
      if (output.length > 2 * KEPT_OUTPUT) output = output.slice(-KEPT_OUTPUT);
    },
  });
  if (!started) throw new NoSandboxError(`The sandbox did not start: ${stderrTail.trim()}`, false);
  const outcome = pattern ? capturedVerdict(output, pattern) : `exit ${exitCode}`;
  return { name: canary.name, outcome, called: standIns.wasCalled, timedOut, output };
}

/** As working folders they get stand-ins that a pipeline can sign into, whatever the isolation. */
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
