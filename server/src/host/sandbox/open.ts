import { homedir } from 'node:os';
import path from 'node:path';
import { traceLinks } from '../files/links';
import { resolveLinks } from '../files/paths';
import { removeTree, temporaryRoot } from '../files/temporary';
import { findProgram } from '../process/programs';
import { BubblewrapRunner } from './bubblewrap';
import { Differences } from './changes/differences';
import { hiddenKeys } from './hidden-keys';
import type { LayerStore } from './layer-store';
import { holds, isPrivileged, realMounts } from './machine';
import { MountPlan } from './mounts';
import type { OpenSandbox, Sandbox, SandboxRequest } from './request';
import type { Seeds } from './seeds';
import { Sessions } from './sessions';

export interface Means {
  readonly bubblewrap: string;
  /** Our temporary folder. */
  readonly folder: string;
  readonly store: LayerStore;
  readonly seeds: Seeds;
}

const MOST_REPEATS = 5;

/** Throws a `StartError` where it does not work. */
export async function openBubblewrap(request: SandboxRequest, means: Means): Promise<OpenSandbox> {
  const { bubblewrap, folder, store } = means;
  const { signal, writeTrace, replacements = {}, writeLimitBytes = store.writeLimitBytes } = request;
  const shared = (request.shared ?? []).map(resolveLinks);
  const work = [...request.folders, homedir()].map(resolveLinks);
  // Our own folder is shown empty: it holds copies, and an overlay fails every look at its own upper layer.
  const seeds: Seeds = new Map([...means.seeds, ...hiddenKeys(work), [folder, { kind: 'folder', hidesReal: true }]]);
  const machine = { privileged: isPrivileged(), realMounts: realMounts(), folder, seeds };
  const workplaces = [...work, temporaryRoot()];
  const firstRun = request.firstRun && { ...request.firstRun, env: { ...process.env, ...request.firstRun.env } };
  const sessions = new Sessions({
    ...machine,
    bubblewrap,
    strace: findProgram('strace', '/'),
    writeTrace,
    mounts: new MountPlan({ ...machine, workplaces, shared, replacements }),
    work,
    workplaces,
    unlisted: [folder, ...(request.unlisted ?? []).map(resolveLinks)],
    store,
    writeLimitBytes,
    meanwhile: ({ standIns }) => {
      request.meanwhile?.();
      if (firstRun) standIns?.prepare(firstRun);
    },
    signal,
  });
  const runner = new BubblewrapRunner(sessions, shared);
  if (firstRun?.services) await runner.applyServices(firstRun);
  await sessions.start();

  const viewOf = (file: string): string | undefined => sessions.current?.layers?.viewOf(file);
  const placeOf = (file: string): string => viewOf(file) ?? file;
  const follow = (file: string): string => traceLinks(file, placeOf).real;

  const runOnce: Sandbox['run'] = async (command) => {
    const onReady = async (): Promise<void> => {
      const unwanted = command.startsWithout && viewOf(command.startsWithout);
      if (unwanted) removeTree(unwanted);
      await command.onReady?.();
    };
    const TMPDIR = sessions.temporaryFolder;
    const env = TMPDIR === undefined ? command.env : { ...(command.env ?? process.env), TMPDIR };
    const differences = new Differences(signal);
    const { faultsGiven, ...outcome } = await runner.run({ ...command, env, onReady }, differences);
    const found = await differences.result((file) => [folder, ...shared].some((ours) => holds(ours, file)));
    const vanished = differences.writes?.vanishedIn((command.watched ?? []).map(resolveLinks), placeOf) ?? [];
    const reopened = [...found.reopened, ...vanished];
    return { ...outcome, ...found, reopened, faults: [...differences.faults, ...(await faultsGiven(found.changes))] };
  };
  const run: Sandbox['run'] = async (command) => {
    for (let repeats = 0; ; repeats++) {
      const onRepeat = repeats < MOST_REPEATS ? command.onRepeat : undefined;
      const result = await runOnce({ ...command, onRepeat });
      // A run with the network may have had real effects.
      const wasReal = command.network || result.requests.some(({ unchecked }) => unchecked);
      const mayRepeat = !wasReal && !result.timedOut && !result.hitWriteLimit;
      if (!onRepeat || !mayRepeat || !(await runner.mend(result.faults))) return result;
      onRepeat();
    }
  };
  return {
    mode: 'sandbox',
    seeds,
    pathInside: (file) => file,
    pathOutside: (file, how) =>
      placeOf(how ? follow(file) : path.join(follow(path.dirname(file)), path.basename(file))),
    run,
    close: () => runner.close(),
  };
}
