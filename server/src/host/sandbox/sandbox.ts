import { UndecidedError } from '../../engine/errors';
import type { ProbeMode } from '../../engine/collector/evidence';
import { withTemporaryFolder } from '../files/temporary';
import { findProgram } from '../process/programs';
import { chooseLayerStore, type LayerStore } from './layer-store';
import { isPrivileged } from './machine';
import { openBubblewrap, openSentinel, type OpenSandbox } from './open';
import { useDevContainer } from './remedies';
import type { Sandbox, SandboxRequest } from './request';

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
 * Lends `work` a place where commands run with HOME and the named folders as throw-away copies. Bubblewrap is tried
 * with overlay mounts and then without. Sentinel mode, which has the user's rights and network, needs consent.
 */
export function withSandbox<Result>(
  request: SandboxRequest,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  const store = chooseLayerStore(request.builds === true, isPrivileged());
  return withTemporaryFolder(async (folder) => {
    const sandbox = await chooseSandbox(request, folder, store);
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

async function chooseSandbox(
  request: SandboxRequest,
  folder: string,
  store: LayerStore,
): Promise<Sandbox & OpenSandbox> {
  const passedOver: string[] = [];
  const bubblewrap = request.mode === 'sentinel' ? undefined : findBubblewrap();
  if (bubblewrap) {
    for (const isolation of request.wholeMachine ? (['overlay'] as const) : (['overlay', 'bind'] as const)) {
      const opened = await openBubblewrap(request, folder, isolation, bubblewrap, store);
      if (opened.ok) return { ...opened.value, passedOver };
      passedOver.push(opened.problem);
    }
  } else if (request.mode !== 'sentinel') {
    passedOver.push(process.platform === 'linux' ? 'bubblewrap (bwrap) is not on PATH' : 'bubblewrap needs Linux');
  }

  const mayGoWithout = request.mode !== 'sandbox' && !request.wholeMachine;
  if (mayGoWithout && request.sentinelConsent) return { ...(await openSentinel(request, folder)), passedOver };
  const cause = passedOver.at(-1);
  const offer = process.platform === 'linux' ? '' : ` ${useDevContainer()}`;
  const message = cause ? `No sandbox works here: ${cause}.${offer}` : 'A run without a sandbox needs your consent.';
  throw new NoSandboxError(message, mayGoWithout);
}
