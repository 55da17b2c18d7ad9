import { throwIfCancelled, UsageError } from '../../engine/errors';
import { folderByFolder } from '../../engine/run/folding';
import type { PlannedRun, RunRecord } from '../../engine/run/plan';
import { rehearsalPlan, type RehearsalPlan } from '../../engine/rehearse/plan';
import type { Redactor } from '../../engine/run/redact';
import { commandLine } from '../../engine/run/command-line';
import { entryDigest, identityOf } from '../../engine/rehearse/entry';
import { judgeRehearsal, withoutSandbox } from '../../engine/rehearse/judgement';
import { notesOn } from '../../engine/rehearse/notes';
import { maskWords } from '../../engine/run/secrets';
import type { ChangeTexts, Rehearsal, RehearsalRun, RehearsalSettings } from '../../engine/ledger/rehearsal';
import { GATE_VERSION } from '../../engine/version';
import { displayPath, resolveLinks, statIfPresent } from '../../host/files/paths';
import { projectPath } from '../../host/files/project';
import { NoSandboxError, withSandbox, type SandboxRequest } from '../../host/sandbox/sandbox';
import { runPlan } from '../run/run-plan';
import { digestOf, filesNamedBy } from './named-files';
import { Observer } from './observer';
import type { RehearsalRequest } from './request';
import { pathShower } from '../show-path';

export interface Rehearsed {
  readonly rehearsal: Rehearsal;
  /** What the changes' `text` points into. */
  readonly texts: readonly ChangeTexts[];
  /** With `wantsPatch`, where a run changed something. */
  readonly patch?: Observer['patch'];
}

/** What would this command really change? Nothing real changes, and nothing is recorded. */
export async function rehearse(request: RehearsalRequest): Promise<Rehearsed> {
  const { spec, cwd, projectFile, stdin, network, signal, onProgress } = request;
  throwIfCancelled(signal);
  if (!statIfPresent(cwd)?.isDirectory()) throw new UsageError(`The folder ${displayPath(cwd)} does not exist.`);
  const realCwd = resolveLinks(cwd);
  const plan = rehearsalPlan(spec, { cwd: realCwd, input: stdin?.bytes, network, isAllowed: await allowance(request) });
  const commands = plan.runs.map(({ command }) => command);
  const named = [...filesNamedBy(commands, cwd), ...(stdin ? digestOf(stdin.path, 'input') : [])];
  const sandboxRequest: SandboxRequest = {
    mode: 'sandbox',
    sentinelConsent: false,
    wholeMachine: true,
    folders: [realCwd],
    visible: commands.flat(),
    signal,
  };

  const observer = new Observer({ ...request, cwd: realCwd });
  const outcome = await withSandbox(sandboxRequest, (sandbox) =>
    runPlan(plan, sandbox, {
      signal,
      onStart: ({ name }) => onProgress?.({ phase: name }),
      onOutput: (_run, chunk) => observer.hear(chunk),
      onRepeat: () => observer.forgetOutput(),
      onFinish: (record, contents) => observer.finish(record, contents),
    }),
  ).catch((error: unknown) => {
    if (error instanceof NoSandboxError) return error;
    throw error;
  });

  const plain = settingsOf(request, plan);
  const settings = masked(plain, observer.redactSecrets);
  const [safe, armed] = observer.runs;
  const origin = projectFile === undefined ? 'command' : 'entry';
  const judgement =
    outcome instanceof NoSandboxError || !safe
      ? withoutSandbox(outcome instanceof NoSandboxError ? outcome.message : 'The safe run did not start.')
      : judgeRehearsal({ safe, armed, settings, origin, show: pathShower(cwd) });
  const record = outcome instanceof NoSandboxError ? undefined : outcome[0];
  let runs: readonly RehearsalRun[] = observer.runs;
  if (judgement.verdict === 'refused' && safe && record) {
    onProgress?.({ phase: 'causes' });
    runs = runs.with(0, await withCauses(safe, plan.runs[0], record.calls, sandboxRequest));
  }
  const causes = runs.flatMap(({ changes, calls }) => [...changes, ...calls]).flatMap(({ cause }) => cause?.path ?? []);
  const causing = [...new Set(causes)].filter((file) => !named.some(({ path }) => path === file));

  const rehearsal: Rehearsal = {
    name: spec.name ?? commandLine(settings.safe, settings.env),
    identity: identityOf(spec),
    cwd,
    ...(projectFile !== undefined && { projectFile }),
    settings,
    settingsMasked: JSON.stringify(settings) !== JSON.stringify(plain),
    entrySha256: entryDigest(spec),
    files: [...named, ...causing.flatMap((file) => digestOf(file, 'cause'))],
    ...judgement,
    runs,
    notes: notesOn(settings, runs, {
      inherited: Object.keys(process.env),
      seesHiddenFaults: record?.seesHiddenFaults ?? true,
    }),
    recordedAt: new Date().toISOString(),
    gateVersion: GATE_VERSION,
  };
  return { rehearsal, texts: observer.texts, patch: observer.patch };
}

/** The sandbox names real paths, so a glob that leads through a link is also tried with that link resolved. */
async function allowance({
  spec: { allow = [] },
  cwd,
}: RehearsalRequest): Promise<((file: string) => boolean) | undefined> {
  if (allow.length === 0) return undefined;
  const { globMatcher } = await import('../../host/files/globs');
  const root = resolveLinks(cwd);
  const globs = allow.map((glob) => projectPath(root, glob)).flatMap((glob) => [glob, resolveLinks(glob)]);
  const matches = globMatcher(root, (glob) => glob);
  return (file) => matches(globs, file);
}

function settingsOf({ spec, stdin, network = false }: RehearsalRequest, plan: RehearsalPlan): RehearsalSettings {
  const { safe, armed, env = {}, armedEnv = {}, allow = [], okExit = [] } = spec;
  const { timeoutSeconds } = plan.runs[0];
  return {
    safe,
    ...(armed && { armed }),
    env,
    armedEnv,
    allow,
    okExit,
    timeoutSeconds,
    network,
    ...(stdin && { stdin: stdin.path }),
  };
}

function masked(settings: RehearsalSettings, redact: Redactor): RehearsalSettings {
  const words = (command: readonly string[]): string[] => maskWords(command.map(redact));
  const variables = (env: RehearsalSettings['env']): RehearsalSettings['env'] =>
    Object.fromEntries(Object.entries(env).map(([name, value]) => [name, words([value]).join('')]));
  const { safe, armed, env, armedEnv } = settings;
  return {
    ...settings,
    safe: words(safe),
    ...(armed && { armed: words(armed) }),
    env: variables(env),
    armedEnv: variables(armedEnv),
  };
}

/** `calls` are as the runner recorded them, which is how the traced run's are told apart. */
async function withCauses(
  safe: RehearsalRun,
  run: PlannedRun,
  calls: RunRecord['calls'],
  sandbox: SandboxRequest,
): Promise<RehearsalRun> {
  const { findCauses } = await import('../run/find-causes');
  let caused = calls;
  const changes = await folderByFolder(safe.changes, async (inTurn) => {
    const found = await findCauses({ run, durationMs: safe.durationMs, changes: inTurn, calls, sandbox });
    caused = found.calls;
    return found.changes;
  });
  return { ...safe, changes, calls: caused.map((call) => ({ ...call, command: maskWords(call.command) })) };
}
