import { copyFile, rm } from 'node:fs/promises';
import path from 'node:path';
import type { ObservedRun, RunFiles } from '../../engine/ledger/receipt/fix-statement';
import type { StoredFile } from '../../engine/ledger/receipt/statement';
import type { Obstacle } from '../../engine/fix/judgement';
import { statIfPresent } from '../../host/files/paths';
import { sha256OfFile } from '../../host/files/file-digest';
import { runProcess } from '../../host/process/run-process';
import { RunLog } from '../run/run-log';
import type { Launch } from './launch';
import { readRun } from './read-run';
import { DEFAULT_TIMEOUT_SECONDS, type VerifyFixRequest } from './request';
import { maskerFor } from '../run/secrets';

export interface BenchRun extends ObservedRun {
  /** Its log, report and fingerprint, in the temporary folder. */
  readonly outputs: readonly { readonly file: string; readonly type: StoredFile['type'] }[];
  readonly outputTail: string;
  readonly durationMs: number;
  readonly obstacle?: Omit<Obstacle, 'stage'>;
}

export interface RunRequest {
  readonly request: VerifyFixRequest;
  /** Where the run's files are kept, under its name. */
  readonly folder: string;
  readonly name: string;
  readonly launch: Launch;
}

const SHELL = process.platform === 'win32' ? ['cmd.exe', '/d', '/s', '/c'] : ['/bin/sh', '-c'];

export async function runTests(run: RunRequest): Promise<BenchRun> {
  const { request, folder, name, launch } = run;
  const written = request.junit === undefined ? undefined : path.join(launch.cwd, request.junit);
  // A report that is committed, or left by the run before, must not pass for this run's.
  if (written) await rm(written, { force: true });
  const { log, files, ...ending } = await runLogged(run, launch.command);
  const report = written === undefined ? undefined : await keepReport(written, path.join(folder, `${name}.xml`));
  return {
    name,
    files: { ...files, report_sha256: report && (await sha256OfFile(report.file)) },
    classification: await readRun({ exitCode: files.exit_code, log, report }, request.signal),
    outputs: [{ ...log, type: 'log' }, ...(report ? [{ ...report, type: 'xml' as const }] : [])],
    ...ending,
  };
}

/** Nothing when the setup succeeds. Otherwise it stands in for the run, and whatever it printed is no test result. */
export async function runSetup(run: RunRequest, setup: string): Promise<BenchRun | undefined> {
  const { name } = run;
  const { log, files, ...ending } = await runLogged(run, [...SHELL, setup]);
  if (files.exit_code === 0) return undefined;
  const read = await readRun({ exitCode: files.exit_code, log }, run.request.signal);
  const detail = `The setup command exited with ${files.exit_code} for the ${name} run.`;
  return {
    name,
    files,
    classification: { ...read, passed: null, reason: read.reason === 'timeout' ? 'timeout' : 'setup-error', tests: [] },
    outputs: [{ ...log, type: 'log' }],
    ...ending,
    obstacle: { reason: 'setup-failed', detail },
  };
}

async function runLogged(
  { request, folder, name, launch }: RunRequest,
  command: readonly string[],
): Promise<{ log: { file: string }; files: RunFiles; outputTail: string; durationMs: number }> {
  const file = path.join(folder, `${name}.log`);
  const log = new RunLog(file, maskerFor(request.cwd));
  const { exitCode, stdoutTail, durationMs } = await runProcess({
    ...launch,
    command,
    mergeStreams: true,
    timeoutMs: (request.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
    signal: request.signal,
    onOutput: (chunk) => log.write(chunk),
  });
  const { logSha256 } = await log.finish(exitCode);
  return { log: { file }, files: { exit_code: exitCode, log_sha256: logSha256 }, outputTail: stdoutTail, durationMs };
}

async function keepReport(written: string, file: string): Promise<{ file: string } | null> {
  if (!statIfPresent(written)?.isFile()) return null;
  await copyFile(written, file);
  return { file };
}
