import { chmodSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { UndecidedError } from '../engine/errors';
import { untilExit } from './exit-cleanup';
import { causeOf } from './files';

/** Lends `work` a private folder, and removes it afterwards, even when the process exits meanwhile. */
export async function withTemporaryFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = makeFolder();
  const release = untilExit(() => removeTree(folder));
  try {
    return await work(folder);
  } finally {
    release();
    removeTree(folder);
  }
}

export function removeTree(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // What ran in there may have left folders that even their owner cannot enter.
    makeRemovable(folder);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function makeFolder(): string {
  try {
    return realpathSync(mkdtempSync(path.join(tmpdir(), 'gateproof-')));
  } catch (error) {
    throw new UndecidedError(`Cannot make a temporary folder in ${tmpdir()}: ${causeOf(error)}.`);
  }
}

function makeRemovable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) makeRemovable(path.join(folder, entry.name));
  }
}
