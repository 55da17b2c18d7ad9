import { setImmediate as nextTurn } from 'node:timers/promises';
import { throwIfCancelled, UsageError } from '../../engine/errors';
import { rehearsalPlan, type RehearsalPlan } from '../../engine/rehearse/plan';
import { commandLine } from '../../engine/run/command-line';
import { entryDigest, identityOf } from '../../engine/rehearse/entry';
import { placeholdersAdded } from '../../engine/evidence/placeholders';
import { judgeRehearsal, withoutSandbox, type RehearsalJudgement } from '../../engine/rehearse/judgement';
import { notesOn } from '../../engine/rehearse/notes';
import type { ChangeTexts, Rehearsal, RehearsalRun, RehearsalSettings } from '../../engine/ledger/rehearsal';
import type { Masker } from '../../engine/run/mask/masker';
import { GATE_VERSION } from '../../engine/version';
import type { OtherNames } from '../../engine/run/next-actions';
import type { RunRecord } from '../../engine/run/plan';
import { displayPath, resolveLinks, statIfPresent } from '../../host/files/paths';
import { NoSandboxError, withSandbox, type SandboxRequest } from '../../host/sandbox/sandbox';
import { allowance } from '../run/allowance';
import type { Rerun, TracedRun } from '../run/traced-run';
import { runPlan } from '../run/run-plan';
import { looksGenerated, looksLikePassword } from '../../engine/run/mask/recognise';
import { maskerFor, whyPrivate } from '../run/secrets';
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
  const { spec, cwd, projectFile, stdin, network, connect, signal, onProgress } = request;
  throwIfCancelled(signal);
  if (!statIfPresent(cwd)?.isDirectory()) throw new UsageError(`The folder ${displayPath(cwd)} does not exist.`);
  const realCwd = resolveLinks(cwd);
  const plan = rehearsalPlan(spec, {
    cwd: realCwd,
    input: stdin?.bytes,
    services: { read: spec.read, network, connect },
    isAllowed: await allowance(spec.allow ?? [], cwd),
  });
  let known: Beforehand | undefined;
  const beforehand = (): Beforehand => (known ??= learnBeforehand(plan, request, realCwd));
  const sandboxRequest: SandboxRequest = {
    mode: 'sandbox',
    sentinelConsent: false,
    folders: [realCwd],
    firstRun: plan.runs[0],
    meanwhile: beforehand,
    signal,
  };

  const observer = new Observer({ ...request, cwd: realCwd }, () => beforehand().mask);
  const rerunOf = ({ durationMs }: { readonly durationMs: number }): Rerun => ({
    run: plan.runs[0],
    durationMs,
    sandbox: sandboxRequest,
    mask: beforehand().mask,
  });
  let tracing: Promise<TracedRun | string> | undefined;
  // Where the refusal is sure and no run follows, the traced run goes on while the texts are read.
  const traceEarly = async (record: RunRecord): Promise<void> => {
    if (plan.runs.length > 1 || record.changes.length === 0 || record.hindrances.length > 0) return;
    const { traceEffects } = await import('../run/find-causes');
    await new Promise<void>((onRunning) => {
      tracing = traceEffects({ ...rerunOf(record), onRunning }, record).finally(onRunning);
    });
    await nextTurn();
  };
  const outcome = await withSandbox(sandboxRequest, (sandbox) =>
    runPlan(plan, sandbox, {
      mask: beforehand().mask,
      signal,
      onStart: ({ name }) => onProgress?.({ phase: name }),
      onRepeat: () => undefined,
      onFinish: (record, contents) => traceEarly(record).then(() => observer.finish(record, contents)),
    }),
  ).catch(async (error: unknown) => {
    await tracing;
    if (error instanceof NoSandboxError) return error;
    throw error;
  });

  const { mask, named } = beforehand();
  const plain = settingsOf(request, plan);
  const settings = mask.all(plain);
  const settingsMasked = JSON.stringify(settings) !== JSON.stringify(plain);
  const [safe, armed] = observer.runs;
  const origin = projectFile === undefined ? 'command' : 'entry';
  const judge = (otherNames?: OtherNames): RehearsalJudgement =>
    outcome instanceof NoSandboxError || !safe
      ? withoutSandbox(outcome instanceof NoSandboxError ? outcome.message : 'The safe run did not start.')
      : judgeRehearsal({ safe, armed, settings, origin, show: pathShower(cwd), otherNames });
  let judgement = judge();
  let runs: readonly RehearsalRun[] = observer.runs;
  let traceNotes: readonly string[] = [];
  if (judgement.verdict === 'refused' && safe) {
    onProgress?.({ phase: 'causes' });
    const { findCauses } = await import('../run/find-causes');
    const { notes, otherNames, ...caused } = await findCauses(rerunOf(safe), safe, tracing);
    [runs, traceNotes] = [runs.with(0, { ...safe, ...caused }), notes];
    if (otherNames?.size) judgement = judge(otherNames);
  }
  const causes = runs
    .flatMap(({ changes, calls, requests }) => [...changes, ...calls, ...requests])
    .flatMap(({ cause }) => cause?.path ?? []);
  const causing = [...new Set(causes)].filter((file) => !named.some(({ path }) => path === file));

  const rehearsal: Rehearsal = {
    name: spec.name ?? commandLine(settings.safe, settings.env),
    identity: identityOf(spec),
    cwd,
    ...(projectFile !== undefined && { projectFile }),
    settings,
    settingsMasked,
    ...(settingsMasked && { placeholders: placeholdersAdded(plain, settings) }),
    entrySha256: entryDigest(spec),
    files: [...named, ...causing.flatMap((file) => digestOf(file, 'cause'))],
    ...judgement,
    runs,
    notes: [...notesOn(settings, runs, Object.keys(process.env)), ...traceNotes],
    recordedAt: new Date().toISOString(),
    gateVersion: GATE_VERSION,
  };
  return { rehearsal: mask.all(rehearsal), texts: observer.texts, patch: observer.patch };
}

/** What must be known before the first run: the secrets, and the digests of the files that the commands name. */
interface Beforehand {
  readonly mask: Masker;
  readonly named: Rehearsal['files'];
}

const LONGEST_ANSWERS = 4096;

function learnBeforehand({ runs }: RehearsalPlan, { cwd, stdin }: RehearsalRequest, realCwd: string): Beforehand {
  const mask = maskerFor(realCwd);
  for (const { command, env = {} } of runs) {
    mask.learnVariables(env);
    mask.learnCommand(command);
  }
  // Its answers may hold a password.
  if (stdin)
    for (const answer of new TextDecoder().decode(stdin.bytes.subarray(0, LONGEST_ANSWERS)).split(/\r?\n/))
      if (looksGenerated(answer) || (looksLikePassword(answer) && whyPrivate(stdin.path, cwd))) mask.learn(answer);
  const commands = runs.map(({ command }) => command);
  return { mask, named: [...filesNamedBy(commands, cwd), ...(stdin ? digestOf(stdin.path, 'input') : [])] };
}

function settingsOf(
  { spec, stdin, network = false, connect }: RehearsalRequest,
  plan: RehearsalPlan,
): RehearsalSettings {
  const { safe, armed, env = {}, armedEnv = {}, allow = [], okExit = [], read } = spec;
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
    ...(read && { read }),
    ...(connect && { connect }),
    ...(stdin && { stdin: stdin.path }),
  };
}
