import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { gateproof } from './cli';
import { scratch, writeFiles } from './folders';

/** `null` deletes a file. */
export type Files = Record<string, string | null>;

export function git(cwd: string, ...args: string[]) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  return execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commit(repository: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    if (content === null) rmSync(path.join(repository, name));
    else writeFiles(repository, { [name]: content });
  }
  git(repository, 'add', '--all');
  git(repository, 'commit', '--quiet', '--allow-empty', '--message', 'Change');
  return git(repository, 'rev-parse', 'HEAD');
}

/** A real repository with one commit for each set of files. */
export function history(...commits: Files[]) {
  const repository = path.join(scratch(), 'shop');
  git(path.dirname(repository), 'init', '--quiet', 'shop');
  for (const files of commits) commit(repository, files);
  return repository;
}

export const LAST_COMMIT = ['verify-fix', '--parent', 'HEAD~1', '--patched', 'HEAD'];

/** Verifies the last commit. `signed` is the predicate, read from the receipt and not from the report. */
export function verifyLastCommit(cwd: string, command: string[], flags: string[] = [], env = {}) {
  const run = gateproof([...LAST_COMMIT, '--format', 'json', ...flags, '--', ...command], { cwd, env });
  const signed = payloadOf(path.resolve(cwd, run.json.receipt)).predicate;
  return {
    status: run.status,
    json: run.json,
    signed,
    outcome: `${signed.verdict} ${signed.gate_reason} ${signed.stage}`,
  };
}

export function payloadOf(receipt: string) {
  return JSON.parse(Buffer.from(JSON.parse(readFileSync(receipt, 'utf8')).payload, 'base64').toString());
}
