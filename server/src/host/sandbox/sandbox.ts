import type { ProbeMode } from '../../engine/collector/evidence';
import { UndecidedError } from '../../engine/errors';
import { withTemporaryFolder } from '../files/temporary';
import { findProgram } from '../process/programs';
import { chooseLayerStore } from './layer-store';
import { openBubblewrap } from './open';
import { useDevContainer } from './remedies';
import type { OpenSandbox, Sandbox, SandboxRequest } from './request';
import { StartError } from './session';

export type { ModeChoice, Sandbox, SandboxRequest } from './request';

/** No isolation can be used. With `needsConsent`, sentinel mode would work once the user agrees to it. */
export class NoSandboxError extends UndecidedError {
  constructor(
    message: string,
    readonly needsConsent: boolean,
  ) {
    super(message);
  }
}

/**
 * Lends `work` a place where commands see the machine as it is, and every write is listed and thrown away. Sentinel
 * mode, which runs them among copies with the user's rights and network, needs consent.
 */
export function withSandbox<Result>(
  request: SandboxRequest,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  const seeds = request.seeds?.({ mode: 'sandbox', pathInside: (file) => file }) ?? new Map();
  const store = chooseLayerStore(request.builds === true, seeds);

  const open = async (folder: string): Promise<OpenSandbox> => {
    const bubblewrap = request.mode === 'sentinel' ? undefined : findBubblewrap();
    let cause = process.platform === 'linux' ? 'bubblewrap (bwrap) is not on PATH' : 'bubblewrap needs Linux';
    try {
      if (bubblewrap) return await openBubblewrap(request, { bubblewrap, folder, store, seeds });
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      cause = error.message;
    }
    const mayGoWithout = request.mode !== 'sandbox';
    if (mayGoWithout && request.sentinelConsent) return (await import('./sentinel/open')).openSentinel(request, folder);
    if (request.mode === 'sentinel') throw new NoSandboxError('A run without a sandbox needs your consent.', true);
    const offer = process.platform === 'linux' ? '' : ` ${useDevContainer()}`;
    throw new NoSandboxError(`No sandbox works here: ${cause}.${offer}`, mayGoWithout);
  };

  return withTemporaryFolder(async (folder) => {
    const sandbox = await open(folder);
    try {
      return await work(sandbox);
    } finally {
      await sandbox.close();
    }
  }, store.parent);
}

/** The mode that a run would most likely get, for a result that was decided before any trial. */
export function expectedMode({ mode, sentinelConsent }: Pick<SandboxRequest, 'mode' | 'sentinelConsent'>): ProbeMode {
  if (mode !== 'auto') return mode;
  return sentinelConsent && !findBubblewrap() ? 'sentinel' : 'sandbox';
}

export function findBubblewrap(): string | undefined {
  return process.platform === 'linux' ? findProgram('bwrap', '/') : undefined;
}
