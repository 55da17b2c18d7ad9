import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { ObservedRun, RunFiles } from '../../engine/receipt/fix-statement';
import type { StoredFile } from '../../engine/receipt/statement';
import { sha256 } from '../../engine/text/digest';
import { isPython } from '../../engine/verdict/fix/ask-for-names';
import { fingerprintText, type Fingerprint } from '../../engine/verdict/fix/environment';
import type { Obstacle } from '../../engine/verdict/fix/judgement';
import { listed } from '../../engine/verdict/fix/test-ids';
import { checkOut, takeFiles } from '../../host/checkout/checkout';
import { lendDependencies } from '../../host/checkout/dependencies';
import { readEnvironment } from '../../host/checkout/fingerprint';
import { installPythonGuard, readGuardFindings } from '../../host/checkout/python-guard';
import type { ChangedFile } from '../../host/checkout/repository';
import { statIfPresent } from '../../host/files';
import { sha256OfFile } from '../../host/ledger/stored-files';
import { runProcess } from '../../host/process';
import { removeTree } from '../../host/temporary';
import { RunLog } from '../gate/run-log';
import { launchIn, type Launch } from './launch';
import type { Plan } from './plan';
import { readRun } from './read-run';
import { DEFAULT_TIMEOUT_SECONDS } from './request';

export interface BenchRun extends ObservedRun {
  /** Its log, report and fingerprint, in the temporary folder. */
  readonly outputs: readonly { readonly file: string; readonly type: StoredFile['type'] }[];
  readonly outputTail: string;
  readonly obstacle?: Omit<Obstacle, 'stage'>;
}

/** One revision, checked out and prepared. */
export interface Bench {
  /** Absent when the setup failed. */
  readonly fingerprint?: Fingerprint;
  readonly run: (name: string) => Promise<BenchRun>;
}

export interface BenchRequest {
  readonly plan: Plan;
  /** A temporary folder. Each bench takes the place of the one before it. */
  readonly folder: string;
  readonly name: string;
  readonly commit: string;
  /** The test files to take from the patched revision. */
  readonly tests: readonly ChangedFile[];
}

const SHELL = process.platform === 'win32' ? ['cmd.exe', '/d', '/s', '/c'] : ['/bin/sh', '-c'];
// One pipe keeps the order of the two streams, and never splits a line of one with the other.
const MERGE_STREAMS = process.platform === 'win32' ? [] : ['/bin/sh', '-c', 'exec "$@" 2>&1', 'sh'];
// These install before they run anything.
const INSTALLERS = /^(uv|poetry|pdm|pipenv|hatch|rye|pip3?|ci|install)$/;

export async function setUpBench(bench: BenchRequest): Promise<Bench> {
  const { plan, folder, name } = bench;
  const { request, repository, languages } = plan;
  const checkout = await prepareCheckout(bench);
  if (request.setup !== undefined) {
    request.onProgress?.(`Setting up ${name}`);
    const setup = await runLogged(bench, `${name}-setup`, {
      ...launchIn(plan, checkout),
      command: [...SHELL, request.setup],
    });
    if (setup.files.exit_code !== 0) return { run: (run) => failedSetup(run, setup) };
  }
  const launch = launchIn(plan, checkout);
  const place = { workTree: repository.root, checkout };
  const { fingerprint, pythonSeesWorkTree } = await readEnvironment({
    ...launch,
    ...place,
    languages,
    signal: request.signal,
  });
  const environmentFile = path.join(folder, `${name}.json`);
  await writeFile(environmentFile, fingerprintText(fingerprint));
  const guard = path.join(folder, 'python-guard');
  const pythonPath = [guard, launch.env['PYTHONPATH']].filter(Boolean).join(path.delimiter);
  const env = languages.has('python') ? { ...launch.env, PYTHONPATH: pythonPath } : launch.env;

  const run = async (runName: string): Promise<BenchRun> => {
    request.onProgress?.(`Running the tests: ${runName}`);
    await installPythonGuard({ folder: guard, ...place, changed: plan.codeChanges.map((file) => file.path) });
    const made = await runTests(bench, runName, { ...launch, env });
    const ranPython = ['pytest', 'unittest'].includes(made.classification.runner) || request.command.some(isPython);
    return {
      ...made,
      files: { ...made.files, env_sha256: sha256(fingerprintText(fingerprint)) },
      outputs: [...made.outputs, { file: environmentFile, type: 'json' }],
      obstacle: strayImports(guard, ranPython && pythonSeesWorkTree),
    };
  };
  return { fingerprint, run };
}

