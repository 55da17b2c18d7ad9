import path from 'node:path';
import type { SubjectEvidence } from '../../engine/collector/evidence';
import { storedJson } from '../../engine/ledger/json';
import { sha256 } from '../../engine/text/digest';
import { evidenceFolder, type Ledger } from './layout';
import { namesIn } from './read';
import { writeWhole } from './write';

const CORRECTION = '-regraded-';

/** Takes evidence whose paths are already as the ledger stores them. Names sort by time. */
export async function writeEvidence(ledger: Ledger, stored: SubjectEvidence, regradedAt?: string): Promise<string> {
  const text = storedJson(stored);
  const suffix = regradedAt === undefined ? `-${sha256(text).slice(0, 8)}` : `${CORRECTION}${regradedAt}`;
  const file = path.join(evidenceFolder(ledger, stored.path), `${stored.recordedAt}${suffix}.json`.replaceAll(':', ''));
  await writeWhole(ledger, file, text);
  return file;
}

/** False once the record has been forgotten. */
export function holdsEvidence(ledger: Ledger, { path: collector, recordedAt }: SubjectEvidence): boolean {
  return namesIn(evidenceFolder(ledger, collector)).some((name) => name.startsWith(recordedAt.replaceAll(':', '')));
}

/** One collector's records, newest first. A regrade's correction hides the record of the same time that it corrects. */
export function evidenceFiles(folder: string): string[] {
  const names = namesIn(folder).filter((name) => name.endsWith('.json'));
  const isCorrected = (name: string, next = ''): boolean => next.startsWith(`${name.split('Z')[0]}Z${CORRECTION}`);
  const current = names.filter((name, index) => !isCorrected(name, names[index + 1]));
  return current.reverse().map((name) => path.join(folder, name));
}
