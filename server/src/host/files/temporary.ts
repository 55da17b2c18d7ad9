import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { UndecidedError } from '../../engine/errors';
import { untilExit } from '../process/exit-cleanup';
import { causeOf, resolveLinks } from './paths';

export const TEMPORARY_PREFIX = 'gateproof-';

/** Lends `work` a private folder, and removes it afterwards, even when the process is killed meanwhile. */
export async function withTemporaryFolder<Result>(
  work: (folder: string) => Promise<Result>,
  parent = temporaryRoot(),
): Promise<Result> {
  // The name comes first, so that the folder never exists without the janitor knowing of it. It need not be secret,
  // since a folder that exists is never used.
  const folder = path.join(parent, TEMPORARY_PREFIX + Math.random().toString(16).slice(2).padEnd(12, '0').slice(0, 12));
  const release = untilExit(() => removeTree(folder), removalAfterKill(folder));
  try {
    mkdirSync(folder, 0o700);
  } catch (error) {
    release();
    throw new UndecidedError(`Cannot make a temporary folder in ${parent}: ${causeOf(error)}.`);
  }
  try {
    return await work(folder);
  } finally {
    removeTree(folder);
    release();
  }
}

/** The system's temporary folder, with its links resolved. */
export function temporaryRoot(): string {
  return resolveLinks(path.resolve(tmpdir()));
}

export function removeTree(folder: string | Buffer): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // What ran in there may have left folders that even their owner cannot enter.
    makeRemovable(Buffer.from(folder));
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The pause lets the processes that were ended a moment before finish their last write. */
function removalAfterKill(folder: string): string[][] {
  return [
    ['sleep', '0.1'],
    ['chmod', '-R', 'u+rwX', folder],
    ['rm', '-rf', folder],
  ];
}

function makeRemovable(folder: Buffer): void {
  chmodSync(folder, 0o700);
  for (const name of readdirSync(folder, 'buffer')) {
    const entry = Buffer.concat([folder, Buffer.from(path.sep), name]);
    if (lstatSync(entry).isDirectory()) makeRemovable(entry);
  }
}
