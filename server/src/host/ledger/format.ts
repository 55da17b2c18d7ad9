import { existsSync } from 'node:fs';
import { UndecidedError, UsageError } from '../../engine/errors';
import type { DamagedFile } from '../../engine/ledger/contents';
import { isRecord, parseJson } from '../../engine/ledger/json';
import { displayPath, statIfPresent } from '../files/paths';
import { formatFile, type Ledger } from './layout';
import { readBounded } from './read';

export const LEDGER_FORMAT = 1;

/** Refuses a ledger that this version must not touch. A format file that is damaged is returned, not thrown. */
export function checkFormat(ledger: Ledger): DamagedFile[] {
  if (statIfPresent(ledger.dir)?.isDirectory() === false) {
    throw new UsageError(`The ledger ${displayPath(ledger.dir)} is a file, not a folder.`);
  }
  const file = formatFile(ledger);
  if (!existsSync(file)) return [];
  const content = readBounded(file);
  const json = content.ok ? parseJson(content.value) : undefined;
  const format = isRecord(json) ? json['format'] : undefined;
  if (format === LEDGER_FORMAT) return [];
  if (typeof format === 'number' && format > LEDGER_FORMAT) {
    throw new UsageError(
      `The ledger ${displayPath(ledger.dir)} has format ${format}, and this gateproof knows only format ` +
        `${LEDGER_FORMAT}. Update gateproof, or use another ledger.`,
    );
  }
  const why = content.ok ? 'it names no format (delete it, and it is written anew)' : content.problem;
  return [{ file, why }];
}

/** Writing into a ledger of unknown format could harm it. */
export function requireKnownFormat(ledger: Ledger): void {
  const [damage] = checkFormat(ledger);
  if (damage) throw new UndecidedError(`The ledger's ${displayPath(damage.file)} is damaged: ${damage.why}.`);
}
