import path from 'node:path';
import type { Selection } from '../../engine/fix/hunks/select-tests';
import type { Obstacle } from '../../engine/fix/judgement';
import { closedPortObstacle, obstacleOf } from '../../engine/fix/obstacle';
import type { ObservedRun } from '../../engine/ledger/receipt/fix-statement';
import type { StoredFile } from '../../engine/ledger/receipt/statement';
import type { Masker } from '../../engine/run/mask/masker';
import type { PlannedRun, RunRecord } from '../../engine/run/plan';
import type { SavedState } from '../../host/checkout/saved-state';
import { sha256OfFile } from '../../host/files/file-digest';
import type { Sandbox } from '../../host/sandbox/sandbox';
import { RunLog } from '../run/run-log';
import { runPlan } from '../run/run-plan';
import { keepReports } from './junit-reports';
import { narrowed, type Launch } from './launch';
import { readRun } from './read-run';
import { DEFAULT_TIMEOUT_SECONDS, type VerifyFixRequest } from './request';

export interface TestRun extends ObservedRun {
  readonly record: RunRecord;
  /** Its log, report and fingerprint, in the temporary folder. */
  readonly outputs: readonly { readonly file: string; readonly type: StoredFile['type'] }[];
  readonly obstacle?: Omit<Obstacle, 'stage'>;
}

export interface Runner {
  readonly request: VerifyFixRequest;
  readonly place: Sandbox | 'real-machine';
  /** Where each run's files are kept, under its name. */
  readonly folder: string;
  readonly mask: Masker;
}

export interface RunChoices {
  readonly name: string;
  /** Only these tests run, where the runner has a filter. */
  readonly selection?: Selection;
  /** It is not its side's first run. */
  readonly isRepeat?: boolean;
  /** In place of the request's. */
  readonly timeoutSeconds?: number;
}

const SHELL = process.platform === 'win32' ? ['cmd.exe', '/d', '/s', '/c'] : ['/bin/sh', '-c'];
const QUERY_TIMEOUT_SECONDS = 60;
/** A server that the tests leave running is ended after this long. */
const GRACE_SECONDS = 0.5;

export async function runTests(
  runner: Runner,
  launch: Launch,
  { name, selection, timeoutSeconds, isRepeat }: RunChoices,
  state: SavedState,
): Promise<TestRun> {
  const { request, folder, mask } = runner;
  const narrow = selection && narrowed(launch, selection);
  const run = { ...planned(request, name, narrow ?? launch), services: request.services, isRepeat };
  const { record, log, files } = await runLogged(
    runner,
    { ...run, timeoutSeconds: timeoutSeconds ?? run.timeoutSeconds },
    state.restore,
  );
  // A report that is committed, or that the setup left, must not pass for this run's.
  const report =
    request.junit === undefined
      ? undefined
      : await keepReports(request.junit, launch.cwd, state.writtenFiles(), path.join(folder, `${name}.xml`), mask);
  return {
    name,
    record,
    files: { ...files, selected: narrow && selection?.ids, report_sha256: report && (await sha256OfFile(report.file)) },
    classification: await readRun({ exitCode: record.exitCode, log, report }, request.signal),
    outputs: [{ ...log, type: 'log' }, ...(report ? [{ ...report, type: 'xml' as const }] : [])],
    obstacle: obstacleOf(record),
  };
}

/** Nothing when the setup succeeds. Otherwise it stands in for the run, and whatever it printed is no test result. */
export async function runSetup(
  runner: Runner,
  launch: Launch,
  name: string,
  setup: string,
): Promise<TestRun | undefined> {
  const { request } = runner;
  const run = { ...planned(request, name, launch), command: [...SHELL, setup], isSetup: true };
  const { record, log, files } = await runLogged(runner, run);
  if (record.exitCode === 0) return undefined;
  const hindered = obstacleOf(record);
  const read = await readRun({ exitCode: record.exitCode, log }, request.signal);
  const ending = `The setup command exited with ${record.exitCode} for the ${name} run.`;
  return {
    name,
    record,
    files,
    classification: { ...read, passed: null, reason: read.reason === 'timeout' ? 'timeout' : 'setup-error', tests: [] },
    outputs: [{ ...log, type: 'log' }],
    obstacle: { reason: 'setup-failed', detail: hindered ? `${ending} ${hindered.detail}` : ending },
  };
}

/** A program's standard output, or nothing when it is absent or fails. Even `python -c` loads the checkout's code. */
export async function askProgram({ request, place, mask }: Runner, launch: Launch): Promise<string> {
  let chunks: Buffer[] = [];
  const run = { ...planned(request, 'query', launch), timeoutSeconds: QUERY_TIMEOUT_SECONDS };
  const [record] = await runPlan({ runs: [run] }, place, {
    mask,
    signal: request.signal,
    onOutput: (_run, chunk, stream) => stream === 'stdout' && chunks.push(chunk),
    onRepeat: () => (chunks = []),
  });
  return record?.exitCode === 0 ? Buffer.concat(chunks).toString() : '';
}

/** What a run's tests met where they connected and nothing listened. Only a sandbox sees it. */
export async function closedPortIn(
  { request, place, mask }: Runner,
  launch: Launch,
  beforeRepeat: () => void,
): Promise<TestRun['obstacle']> {
  // As a suite, it would be free to try closed ports.
  const run = { ...planned(request, 'failing-alone', launch), services: request.services, needsItsSockets: true };
  const [record] = await runPlan({ runs: [run] }, place, { mask, signal: request.signal, onRepeat: beforeRepeat });
  return record && closedPortObstacle(record);
}

function planned(request: VerifyFixRequest, name: string, { command, cwd, env }: Launch): PlannedRun {
  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = request;
  return { name, command, cwd, env, timeoutSeconds, graceSeconds: GRACE_SECONDS, rule: { must: 'not-change' } };
}

async function runLogged(
  { request, place, folder, mask }: Runner,
  run: PlannedRun,
  beforeRepeat?: () => void,
): Promise<{ record: RunRecord; log: { file: string }; files: ObservedRun['files'] }> {
  const file = path.join(folder, `${run.name}.log`);
  let log = new RunLog(file, mask);
  const [record] = await runPlan({ runs: [{ ...run, isSuite: true }] }, place, {
    mask,
    signal: request.signal,
    onOutput: (_run, chunk) => log.write(chunk),
    onRepeat: () => {
      log = new RunLog(file, mask);
      beforeRepeat?.();
    },
  });
  if (!record) throw new Error('A plan of one run gives one record.');
  const { logSha256 } = await log.finish(record.exitCode);
  return { record, log: { file }, files: { exit_code: record.exitCode, log_sha256: logSha256 } };
}
