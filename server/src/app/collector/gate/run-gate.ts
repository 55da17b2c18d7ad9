import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../../engine/errors';
import type { DigestPair, GateEvidence, GateRun, SubjectEvidence } from '../../../engine/collector/evidence';
import { NoSandboxError } from '../../../host/sandbox/sandbox';
import { allowance } from '../../run/allowance';
import { judgeGate, type GateJudgement } from '../../../engine/collector/gate-judgement';
import { causeOf, displayPath, errorCode } from '../../../host/files/paths';
import { withTemporaryFolder } from '../../../host/files/temporary';
import { supersededPair } from '../../ledger/read-evidence';
import { artifactsOf, withCausingFiles } from '../artifacts';
import { sitesOf } from '../live-site';
import { probeAsRead } from '../probe-collector';
import { record, type Recorded, type Recording } from '../record';
import type { ProbeProgress, ProbeRequest } from '../request';
import { readCollector } from '../collector';
import { suiteDigest, suiteFiles } from '../../evidence/suite-files';
import { runSuite, type SuiteRequest } from './run-suite';
import { suiteFor } from './suite';
import { suiteActions } from '../../../engine/run/next-actions';

export interface GateRequest extends Omit<ProbeRequest, 'onProgress'> {
  /** Runs in `cwd`. When absent or empty, the project file's suite runs in that file's folder. */
  readonly suite?: readonly string[];
  /** How many green runs in a row are asked for. Default: 1. */
  readonly repeat?: number;
  /** With `false`, the suite's writes are real. Only the user can give this, never a project file. */
  readonly isolate?: boolean;
  /** The suite's traffic to these services is real. */
  readonly connect?: readonly string[];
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
const NO_CONSENT =
  'A project file cannot turn the sandbox off, so `"isolate": false` has no effect. Give `--no-isolate`.';

/**
 * The probe, and only for an admitted collector the suite. `evidence.gate` shows whether that ran. A cancel is thrown,
 * unless the suite had changed a watched path by then: that is a failed gate, and is recorded.
 */
export async function runGate(request: GateRequest): Promise<Recorded> {
  const { cwd, signal, recording, onProgress, repeat = 1, isolate = true, network, connect } = request;
  const collector = await readCollector(request);
  const suite = suiteFor(collector, request.suite ?? [], cwd);
  const { mask, settings } = collector;
  const { watch, read } = settings;
  mask.learnCommand(suite.command);
  const absent = watch.filter((file) => !isPresent(file, cwd));

  const artifacts = await artifactsOf(collector, suite.script);
  const probed = mask.all(await withCausingFiles({ ...(await probeAsRead(collector, request, suite.cwd)), artifacts }));
  const live = probed.livePath;
  if (probed.verdict !== 'admitted' || live === undefined) return record({ ...probed, suiteSkipped: true }, recording);
  onProgress?.({ kind: 'admitted', evidence: probed });

  const tests = (await suiteFiles(suite, signal)).filter((file) => file.path !== collector.file);
  const unlisted = tests.filter((file) => artifacts.every((each) => each.path !== file.path));
  const [script] = artifacts.flatMap(({ role, path: file, digest }) =>
    role === 'suite' && digest ? { path: file, sha256: digest.sha256 } : [],
  );
  const command = mask.words(suite.command);
  const pair = {
    collectorSha256: collector.digest.sha256,
    suiteSha256: suiteDigest({ command, cwd: suite.cwd }, tests, script),
  };
  // A relative live path names another file where the suite runs.
  const reached = new Set(sitesOf(collector, [suite.cwd]).map((site) => site.live));
  const namesakes = reached.size > 1 ? [...reached].filter((file) => file !== live) : [];
  const show = (file: string): string => displayPath(file, cwd);
  return withTemporaryFolder(async (folder) => {
    const suiteRequest: SuiteRequest = {
      ...suite,
      collector: collector.file,
      live,
      watched: [...new Set([...watch, ...namesakes])].filter((file) => file !== live),
      timeoutSeconds: request.suiteTimeoutSeconds ?? request.timeoutSeconds ?? SUITE_TIMEOUT_SECONDS,
      repeat,
      isolate,
      mask,
      services: { read, network, connect },
      isAllowed: await allowance(settings.allow, cwd),
      signal,
      logOf: (number) => path.join(folder, `${number}.log`),
      onStart: (number) => onProgress?.({ kind: 'run-started', number, repeat, isolated: isolate }),
      onFinish: (run) => onProgress?.({ kind: 'run-finished', run, repeat }),
    };
    const {
      runs,
      last,
      notes: traceNotes = [],
      ...effects
    } = await runSuite(suiteRequest).catch((error: unknown) => {
      if (!(error instanceof NoSandboxError)) throw error;
      return { runs: [], last: error, notes: [] };
    });
    const judged = last instanceof NoSandboxError ? withoutSandbox(last) : judgeGate(last, repeat, show);
    const actions = last instanceof NoSandboxError ? [] : suiteActions(last);
    const gate: GateEvidence = {
      ...judged,
      suite: command,
      cwd: suite.cwd,
      ...(unlisted.length > 0 && { files: unlisted }),
      repeat,
      runs,
      ...(judged.outcome === 'passed' && (await pairsOf(pair, collector.file, recording))),
      ...(isolate && { isolated: true, ...effects }),
    };
    const notes = [
      ...probed.notes,
      ...traceNotes,
      ...(isolate && settings.isolate === false ? [NO_CONSENT] : []),
      ...absent.map((file) => `The watched path ${show(file)} does not exist.`),
      ...namesakes.map((file) => `The live path depends on the working folder, so ${show(file)} is watched too.`),
    ];
    const logs = runs.map(({ number }) => ({ file: suiteRequest.logOf(number) }));
    const evidence = await withCausingFiles({
      ...probed,
      gate,
      notes,
      ...(actions.length > 0 && { actions }),
      recordedAt: new Date().toISOString(),
    });
    return record(mask.all(evidence), recording, logs);
  });
}

function withoutSandbox({ message }: NoSandboxError): GateJudgement {
  const detail = `The suite was not run. ${message} See \`gateproof doctor\`, or run it unprotected with \`--no-isolate\`.`;
  return { outcome: 'undecided', reason: 'sandbox-failed', detail };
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
