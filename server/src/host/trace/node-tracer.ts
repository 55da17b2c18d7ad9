// Loaded with --require. Node does most of its writing on other threads, so each call marks the paths that it is about
// to use.
import childProcess, { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { markSends } from './node-sends';
import { field, mark, ownFrames, wrap } from './node-stack';

const each = (names: string, positions: number[]): [string, number[]][] =>
  names.split(' ').map((name) => [name, positions]);

/** Which arguments of each function name what it changes. */
const WRITERS = [
  ...each('appendFile chmod chown lchown lutimes mkdir mkdtemp open rm rmdir truncate unlink utimes writeFile', [0]),
  ...each('copyFile cp link symlink', [1]),
  ...each('rename', [0, 1]),
];

for (const [name, positions] of WRITERS) {
  const before = (args: unknown[]): void => beforeWrite(name, args, positions);
  wrap(fs, name, before);
  wrap(fs, `${name}Sync`, before);
  wrap(fs.promises, name, before);
}
wrap(fs, 'createWriteStream', (args) => beforeWrite('createWriteStream', args, [0]));
const beforeSpawn = (): void => mark('next', '', ownFrames());
wrap(ChildProcess.prototype, 'spawn', beforeSpawn);
for (const name of ['execFileSync', 'execSync', 'spawnSync']) wrap(childProcess, name, beforeSpawn);
syncBuiltinESMExports();
if (process.env['GATEPROOF_TRACE_SENDS']) markSends();

function beforeWrite(name: string, args: readonly unknown[], positions: readonly number[]): void {
  if (name === 'open' && isReadOnly(args[1])) return;
  const files = positions.flatMap((position) => fileOf(args[position]) ?? []);
  const frames = files.length > 0 ? ownFrames() : [];
  // A call without any is a step of an earlier one, such as a stream's opening of its file.
  if (frames.length === 0) return;
  for (const subject of files.flatMap((file) => reachOf(name, file))) mark('path', subject, frames);
}

function reachOf(name: string, file: string): string[] {
  if (name === 'mkdtemp') return [`${path.dirname(file)}/**`];
  if (name !== 'mkdir') return /^(?:rm|rmdir|cp)$/.test(name) ? [file, `${file}/**`] : [file];
  return fs.existsSync(file) ? [] : [file, ...reachOf(name, path.dirname(file))];
}

function fileOf(arg: unknown): string | undefined {
  const href = field(arg, 'href');
  const name = typeof href === 'string' ? fileURLToPath(href) : Buffer.isBuffer(arg) ? String(arg) : arg;
  return typeof name === 'string' ? path.resolve(name) : undefined;
}

function isReadOnly(flags: unknown): boolean {
  const { O_WRONLY, O_RDWR, O_CREAT } = fs.constants;
  if (typeof flags === 'number') return (flags & (O_WRONLY | O_RDWR | O_CREAT)) === 0;
  return typeof flags !== 'string' || !/[wa+]/.test(flags);
}
