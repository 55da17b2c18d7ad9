import path from 'node:path';
import { mapRehearsalPaths } from '../../engine/rehearse/paths';
import { splitRehearsal } from '../../engine/rehearse/stored';
import type { DamagedFile } from '../../engine/ledger/contents';
import type { KeyPair } from '../../engine/ledger/receipt/keys';
import { rehearsalStatement } from '../../engine/ledger/receipt/rehearsal-statement';
import type { ChangeTexts, ListedChange, Rehearsal, RehearsalRun } from '../../engine/ledger/rehearsal';
import { andThen } from '../../engine/result';
import { sha256 } from '../../engine/text/digest';
import { rehearsalsOf, storedFilePath, type Ledger } from '../../host/ledger/layout';
import { readBounded } from '../../host/ledger/read';
import {
  namedFile,
  newestRecord,
  readByDigest,
  rehearsalFolder,
  rehearsalFolders,
  writeRehearsal,
} from '../../host/ledger/rehearsal-files';
import { makeLedger, writeWhole } from '../../host/ledger/write';
import { takingTurns } from '../../host/turns';
import { writeReceipt } from './record';
import { fromStoredPath, toStoredPath } from './stored-paths';

export interface LatestRehearsals {
  /** By name. One whose newest record is damaged is left out: an older one could show it as admitted. */
  readonly rehearsals: readonly Rehearsal[];
  readonly damaged: readonly DamagedFile[];
}

type Identified = Pick<Rehearsal, 'cwd' | 'identity'>;

/** With a key it is also signed. Gives the record's file, and the receipt's. */
export async function recordRehearsal(
  ledger: Ledger,
  { rehearsal, texts }: { readonly rehearsal: Rehearsal; readonly texts: readonly ChangeTexts[] },
  key?: KeyPair,
): Promise<{ readonly file: string; readonly receipt?: string }> {
  await makeLedger(ledger);
  const split = splitRehearsal(
    mapRehearsalPaths(rehearsal, (file) => toStoredPath(ledger, file)),
    texts,
  );
  const file = await writeRehearsal(ledger, split);
  if (!key) return { file };
  // A receipt has its own copies, which stay when the evidence is forgotten.
  for (const list of split.lists) {
    await writeWhole(ledger, storedFilePath(rehearsalsOf(ledger), { sha256: sha256(list), type: 'json' }), list);
  }
  return { file, receipt: (await writeReceipt(ledger, rehearsalStatement(split.record), key)).file };
}

export async function readLatestRehearsals(ledger: Ledger, signal?: AbortSignal): Promise<LatestRehearsals> {
  const takeTurn = takingTurns(signal);
  const found: (Rehearsal | DamagedFile)[] = [];
  for (const file of rehearsalFolders(ledger).map(newestRecord)) {
    await takeTurn();
    if (file) found.push(await readRecord(ledger, file));
  }
  return {
    rehearsals: found.filter((each) => 'runs' in each).sort((one, other) => (one.name < other.name ? -1 : 1)),
    damaged: found.filter((each) => 'why' in each),
  };
}

/** A change's text before and after, with secrets masked. It takes a rehearsal that was read from this ledger. */
export async function readChangeTexts(
  ledger: Ledger,
  rehearsal: Identified & Pick<Rehearsal, 'textsSha256'>,
  { text }: Pick<ListedChange, 'text'>,
): Promise<ChangeTexts | undefined> {
  const digest = rehearsal.textsSha256;
  if (text === undefined || digest === undefined) return undefined;
  const content = readByDigest(namedFile(folderOf(ledger, rehearsal), digest), digest);
  if (!content.ok) return undefined;
  const { parseChangeTexts } = await import('../../engine/ledger/rehearsal');
  const texts = parseChangeTexts(content.value);
  return texts.ok ? texts.value[text] : undefined;
}

function folderOf(ledger: Ledger, { cwd, identity }: Identified): string {
  return rehearsalFolder(ledger, toStoredPath(ledger, cwd), identity);
}

async function readRecord(ledger: Ledger, file: string): Promise<Rehearsal | DamagedFile> {
  const { parseRunLists, parseStoredRehearsal } = await import('../../engine/ledger/rehearsal');
  const parsed = andThen(readBounded(file), parseStoredRehearsal);
  if (!parsed.ok) return { file, why: parsed.problem };
  const { format: _format, ...record } = parsed.value;
  const runs: RehearsalRun[] = [];
  for (const { listsSha256, counts: _counts, ...run } of record.runs) {
    const listsFile = namedFile(path.dirname(file), listsSha256);
    const lists = andThen(readByDigest(listsFile, listsSha256), parseRunLists);
    if (!lists.ok) return { file: listsFile, why: lists.problem };
    runs.push({ ...run, ...lists.value });
  }
  return mapRehearsalPaths({ ...record, runs }, (stored) => fromStoredPath(ledger, stored));
}
