import { homedir } from 'node:os';
import path from 'node:path';
import { problem, success, type Result } from '../../engine/result';
import { traceLinks } from '../files/links';
import { resolveLinks } from '../files/paths';
import { removeTree, temporaryRoot } from '../files/temporary';
import { findProgram } from '../process/programs';
import { BubblewrapRunner } from './bubblewrap';
import { Differences } from './changes/differences';
import type { LayerStore } from './layer-store';
import { Layout, type Isolation } from './sentinel/layout';
import { holds, isPrivileged, realMounts } from './machine';
import { planMounts } from './mounts';
import { findPlaces, wholeMachine } from './places';
import { planLayout } from './sentinel/plan';
import type { Sandbox, SandboxRequest } from './request';
import type { Runner } from './runner';
import { sentinelRunner } from './sentinel/environment';
import { StartError } from './session';
import { Sessions } from './sessions';
import { Stage, stagedPath } from './sentinel/copies';

export interface OpenSandbox extends Omit<Sandbox, 'passedOver'> {
  readonly close: () => Promise<void>;
}

const MOST_REPEATS = 5;

export async function openBubblewrap(
  request: SandboxRequest,
  folder: string,
  isolation: 'overlay' | 'bind',
  bubblewrap: string,
  store: LayerStore,
): Promise<Result<OpenSandbox>> {
  const { signal, shared = [], replacements = {}, writeLimitBytes = store.writeLimitBytes } = request;
  if (isolation === 'overlay' && process.env['GATEPROOF_NO_OVERLAY']) return problem('GATEPROOF_NO_OVERLAY is set');
  const machine = { privileged: isPrivileged(), realMounts: realMounts() };
  const places = request.wholeMachine
    ? wholeMachine(machine.realMounts)
    : findPlaces(request, machine.realMounts, machine.privileged);
  const needsStage = !request.wholeMachine || !machine.privileged;
  const layout = needsStage ? await planLayout(places, isolation, (file) => file, signal) : new Layout(undefined);

  const root = path.join(folder, 'root');
  const layersSharedMemory = request.wholeMachine === true;
  const stage = needsStage ? { root, layout } : undefined;
  const mounts = planMounts({ ...machine, stage, layersSharedMemory, shared, replacements });
  const work = [...request.folders, homedir()].map(resolveLinks);
  const named = (request.visible ?? []).filter((file) => path.isAbsolute(file)).map(resolveLinks);
  const setting = {
    ...machine,
    bubblewrap,
    strace: findProgram('strace', '/'),
    innerTrace: request.innerTrace,
    folder,
    mounts,
    wholeMachineWork: request.wholeMachine ? [...work, '/'] : [],
    copies: [],
    unlisted: [folder, ...(request.unlisted ?? []).map(resolveLinks)],
    isOnDisk: store.isOnDisk,
    workplaces: [...work, temporaryRoot(), ...named, ...(request.wholeMachine ? [] : mounts.shown)],
    writeLimitBytes,
    signal,
  };
  const sessions = new Sessions(setting);
  const sandbox = assemble({
    request,
    root,
    layout,
    isolation,
    runner: new BubblewrapRunner(sessions, shared),
    sessions,
  });
  const isShared = (file: string): boolean => shared.some((folder) => holds(resolveLinks(folder), file));
  const placeOf = (file: string): string => (!isShared(file) && sessions.current?.layers?.viewOf(file)) || file;
  const pathOutside: Sandbox['pathOutside'] = (file) => placeOf(traceLinks(file, placeOf).real);
  try {
    // The layers are mounted while the copies are made.
    await sessions.start(false, sandbox.reset);
    return success(request.wholeMachine ? { ...sandbox, pathOutside } : sandbox);
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    removeTree(root);
    return problem(error.message);
  }
}

export async function openSentinel(request: SandboxRequest, folder: string): Promise<OpenSandbox> {
  const root = path.join(folder, 'root');
  const places = findPlaces(request, [], false);
  const layout = await planLayout(places, 'none', (file) => stagedPath(root, file), request.signal);
  return assemble({ request, root, layout, isolation: 'none', runner: sentinelRunner(root, layout, request.signal) });
}

interface Parts {
  readonly request: SandboxRequest;
  readonly root: string;
  readonly layout: Layout;
  readonly isolation: Isolation;
  readonly runner: Runner;
  readonly sessions?: Sessions;
}

function assemble({ request, root, layout, isolation, runner, sessions }: Parts): OpenSandbox {
  const isSandboxed = isolation !== 'none';
  const pathInside = (file: string): string => (isSandboxed ? file : stagedPath(root, file));
  const follow = (file: string): string =>
    isSandboxed ? stagedPath(root, traceLinks(file, (each) => root + each).real) : traceLinks(pathInside(file)).real;
  const stage = new Stage(root, layout, request.signal);
  const ours = [path.dirname(root), ...(request.shared ?? []).map(resolveLinks)];
  const isOurs = (file: string): boolean => ours.some((folder) => holds(folder, file));

  let fresh = false;
  const reset = async (): Promise<void> => {
    if ((await stage.restore()).mountsBroken) await sessions?.endCurrent();
    fresh = true;
  };
  const runOnce: Sandbox['run'] = async (command) => {
    if (!fresh) await reset();
    fresh = false;
    const differences = new Differences(request.signal);
    const { faultsGiven, ...outcome } = await runner.run(command, differences);
    await differences.tolerating(() => stage.compare(differences));
    const found = await differences.result(isOurs);
    return { ...outcome, ...found, faults: [...differences.faults, ...faultsGiven(found.changes)] };
  };
  const run: Sandbox['run'] = async (command) => {
    for (let repeats = 0; ; repeats++) {
      const onRepeat = repeats < MOST_REPEATS ? command.onRepeat : undefined;
      const result = await runOnce({ ...command, onRepeat });
      // A run with the network may have had real effects.
      const wasReal = command.network || result.requests.some(({ unchecked }) => unchecked);
      const mayRepeat = !wasReal && !result.timedOut && !result.hitWriteLimit;
      if (!onRepeat || !mayRepeat || !runner.mend?.(result.faults)) return result;
      onRepeat();
    }
  };
  return {
    mode: isSandboxed ? 'sandbox' : 'sentinel',
    isolation,
    layout,
    pathInside,
    pathOutside: (file, how) => (how ? follow(file) : path.join(follow(path.dirname(file)), path.basename(file))),
    reset,
    run,
    close: () => runner.close(),
  };
}
