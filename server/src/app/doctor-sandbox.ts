import { UndecidedError } from '../engine/errors';
import type { Diagnosis, HealthCheck } from '../engine/run/diagnosis';
import { kernelText } from '../host/sandbox/machine';
import { findBubblewrap, NoSandboxError, withSandbox } from '../host/sandbox/sandbox';

const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const FOR_UBUNTU =
  "On Ubuntu 24.04 and GitHub's runners, run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`.";
const FOR_DOCKER =
  'Start a Docker container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined ' +
  '--security-opt systempaths=unconfined`.';
const FALLBACK = 'Until then, `--mode sentinel` probes a collector without a sandbox.';

/** Starts the sandbox as a probe would and as a rehearsal would, and runs nothing of the project. */
export async function checkSandbox(
  folder: string,
  signal: AbortSignal | undefined,
): Promise<Pick<Diagnosis, 'mode' | 'overlay' | 'checks'>> {
  const topic = 'mode';
  const request = { mode: 'sandbox', sentinelConsent: false, folders: [folder], signal } as const;
  try {
    const { isolation, passedOver } = await withSandbox(request, (sandbox) => Promise.resolve(sandbox));
    const overlay = isolation === 'overlay';
    const how = overlay ? 'with overlay mounts.' : `without overlay mounts (${passedOver.join('; ')}).`;
    const detail = `sandbox: ${findBubblewrap()} works ${how}`;
    const remedy = 'Large folders and files are read-only in a probe.';
    const check: HealthCheck = { topic, state: 'ok', detail, ...(!overlay && { remedy }) };
    return { mode: 'sandbox', overlay, checks: [check, await checkRehearsals(folder, signal)] };
  } catch (error) {
    if (!(error instanceof UndecidedError)) throw error;
    const detail = `sentinel only. ${error.message} Nothing can be rehearsed.`;
    const check: HealthCheck =
      error instanceof NoSandboxError
        ? { topic, state: 'limited', detail, remedy: `${sandboxRemedy()} ${FALLBACK}` }
        : { topic, state: 'broken', detail: error.message, remedy: 'Point TMPDIR at a folder that you can write to.' };
    return { mode: 'sentinel', overlay: false, checks: [check] };
  }
}

async function checkRehearsals(folder: string, signal: AbortSignal | undefined): Promise<HealthCheck> {
  const topic = 'rehearsals';
  const request = { mode: 'sandbox', sentinelConsent: false, wholeMachine: true, folders: [folder], signal } as const;
  try {
    const trial = await withSandbox(request, (sandbox) => sandbox.run({ command: ['/bin/sh', '-c', ':'], cwd: '/' }));
    if (trial.faults.length === 0) return { topic, state: 'ok', detail: 'They work, with strace watching.' };
    const detail =
      'Without strace, a run can be refused but never admitted. That holds for every command that runs something.';
    return { topic, state: 'limited', detail, remedy: 'Install strace 5.3 or later: `apt-get install strace`.' };
  } catch (error) {
    if (!(error instanceof NoSandboxError)) throw error;
    const remedy = `They need overlay mounts in a user namespace, and so Linux 5.11. ${sandboxRemedy()}`;
    return { topic, state: 'limited', detail: `Nothing can be rehearsed. ${error.message}`, remedy };
  }
}

function sandboxRemedy(): string {
  if (process.platform !== 'linux') return 'Use Linux: a virtual machine, WSL 2 or CI.';
  if (!findBubblewrap()) return 'Install bubblewrap: `apt-get install bubblewrap` or `dnf install bubblewrap`.';
  const isAppArmor = kernelText(APPARMOR_SWITCH).trim() === '1';
  const cause = isAppArmor ? 'AppArmor restricts user namespaces here.' : 'The sandbox needs user namespaces.';
  return `${cause} ${FOR_UBUNTU} ${FOR_DOCKER}`;
}
