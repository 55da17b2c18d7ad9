import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { HeldWrite } from '../../engine/run/causes/acts';
import { Trace, type RealPath } from '../../engine/run/causes/trace';
import type { Masker } from '../../engine/run/mask/masker';
import { onlyReading, type PlannedRun, type RunRecord } from '../../engine/run/plan';
import { ancestors, resolveLinks, statIfPresent } from '../../host/files/paths';
import { isTopOfProject } from '../../host/files/project-top';
import { withTemporaryFolder } from '../../host/files/temporary';
import { withSandbox, type SandboxRequest } from '../../host/sandbox/sandbox';
import { LONGEST_RESOLVED } from '../../host/sandbox/strace';
import { EventReader, tracedCalls } from '../../host/trace/read-events';
import { isByName, prepareTracers, type TracingRequest } from '../../host/trace/tracing';
import { runPlan } from './run-plan';

export interface Rerun {
  /** The run that was refused, and how long it took. */
  readonly run: PlannedRun;
  readonly durationMs: number;
  /** As for that run. */
  readonly sandbox: SandboxRequest;
  readonly mask: Masker;
  /** Called just before the command starts. */
  readonly onRunning?: () => void;
}

export interface TracedRun {
  readonly trace: Trace;
  readonly held: readonly HeldWrite[];
  readonly record: RunRecord;
}

const SLOWDOWN = 10;
const LEAST_SECONDS = 20;
const SYSTEM_FOLDER = /^\/(s?bin|lib|usr(?!\/(local|src)\b))?(\/|$)/;

/** Makes a run once more, with the tracers loaded and its writes watched. It sends nothing but reads. */
export function runTraced(
  { run, durationMs, sandbox: original, mask, onRunning }: Rerun,
  wanted: Pick<TracingRequest, 'changes' | 'followsSends'> & { readonly hasRequests: boolean },
): Promise<TracedRun> {
  return withTemporaryFolder(async (folder) => {
    const env = { ...process.env, ...run.env };
    const tracers = prepareTracers({ ...wanted, folder, ownFolders: ownFolders(run), env });
    const traced: PlannedRun = {
      ...run,
      env: { ...run.env, ...tracers.env },
      services: onlyReading(run.services),
      timeoutSeconds: Math.min(run.timeoutSeconds, LEAST_SECONDS + (SLOWDOWN * durationMs) / 1000),
    };
    const realPath = realPaths();
    let [trace, held] = [new Trace(run.cwd, realPath), [] as HeldWrite[]];
    const listener = (): EventReader => {
      onRunning?.();
      return new EventReader(folder, (event) => trace.add(event));
    };
    const request: SandboxRequest = {
      ...original,
      mode: 'sandbox',
      firstRun: traced,
      shared: [...(original.shared ?? []), folder],
      // The trace tells what it changed, which spares a second comparing.
      unlisted: ['/'],
      replacements: tracers.replacements,
      writeTrace: { calls: tracedCalls(wanted.hasRequests || !wanted.changes.every(isByName)), listener },
    };
    const [record] = await withSandbox(request, (sandbox) => {
      return runPlan({ runs: [traced] }, sandbox, {
        mask,
        signal: original.signal,
        onRepeat: () => ([trace, held] = [new Trace(run.cwd, realPath), []]),
        onHeld: async (write, sender) => {
          // The clock counts whole milliseconds, so the answer waits until nothing that follows it can seem earlier.
          const atMs = Date.now() + 1;
          held.push({ ...mask.all(write), ...sender, atMs });
          tracers.ask();
          while (Date.now() <= atMs) await setTimeout(1);
        },
      });
    });
    if (!record) throw new Error('A plan makes its first run.');
    trace.finish();
    if (trace.starts.length === 0) throw new Error('It needs strace, which is missing or may not trace here.');
    return { trace, held, record };
  });
}

/** The project round the working folder, and the folders of the scripts that the command names. */
function ownFolders({ cwd, command }: PlannedRun): string[] {
  const scripts = command.map((word) => path.resolve(cwd, word)).filter((file) => statIfPresent(file)?.isFile());
  const folders = [cwd, ...scripts.map((file) => path.dirname(file))].filter((folder) => !SYSTEM_FOLDER.test(folder));
  return folders.map((folder) => [...ancestors(folder)].find(isTopOfProject) ?? folder);
}

function realPaths(): RealPath {
  const folders = new Map<string, string>();
  return (file, follows) => {
    if (file.length > LONGEST_RESOLVED) return file;
    if (follows) return resolveLinks(file);
    const folder = path.dirname(file);
    const real = folders.get(folder) ?? resolveLinks(folder);
    folders.set(folder, real);
    return path.join(real, path.basename(file));
  };
}
