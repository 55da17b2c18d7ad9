import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { UndecidedError } from '../../engine/errors';
import { storedJson } from '../../engine/ledger/json';
import { causeOf, displayPath, errorCode, statIfPresent } from '../files/paths';
import { LEDGER_FORMAT, requireKnownFormat } from './format';
import { formatFile, partOf, type Ledger } from './layout';
import { namesIn } from './read';

const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** Makes the ledger if need be, and shows that it takes a file. Call it before work whose result would be lost. */
export async function prepareLedger(ledger: Ledger): Promise<void> {
  await makeLedger(ledger);
  await withDraft(ledger, (draft) => writeFile(draft, '\n'));
}

export async function makeLedger(ledger: Ledger): Promise<void> {
  requireKnownFormat(ledger);
  // A folder that already holds the user's files must not be hidden from git.
  if (namesIn(ledger.dir).every((name) => name === 'tmp')) {
    // Logs can hold secrets, so committing them is a choice; and a changed line end would break a digest.
    await writeWhole(ledger, path.join(ledger.dir, '.gitignore'), '# Delete this file to commit the ledger.\n*\n');
    await writeWhole(ledger, path.join(ledger.dir, '.gitattributes'), '* -text\n');
  }
  if (!existsSync(formatFile(ledger))) {
    await writeWhole(ledger, formatFile(ledger), storedJson({ format: LEDGER_FORMAT }));
  }
  await removeAbandonedDrafts(ledger);
}

/** The file appears whole or not at all. */
export function writeWhole(ledger: Ledger, file: string, content: string | Uint8Array, mode?: number): Promise<void> {
  return withDraft(ledger, async (draft) => {
    await writeFile(draft, content, { flag: 'wx', flush: true, mode });
    await publish(draft, file);
  });
}

/** Lends `work` an unused name in the ledger's `tmp`, where readers never look, and removes what is left under it. */
export async function withDraft<Result>(ledger: Ledger, work: (draft: string) => Promise<Result>): Promise<Result> {
  const draft = path.join(partOf(ledger, 'tmp'), `draft-${randomUUID()}`);
  try {
    await mkdir(path.dirname(draft), { recursive: true });
    return await work(draft);
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    throw new UndecidedError(
      `Cannot write to the ledger ${displayPath(ledger.dir)}: ${causeOf(error)}. ` +
        'What it holds is unharmed. Mend that and run again, or use another ledger.',
    );
  } finally {
    await discard(draft);
  }
}

export async function publish(draft: string, target: string): Promise<void> {
  await mkdir(path.dirname(target), { recursive: true });
  await rename(draft, target);
}

/** A process that is killed leaves its draft behind. */
async function removeAbandonedDrafts(ledger: Ledger): Promise<void> {
  const folder = partOf(ledger, 'tmp');
  for (const name of namesIn(folder).filter((entry) => /^draft-[\da-f-]{36}$/.test(entry))) {
    const draft = path.join(folder, name);
    if (Date.now() - (statIfPresent(draft)?.mtimeMs ?? Infinity) > ABANDONED_AFTER_MS) await discard(draft);
  }
}

function discard(draft: string): Promise<void> {
  return rm(draft, { recursive: true, force: true }).catch(() => undefined);
}
