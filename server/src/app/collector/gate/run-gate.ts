import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../../engine/errors';
import type { DigestPair, GateEvidence, GateRun, SubjectEvidence } from '../../../engine/collector/evidence';
import { secretRedactor } from '../../../engine/run/redact';
import { sha256 } from '../../../engine/text/digest';
import { judgeGate } from '../../../engine/collector/gate-judgement';
import { causeOf, displayPath, errorCode } from '../../../host/files/paths';
import { withTemporaryFolder } from '../../../host/files/temporary';
import { supersededPair } from '../../ledger/read-evidence';
import { artifactsOf, withCausingFiles } from '../artifacts';
import { sitesOf } from '../live-site';
import { probeAsRead } from '../probe-collector';
import { record, type Recorded, type Recording } from '../record';
import type { ProbeProgress, ProbeRequest } from '../request';
import { readCollector } from '../collector';
import { suiteFiles } from '../../evidence/suite-files';
import { runSuite, type SuiteRequest } from './run-suite';
import { suiteFor } from './suite';

export interface GateRequest extends Omit<ProbeRequest, 'onProgress'> {
  /** Runs in `cwd`. When absent or empty, the project file's suite runs in that file's folder. */
  readonly suite?: readonly string[];
  /** How many green runs in a row are asked for. Default: 1. */
  readonly repeat?: number;
  /** Runs the suite in the sandbox. Default: the project file's word, and otherwise false. */
  readonly isolate?: boolean;
  /** For each run of the suite. Default: `timeoutSeconds` where that is given, and otherwise an hour. */
  readonly suiteTimeoutSeconds?: number;
  /** The gate records its own evidence, because the logs last only as long as the call. */
  readonly recording?: Recording;
  readonly onProgress?: (progress: GateProgress) => void;
}

export type GateProgress =
  | ProbeProgress
  | { readonly kind: 'admitted'; readonly evidence: SubjectEvidence }
  | { readonly kind: 'run-started'; readonly number: number; readonly repeat: number; readonly isolated: boolean }
  | { readonly kind: 'run-finished'; readonly run: GateRun; readonly repeat: number };

const SUITE_TIMEOUT_SECONDS = 3600;

/**
 * The probe, and only for an admitted collector the suite. `evidence.gate` shows whether that ran. A cancel is thrown,
 * unless the suite had changed a watched path by then: that is a failed gate, and is recorded.
 */
export async function runGate(request: GateRequest): Promise<Recorded> {
  const { cwd, signal, recording, onProgress, repeat = 1 } = request;
  const collector = await readCollector(request);
  const suite = suiteFor(collector, request.suite ?? [], cwd);
  const { watch } = collector.settings;
  const absent = watch.filter((file) => !isPresent(file, cwd));

  const artifacts = await artifactsOf(collector, suite.script);
  const probed = await withCausingFiles({ ...(await probeAsRead(collector, request, suite.cwd)), artifacts });
  const live = probed.livePath;
  if (probed.verdict !== 'admitted' || live === undefined) return record(probed, recording);
  onProgress?.({ kind: 'admitted', evidence: probed });

  const unlisted = (await suiteFiles(suite, signal)).filter((file) =>
    artifacts.every((each) => each.path !== file.path),
  );
  const command = suite.command.map(secretRedactor(process.env));
  const pair = {
    collectorSha256: collector.digest.sha256,
    suiteSha256: artifacts.find(({ role }) => role === 'suite')?.digest?.sha256 ?? sha256(JSON.stringify(command)),
  };
  // A relative live path names another file where the suite runs.
  const reached = new Set(sitesOf(collector, [suite.cwd]).map((site) => site.live));
  const namesakes = reached.size > 1 ? [...reached].filter((file) => file !== live) : [];
  const show = (file: string): string => displayPath(file, cwd);
  const isolate = request.isolate ?? collector.settings.isolate ?? false;
  return withTemporaryFolder(async (folder) => {
    const suiteRequest: SuiteRequest = {
      ...suite,
      collector: collector.file,
      live,
      watched: [...new Set([...watch, ...namesakes])].filter((file) => file !== live),
      timeoutSeconds: request.suiteTimeoutSeconds ?? request.timeoutSeconds ?? SUITE_TIMEOUT_SECONDS,
      repeat,
      isolate,
      signal,
      logOf: (number) => path.join(folder, `${number}.log`),
      onStart: (number) => onProgress?.({ kind: 'run-started', number, repeat, isolated: isolate }),
      onFinish: (run) => onProgress?.({ kind: 'run-finished', run, repeat }),
    };
    const { runs, last, ...effects } = await runSuite(suiteRequest);
    const judged = judgeGate(last, repeat, show);
    const gate: GateEvidence = {
      ...judged,
      suite: command,
      ...(unlisted.length > 0 && { files: unlisted }),
      repeat,
      runs,
      ...(judged.outcome === 'passed' && (await pairsOf(pair, collector.file, recording))),
      ...(isolate && { isolated: true, ...effects }),
    };
    const notes = [
      ...probed.notes,
      ...absent.map((file) => `The watched path ${show(file)} does not exist.`),
      ...namesakes.map((file) => `The live path depends on the working folder, so ${show(file)} is watched too.`),
    ];
    const logs = runs.map(({ number }) => ({ file: suiteRequest.logOf(number) }));
    const evidence = await withCausingFiles({ ...probed, gate, notes, recordedAt: new Date().toISOString() });
    return record(evidence, recording, logs);
  });
}

/** An absent path is watched for its creation. One that cannot be read would always look unchanged. */
function isPresent(file: string, cwd: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw new UsageError(`Cannot read the watched path ${displayPath(file, cwd)}: ${causeOf(error)}.`);
  }
}

async function pairsOf(
  pair: DigestPair,
  collector: string,
  recording: Recording | undefined,
): Promise<Pick<GateEvidence, 'pair' | 'supersedes'>> {
  // A ledger that cannot be read has no earlier pair to name, and must not cost the verdict.
  const supersedes = recording && (await supersededPair(recording.ledger, collector, pair).catch(() => undefined));
  return { pair, ...(supersedes && { supersedes }) };
}
