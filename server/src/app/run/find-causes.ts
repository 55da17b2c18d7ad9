import path from 'node:path';
import { throwIfCancelled } from '../../engine/errors';
import { aspectOf, decidingTraceEvent, type TraceEvent } from '../../engine/run/causes';
import type { Call, Cause, Change } from '../../engine/run/effects';
import { onlyReading, type PlannedRun, type RunRecord } from '../../engine/run/plan';
import { ScriptLines } from '../../engine/run/shell-cause';
import { isTopOfProject } from '../../host/files/project-top';
import { ancestors, statIfPresent } from '../../host/files/paths';
import { readSourceFile } from '../../host/files/source-file';
import { withTemporaryFolder } from '../../host/files/temporary';
import { withSandbox, type Sandbox, type SandboxRequest } from '../../host/sandbox/sandbox';
import { prepareTracing } from '../../host/trace/tracing';
import { kindOf } from '../../engine/check/kind';
import { runPlan } from './run-plan';
import type { Masker } from '../../engine/run/mask/masker';

export interface CausesRequest<Changed extends Traceable> {
  /** The run that was refused, how long it took, and what it did. */
  readonly run: PlannedRun;
  readonly durationMs: number;
  readonly changes: readonly Changed[];
  readonly calls?: readonly Call[];
  /** As for that run. `prepare` is for what was added to the sandbox once it was open. */
  readonly sandbox: SandboxRequest;
  readonly mask: Masker;
  readonly prepare?: (sandbox: Sandbox) => void;
}

type Traceable = Pick<Change, 'path' | 'kind' | 'cause'>;

/** Each step of the traced run looks at every watched path. */
const MOST_WATCHED = 200;
const SLOWDOWN = 10;
const LEAST_SECONDS = 20;
const SYSTEM_FOLDER = /^\/(s?bin|lib|usr(?!\/(local|src)\b))?(\/|$)/;

/**
 * Runs the command once more, traced and with no network, and gives the changes and calls back with the line that
 * made each. Where that line is in doubt, or the traced run fails, they come back as they were.
 */
export async function findCauses<Changed extends Traceable>(
  request: CausesRequest<Changed>,
): Promise<{ changes: Changed[]; calls: Call[] }> {
  const { changes, calls = [] } = request;
  const watched = changes.filter((change) => !change.path.includes('\n')).slice(0, MOST_WATCHED);
  const traced = await trace(request, watched).catch(() => undefined);
  throwIfCancelled(request.sandbox.signal);

  const scripts = new Map<string, ScriptLines | undefined>();
  const causes = new Map(
    watched.map((change, index) => {
      const event = decidingTraceEvent(traced?.events.filter((each) => each.index === index) ?? []);
      return [change, event && causeOf(event, scripts)];
    }),
  );
  const unmatched = [...(traced?.calls ?? [])];
  const causeOfCall = ({ command }: Call): Cause | undefined => {
    const index = unmatched.findIndex((call) => call.command.join('\0') === command.join('\0'));
    const cause = index < 0 ? undefined : unmatched.splice(index, 1)[0]?.cause;
    return cause && causeOf({ cause }, scripts);
  };
  return {
    changes: changes.map((change) => withCause(change, causes.get(change))),
    calls: calls.map((call) => withCause(call, causeOfCall(call))),
  };
}

function trace(
  { run, durationMs, sandbox: original, prepare, mask }: CausesRequest<Traceable>,
  watched: readonly Traceable[],
): Promise<Pick<RunRecord, 'calls'> & { events: TraceEvent[] }> {
  return withTemporaryFolder(async (folder) => {
    const tracing = prepareTracing({
      folder,
      watched: watched.map((change) => ({ path: change.path, aspect: aspectOf(change) })),
      ownFolders: ownFolders(run),
      env: { ...process.env, ...run.env },
    });
    const traced: PlannedRun = {
      ...run,
      command: [...tracing.launcher, ...run.command],
      env: { ...run.env, ...tracing.env },
      services: onlyReading(run.services),
      timeoutSeconds: Math.min(run.timeoutSeconds, LEAST_SECONDS + (SLOWDOWN * durationMs) / 1000),
    };
    const request: SandboxRequest = {
      ...original,
      mode: 'sandbox',
      shared: [...(original.shared ?? []), folder],
      replacements: tracing.replacements,
    };
    const [record] = await withSandbox(request, (sandbox) => {
      prepare?.(sandbox);
      return runPlan({ runs: [traced] }, sandbox, { mask, signal: original.signal });
    });
    return { events: tracing.events(), calls: record?.calls ?? [] };
  });
}

/** The project round the working folder, and the folders of the scripts that the command names. */
function ownFolders({ cwd, command }: PlannedRun): string[] {
  const scripts = command.map((word) => path.resolve(cwd, word)).filter((file) => statIfPresent(file)?.isFile());
  const folders = [cwd, ...scripts.map((file) => path.dirname(file))].filter((folder) => !SYSTEM_FOLDER.test(folder));
  return folders.map((folder) => [...ancestors(folder)].find(isTopOfProject) ?? folder);
}

function causeOf(
  { cause, enters }: Pick<TraceEvent, 'cause' | 'enters'>,
  scripts: Map<string, ScriptLines | undefined>,
): Cause {
  const linesOf = (file: string): ScriptLines | undefined => {
    if (!scripts.has(file)) scripts.set(file, readScript(file));
    return scripts.get(file);
  };
  const from = enters?.path === cause.path ? cause.line : undefined;
  const redirect = enters && linesOf(enters.path)?.redirectEntered(from, enters.line);
  if (enters && redirect) return { ...cause, path: enters.path, line: redirect };
  return { ...cause, line: linesOf(cause.path)?.startOfCommand(cause.line) ?? cause.line };
}

function readScript(file: string): ScriptLines | undefined {
  const source = readSourceFile(file, true);
  return source.kind === 'text' && kindOf(file, source.text)?.language === 'shell'
    ? new ScriptLines(source.text)
    : undefined;
}

function withCause<Caused>(caused: Caused, cause: Cause | undefined): Caused {
  return cause && statIfPresent(cause.path) ? { ...caused, cause } : caused;
}
