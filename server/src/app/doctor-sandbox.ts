import { UndecidedError } from '../engine/errors';
import type { Diagnosis, HealthCheck } from '../engine/run/diagnosis';
import { ALLOW_NAMESPACES, INSTALL_BUBBLEWRAP } from '../host/sandbox/remedies';
import { findBubblewrap, NoSandboxError, withSandbox } from '../host/sandbox/sandbox';

const FALLBACK = 'Until then, `--mode sentinel` probes a collector without a sandbox.';
const WITH_STRACE: HealthCheck = { topic: 'rehearsals', state: 'ok', detail: 'They work, with strace watching.' };
const WITHOUT_STRACE: HealthCheck = {
  topic: 'rehearsals',
  state: 'limited',
  detail: 'Without strace, a run can be refused but never admitted. That holds for every command that runs something.',
  remedy: 'Install strace 5.11 or later: `apt-get install strace`.',
};

/** Starts the sandbox for a trial, and runs nothing of the project. */
export async function checkSandbox(
  folder: string,
  signal: AbortSignal | undefined,
): Promise<Pick<Diagnosis, 'mode' | 'overlay' | 'checks'>> {
  const topic = 'mode';
  const request = { mode: 'sandbox', sentinelConsent: false, folders: [folder], signal } as const;
  try {
    const trial = await withSandbox(request, (sandbox) => sandbox.run({ command: ['/bin/sh', '-c', ':'], cwd: '/' }));
    const works: HealthCheck = {
      topic,
      state: 'ok',
      detail: `sandbox: ${findBubblewrap()} works with overlay mounts.`,
    };
    return {
      mode: 'sandbox',
      overlay: true,
      checks: [works, trial.faults.length === 0 ? WITH_STRACE : WITHOUT_STRACE],
    };
  } catch (error) {
    if (!(error instanceof UndecidedError)) throw error;
    const detail = `sentinel only. ${error.message} Nothing can be rehearsed.`;
    const check: HealthCheck =
      error instanceof NoSandboxError
        ? { topic, state: 'limited', detail, remedy: [...remedies(), FALLBACK].join(' ') }
        : { topic, state: 'broken', detail: error.message, remedy: 'Point TMPDIR at a folder that you can write to.' };
    return { mode: 'sentinel', overlay: false, checks: [check] };
  }
}

/** Off Linux, the error itself offers the dev container. */
function remedies(): string[] {
  if (process.platform !== 'linux') return [];
  return [findBubblewrap() ? ALLOW_NAMESPACES : INSTALL_BUBBLEWRAP];
}
