import { throwIfCancelled } from '../../engine/errors';
import { deriveEvidence } from '../../engine/collector/derive';
import type { LegsRun, NotRun, Observation } from '../../engine/collector/observation';
import type { ProbeMode, SubjectEvidence } from '../../engine/collector/evidence';
import { judgement, judgeSource } from '../../engine/collector/judgement';
import { LineIndex } from '../../engine/text/lines';
import { plural } from '../../engine/text/printable';
import { displayPath, resolveLinks } from '../../host/files/paths';
import { expectedMode, NoSandboxError, withSandbox, type Sandbox } from '../../host/sandbox/sandbox';
import { artifactsOf, withCausingFiles } from './artifacts';
import { interpreterOf } from './interpreter';
import { runLegs, type RanLegs } from './legs';
import { chooseSite } from './live-site';
import type { ProbeRequest } from './request';
import { findSecondRoute } from './second-route';
import { sandboxFor, type ProbeSetup } from './probe-setup';
import { readCollector, type Collector } from './collector';
import { traceHarm } from '../run/trace-harm';
import { allowance } from '../run/allowance';

type Attempt = { readonly mode: ProbeMode } & (NotRun | (LegsRun & RanLegs));

const SENTINEL_NOTE =
  'It ran without a sandbox: a copy of the collector had your rights and your network. That cannot show every ' +
  'route to the live file, or that the collector can write at all.';

/**
 * Can this collector change its live file without the deploy flag? Bad input throws a `UsageError`, which is a
 * `LivePathUnknownError` where naming the live file would help. Nothing is recorded.
 */
export async function probeCollector(request: ProbeRequest): Promise<SubjectEvidence> {
  const collector = await readCollector(request);
  return collector.mask.all(await probeAsRead(collector, request));
}

/** `suiteFolder` is where a gate is about to run the collector. */
export async function probeAsRead(
  collector: Collector,
  request: ProbeRequest,
  suiteFolder?: string,
): Promise<SubjectEvidence> {
  throwIfCancelled(request.signal);
  const { file, digest, settings, settingsSha256, text } = collector;
  const { missingMarkers, destination, parses, language } = collector.inspection;
  const source = {
    missingMarkers,
    parses,
    assigned: destination !== undefined,
    assignmentLine: destination && new LineIndex(text).lineOf(destination.start),
    offersOut: text.includes(settings.outFlag),
    hasShellCrlf: language === 'shell' && text.includes('\r\n'),
  };
  const derive = async (seen: Pick<Observation, 'mode' | 'trial'>): Promise<SubjectEvidence> =>
    deriveEvidence({
      path: file,
      digest,
      settings,
      settingsSha256,
      source,
      ...seen,
      artifacts: await artifactsOf(collector),
      recordedAt: new Date().toISOString(),
      show: (path) => displayPath(path, request.cwd),
    });
  if (judgeSource(source, settings)) return derive({ mode: expectedMode(modeOf(request)) });

  const site = chooseSite(collector, request.cwd, suiteFolder);
  const interpreter = interpreterOf(collector, request);
  const setup = {
    collector,
    ...site,
    usualFolder: suiteFolder ?? collector.projectRoot ?? request.cwd,
    interpreter: interpreter.command,
    mask: collector.mask,
    services: { read: settings.read, network: request.network },
    isAllowed: await allowance(settings.allow, request.cwd),
  };
  const attempt = await tryLegs(setup, request);
  const evidence = await derive({ mode: attempt.mode, trial: { ...attempt, live: site.live, interpreter } });
  return attempt.kind === 'run' ? withCauses(evidence, attempt, setup, request.signal) : evidence;
}

/** The run that was refused is made once more, traced, which only a sandbox allows. */
async function withCauses(
  evidence: SubjectEvidence,
  { runs }: RanLegs,
  setup: ProbeSetup,
  signal: AbortSignal | undefined,
): Promise<SubjectEvidence> {
  const leg = evidence.legs.find(({ name }) => name === evidence.decidingLeg);
  const run = leg && runs.get(leg.name);
  if (!leg || !run || evidence.verdict !== 'refused' || evidence.mode !== 'sandbox') return evidence;
  const sandbox = { ...sandboxFor(setup), mode: 'sandbox', sentinelConsent: false, signal } as const;
  const rerun = {
    run,
    durationMs: leg.durationMs,
    sandbox,
    mask: setup.mask,
  };
  const { calls, requests, notes, ...found } = await traceHarm(rerun, {
    ...leg,
    deltas: [leg.standIn],
    changes: evidence.changes ?? [],
    removalDecides: evidence.reason === 'changed-files',
  });
  const legs = evidence.legs.map((each) => (each === leg ? { ...leg, calls, requests } : each));
  return withCausingFiles({ ...evidence, ...found, legs, notes: [...evidence.notes, ...notes] });
}

async function tryLegs(setup: ProbeSetup, request: ProbeRequest): Promise<Attempt> {
  try {
    const places = { ...sandboxFor(setup), ...modeOf(request), signal: request.signal };
    return await withSandbox(places, (sandbox) => tryLegsIn(sandbox, setup, request));
  } catch (error) {
    if (!(error instanceof NoSandboxError)) throw error;
    const { message, needsConsent } = error;
    const mode = expectedMode(modeOf(request));
    return { kind: 'not-run', judgement: judgement('sandbox-failed', message), needsConsent, mode };
  }
}

async function tryLegsIn(sandbox: Sandbox, setup: ProbeSetup, request: ProbeRequest): Promise<Attempt> {
  const { mode, copies } = sandbox;
  const { collector, live, cwd } = setup;
  const route = copies && findSecondRoute(collector, live, copies);
  if (route !== undefined) {
    const detail = `A path to the real live folder is spelled out in ${route}, so it was not run without a sandbox.`;
    return { kind: 'not-run', judgement: judgement('second-route', detail), mode };
  }
  const ran = await runLegs(sandbox, setup, request);
  const [unseen, leftOut] = [copies?.unseenNames() ?? 0, copies?.leftOut ?? []];
  const assigned = collector.inspection.livePathFrom(cwd);
  const started = ran.runs.get('bare')?.cwd;
  const notes = [
    started !== cwd && `The deciding run started in ${started}, and not in the collector's own folder.`,
    mode === 'sentinel' && SENTINEL_NOTE,
    leftOut.length > 0 && `The copy lacks ${plural(leftOut.length, 'path')} too large to copy, such as ${leftOut[0]}`,
    unseen > 0 && `The live file has ${plural(unseen, 'hard link')} in other folders.`,
    assigned.kind === 'known' &&
      resolveLinks(assigned.path) !== resolveLinks(live) &&
      `The source assigns another path than the live file that was probed: ${assigned.path}`,
  ];
  return { kind: 'run', mode, ...ran, notes: notes.filter((note) => typeof note === 'string') };
}

function modeOf({ mode = 'auto', sentinelConsent = false }: ProbeRequest): Parameters<typeof expectedMode>[0] {
  return { mode, sentinelConsent };
}
