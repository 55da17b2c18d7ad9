import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { SplitRehearsal } from '../../engine/rehearse/stored';
import { storedJson } from '../../engine/ledger/json';
import { problem, success, type Result } from '../../engine/result';
import { sha256 } from '../../engine/text/digest';
import { causeOf, statIfPresent } from '../files/paths';
import { partOf, portableName, rehearsalsOf, type Ledger } from './layout';
import { namesIn } from './read';
import { writeWhole } from './write';

/** One rehearsal's records and the files that they name. `storedCwd` is as the ledger stores it. */
export function rehearsalFolder(ledger: Ledger, storedCwd: string, identity: string): string {
  const name = `${portableName(identity)}-${sha256(JSON.stringify([storedCwd, identity])).slice(0, 16)}`;
  return path.join(partOf(rehearsalsOf(ledger), 'evidence'), name);
}

export function rehearsalFolders(ledger: Ledger): string[] {
  const top = partOf(rehearsalsOf(ledger), 'evidence');
  return namesIn(top).map((name) => path.join(top, name));
}

export function newestRecord(folder: string): string | undefined {
  const name = namesIn(folder).findLast((each) => each.endsWith('.json'));
  return name && path.join(folder, name);
}

export function namedFile(folder: string, digest: string): string {
  return path.join(folder, 'files', `${digest}.json`);
}

/** The record goes last, so that it never names a file that is not there. Names sort by time. */
export async function writeRehearsal(ledger: Ledger, { record, lists, texts }: SplitRehearsal): Promise<string> {
  const folder = rehearsalFolder(ledger, record.cwd, record.identity);
  const store = (content: string, mode?: number): Promise<void> =>
    writeWhole(ledger, namedFile(folder, sha256(content)), content, mode);
  // The texts may come from files that only their owner can read.
  await Promise.all([...[...new Set(lists)].map((list) => store(list)), ...(texts ? [store(texts, 0o600)] : [])]);
  const text = storedJson(record);
  const file = path.join(folder, `${record.recordedAt.replaceAll(':', '')}-${sha256(text).slice(0, 8)}.json`);
  await writeWhole(ledger, file, text);
  return file;
}

export function readByDigest(file: string, digest: string): Result<Uint8Array> {
  try {
    if (statIfPresent(file)?.isFile() === false) return problem('it is not a plain file');
    const content = readFileSync(file);
    return sha256(content) === digest ? success(content) : problem('it no longer matches its digest');
  } catch (error) {
    return problem(causeOf(error));
  }
}