/** Every revision gets the same path, so that test ids which hold a path can be compared. */
async function prepareCheckout({ plan, folder, name, commit, tests }: BenchRequest): Promise<string> {
  const { request, repository } = plan;
  request.onProgress?.(`Checking out ${name} (${commit.slice(0, 8)})`);
  const checkout = path.join(folder, 'checkout', path.basename(repository.root) || 'project');
  await removeTreeInTurns(checkout);
  await checkOut(repository.call, commit, checkout);
  await takeFiles({ ...repository.call, cwd: checkout }, plan.patched, tests);
  await mkdir(path.join(checkout, repository.folder), { recursive: true });
  const words = request.command.flatMap((word) => word.split(/\s/)).map((word) => path.basename(word));
  const copy = request.setup !== undefined || words.some((word) => INSTALLERS.test(word));
  const folders = plan.dependencyFolders;
  await lendDependencies({ workTree: repository.root, checkout, folders, copy, signal: request.signal });
  return checkout;
}

function removeTreeInTurns(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true }).catch(() => removeTree(folder));
}

interface LoggedRun {
  readonly log: string;
  readonly files: RunFiles;
  readonly outputTail: string;
}

async function runLogged(
  { plan: { request }, folder }: BenchRequest,
  name: string,
  launch: Launch,
): Promise<LoggedRun> {
  const file = path.join(folder, `${name}.log`);
  const log = new RunLog(file);
  const { exitCode, stdoutTail } = await runProcess({
    ...launch,
    command: [...MERGE_STREAMS, ...launch.command],
    timeoutMs: (request.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
    signal: request.signal,
    onOutput: (chunk) => log.write(chunk),
  });
  const { logSha256 } = await log.finish(exitCode);
  return { log: file, files: { exit_code: exitCode, log_sha256: logSha256 }, outputTail: stdoutTail };
}

async function runTests(bench: BenchRequest, name: string, launch: Launch): Promise<BenchRun> {
  const { junit, signal } = bench.plan.request;
  const written = junit === undefined ? undefined : path.join(launch.cwd, junit);
  // A report that is committed, or left by the run before, must not pass for this run's.
  if (written) await rm(written, { force: true });
  const { log, files, outputTail } = await runLogged(bench, name, launch);
  const report = written && statIfPresent(written)?.isFile() ? path.join(bench.folder, `${name}.xml`) : null;
  if (written && report) await copyFile(written, report);
  const sources = {
    exitCode: files.exit_code,
    log: { file: log },
    ...(written && { report: report ? { file: report } : null }),
  };
  return {
    name,
    files: written ? { ...files, report_sha256: report && (await sha256OfFile(report)) } : files,
    classification: await readRun(sources, signal),
    outputs: [{ file: log, type: 'log' }, ...(report ? [{ file: report, type: 'xml' as const }] : [])],
    outputTail,
  };
}

/** The setup's output stands in for the run's. Whatever it holds, it is no test result. */
async function failedSetup(name: string, { log, files, outputTail }: LoggedRun): Promise<BenchRun> {
  const read = await readRun({ exitCode: files.exit_code, log: { file: log } });
  return {
    name,
    files,
    classification: { ...read, passed: null, reason: read.reason === 'timeout' ? 'timeout' : 'setup-error', tests: [] },
    outputs: [{ file: log, type: 'log' }],
    outputTail,
    obstacle: {
      reason: 'setup-failed',
      detail: `The setup command exited with ${files.exit_code} for the ${name} run.`,
    },
  };
}

function strayImports(guard: string, neededGuard: boolean): BenchRun['obstacle'] {
  const { loaded, strays } = readGuardFindings(guard);
  if (strays.length > 0) {
    return { reason: 'outside-checkout', detail: `The tests imported ${listed(strays)}, and not the checkout's copy.` };
  }
  if (loaded || !neededGuard) return undefined;
  const detail = 'An editable install leads to the work tree, and the command drops the PYTHONPATH that redirects it.';
  return { reason: 'outside-checkout', detail };
}
