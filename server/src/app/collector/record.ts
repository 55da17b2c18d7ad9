import path from 'node:path';
import { CancelledError, messageOf } from '../../engine/errors';
import type { SubjectEvidence } from '../../engine/collector/evidence';
import type { KeyPair } from '../../engine/ledger/receipt/keys';
import { findProjectFile } from '../../host/files/project';
import type { Ledger } from '../../host/ledger/layout';
import type { LogSource } from '../../host/ledger/stored-files';
import { locateLedger } from '../ledger/locate';
import { recordEvidence } from '../ledger/record';

/** Where evidence is kept. With a key it is also signed. */
export interface Recording {
  readonly ledger: Ledger;
  readonly key?: KeyPair;
  /** Nobody will be asked for consent to go without a sandbox, so its lack is a result and not a question. */
  readonly isUnattended?: boolean;
}

export interface Recorded {
  readonly evidence: SubjectEvidence;
  /** The receipt's path. */
  readonly receipt?: string;
  /** Why the ledger could not be written. The evidence stands all the same. */
  readonly recordingFailure?: string;
}

/** Unless one is named, the ledger beside the collector's own project file, which is where the editor looks. */
export function ledgerOfCollector(file: string, cwd: string, named: string | undefined): Ledger {
  const folder = path.dirname(path.resolve(cwd, file));
  return locateLedger(named === undefined && findProjectFile(folder) ? folder : cwd, named);
}

export async function record(
  evidence: SubjectEvidence,
  recording: Recording | undefined,
  logs: readonly LogSource[] = [],
): Promise<Recorded> {
  // A question to the user is no verdict, and must not replace the last one.
  if (!recording || (evidence.needsConsent && !recording.isUnattended)) return { evidence };
  try {
    const { receipt } = await recordEvidence(recording.ledger, evidence, { logs, key: recording.key });
    return { evidence, ...(receipt && { receipt: receipt.file }) };
  } catch (error) {
    if (error instanceof CancelledError) throw error;
    return { evidence, recordingFailure: messageOf(error) };
  }
}
