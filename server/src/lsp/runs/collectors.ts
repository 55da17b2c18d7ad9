import path from 'node:path';
import { settingsFor } from '../../app/collector/collector-settings';
import { isCollectorOnDisk, shortPath } from '../../app/evidence/editor';
import { startFailure } from '../../app/evidence/start-failure';
import { editorLedger, projectFolder } from '../../app/evidence/survey';
import type { GateProgress, GateRequest } from '../../app/collector/gate/run-gate';
import type { Recorded } from '../../app/collector/record';
import { LEG_LABELS } from '../../protocol/names';
import type { Running } from '../../protocol/panel';
import type { GateParams, ProbeResult } from '../../protocol/requests';
import type { Keys } from '../evidence/keys';
import type { EvidenceStore } from '../evidence/store';
import type { ServerContext } from '../feature';
import { pathOf } from './params';
import type { Responder, Work } from './responder';

const SENTINEL_TERMS =
  'Without a sandbox a rewritten copy of each collector really runs, with your rights and your network. A temporary ' +
  'HOME keeps it from the live file, but one that spells out an absolute path can still reach that file.';

export function answerCollectorRuns(
  responder: Responder,
  context: ServerContext,
  store: EvidenceStore,
  keys: Keys,
): void {
  const judge = async (params: GateParams, work: Work, run: CollectorRun): Promise<ProbeResult> => {
    const file = pathOf(params.uri);
    const { folders } = context.workspace;
    const cwd = projectFolder(file, folders);
    const { settings } = await settingsFor(file);
    const name = path.basename(file);
    if (params.onlyCollectors && !(await isKnown(file))) {
      const why = `gateproof.json does not list ${name}, and nothing in it marks a collector. A probe would probably refuse it, and record that.`;
      return { outcome: 'needs-confirmation', why };
    }
    if (run === gate && !settings.suite && !params.suite) {
      const why = `The command that runs its tests. It runs in ${shortPath(cwd, [])}. "suite" in gateproof.json spares this question.`;
      return { outcome: 'needs-suite', why };
    }

    store.subjects.remember(file, ({ read = [] }) => ({ read: [...new Set([...read, ...(params.read ?? [])])] }));

    const request: GateRequest = {
      file,
      cwd,
      interpreter: params.pythonInterpreter,
      editorPython: params.editorPython,
      mode: params.mode,
      sentinelConsent: params.sentinelConsent,
      suite: settings.suite ? undefined : params.suite,
      repeat: params.repeat,
      isolate: params.isolate,
      read: store.subjects.sessions.get(file)?.read,
      connect: params.connect,
      recording: { ledger: editorLedger(file, folders), key: params.sign ? await keys.signing() : undefined },
      signal: work.signal,
      onProgress: reporter(file, responder, work),
    };
    return runOrAsk(run, request, params.live);
  };

  const isKnown = async (file: string): Promise<boolean> =>
    (await store.subjects.collector(file))?.evidence !== undefined ||
    isCollectorOnDisk(file, context.workspace.projects);

  /** However it ends, the client hears of the new status first. A cancelled gate may have recorded a change. */
  const attempt = async (params: GateParams, work: Work, run: CollectorRun): Promise<ProbeResult> => {
    const file = pathOf(params.uri);
    const { subjects } = store;
    // A broken project file is shown for as long as it is broken, so that failure is not remembered.
    await settingsFor(file);
    try {
      const result = await judge(params, work, run);
      const unsaved = result.outcome === 'judged' && result.recordingFailure !== undefined ? [result.evidence] : [];
      subjects.remember(file, ({ unrecorded = [] }) => ({
        unrecorded: [...unrecorded, ...unsaved],
        notStarted: UNANSWERED[result.outcome],
        startOffer: undefined,
      }));
      return result;
    } catch (error) {
      subjects.remember(file, () => startFailure(error));
      throw error;
    } finally {
      await subjects.reread([file]);
    }
  };
  responder.answer('gateproof/probe', (params, work) => attempt(params, work, probe));
  responder.answer('gateproof/gate', (params, work) => attempt(params, work, gate));
}

/** What stays to be read if the user dismisses the question. */
const UNANSWERED: Readonly<Partial<Record<ProbeResult['outcome'], string>>> = {
  'needs-live-path': 'Its live path cannot be worked out, and none was given.',
  'needs-consent': 'It would have to run without a sandbox, and that was not agreed to.',
};

function reporter(file: string, responder: Responder, work: Work): (progress: GateProgress) => void {
  let running: Running = { kind: 'collector', key: file, name: path.basename(file), phase: 'probe', legs: [] };
  responder.tell('gateproof/running', running);
  return (progress) => {
    responder.tell('gateproof/running', (running = advance(running, progress)));
    if (progress.kind === 'leg-started') work.report(LEG_LABELS[progress.name].toLowerCase());
    if (progress.kind !== 'run-started') return;
    work.report(
      `suite, run ${progress.number} of ${progress.repeat}, ${progress.isolated ? 'in the sandbox' : 'unprotected'}`,
    );
  };
}

type CollectorRun = (request: GateRequest) => Promise<Recorded>;

async function probe(request: GateRequest): Promise<Recorded> {
  const [{ probeCollector }, { record }] = await Promise.all([
    import('../../app/collector/probe-collector'),
    import('../../app/collector/record'),
  ]);
  const evidence = await probeCollector(request);
  // A question to the user is no verdict, and must not replace the last one.
  return record(evidence, evidence.needsConsent ? undefined : request.recording);
}

async function gate(request: GateRequest): Promise<Recorded> {
  const { runGate } = await import('../../app/collector/gate/run-gate');
  return runGate(request);
}

/** The error that is caught here is thrown before anything has run. */
async function runOrAsk(run: CollectorRun, request: GateRequest, fallbackLive?: string): Promise<ProbeResult> {
  const { LivePathUnknownError } = await import('../../app/collector/request');
  try {
    const { evidence, recordingFailure } = await run(request);
    if (!evidence.needsConsent) return { outcome: 'judged', evidence, recordingFailure };
    return { outcome: 'needs-consent', why: `${evidence.detail} ${SENTINEL_TERMS}` };
  } catch (error) {
    if (!(error instanceof LivePathUnknownError)) throw error;
    if (fallbackLive !== undefined) return runOrAsk(run, { ...request, live: fallbackLive });
    return { outcome: 'needs-live-path', why: `The live path cannot be worked out: ${error.why}.` };
  }
}

function advance(running: Running, progress: GateProgress): Running {
  switch (progress.kind) {
    case 'leg-started':
      // A leg starts only after the source check has passed.
      return { ...running, sourceCheck: { outcome: 'passed', missingMarkers: [] }, currentLeg: progress.name };
    case 'leg-finished': {
      const { name, outcome } = progress.leg;
      return { ...running, legs: [...running.legs, { name, outcome }], currentLeg: undefined };
    }
    case 'admitted':
      return { ...running, phase: 'suite' };
    case 'run-started':
      return { ...running, repeat: progress.repeat, runs: running.runs ?? [] };
    case 'run-finished':
      return { ...running, runs: [...(running.runs ?? []), { outcome: progress.run.outcome }] };
  }
}
