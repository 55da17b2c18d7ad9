import type { Change, Skipped } from '../../../engine/ledger/findings';
import type { KeyPair, PublicKey } from '../../../engine/ledger/receipt/keys';
import { holdsEvidence, writeEvidence } from '../../../host/ledger/evidence-files';
import type { Ledger } from '../../../host/ledger/layout';
import { quarantine, quarantineFolder, type Retracted } from '../../../host/ledger/quarantine';
import { prepareLedger } from '../../../host/ledger/write';
import { FileChecker } from '../check-files';
import { existingSigningKey, openSigningKey, readPublicKeys } from '../keys';
import { locateExistingLedger, locateLedger } from '../locate';
import { writeReceipt } from '../record';
import type { Rejudged } from './rejudge';

export interface RegradeRequest {
  readonly cwd: string;
  /** As `--ledger` and `--key` name them. */
  readonly ledger?: string;
  readonly key?: string;
  /** Trusted besides the signing key. */
  readonly publicKeys?: readonly string[];
  /** Another pipeline's records, to regrade in place of the ledger. */
  readonly from?: string;
  /** Writes nothing, not even a first key. */
  readonly dryRun?: boolean;
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

export type Finding =
  | { readonly kind: 'kept'; readonly id: string }
  | ({ readonly kind: 'changed' } & Change)
  | ({ readonly kind: 'skipped' } & Skipped);

/** What one regrade shares. The ledger and the key are made only when there is something to write. */
export class Session {
  readonly ledger: Ledger;
  readonly trusted: readonly PublicKey[];
  readonly checker: FileChecker;
  private opening: Promise<KeyPair> | undefined;

  constructor(readonly request: RegradeRequest) {
    const { cwd, from, publicKeys = [] } = request;
    const own = existingSigningKey(cwd, request.key);
    this.ledger = (from === undefined ? locateExistingLedger : locateLedger)(cwd, request.ledger);
    this.trusted = [...(own ? [own.publicKey] : []), ...readPublicKeys(cwd, publicKeys)];
    this.checker = new FileChecker(cwd);
  }

  openForWriting(): Promise<KeyPair> {
    return (this.opening ??= prepareLedger(this.ledger).then(() => openSigningKey(this.request.cwd, this.request.key)));
  }

  /** The successor is written first. It holds no time of its own, so a second attempt writes the same file. */
  async supersede(retracted: Retracted, from: string, statement: Rejudged): Promise<Change> {
    const { title, verdict: to, gate_reason, detail, recorded_at, gate_version } = statement.predicate;
    const explanation = `The verdict was ${from}. From the same logs, gateproof ${gate_version} finds ${to} (${gate_reason}). ${detail}`;
    const change = { id: retracted.id, from, to, gateReason: gate_reason, explanation };
    if (this.request.dryRun) return change;
    const receipt = await writeReceipt(this.ledger, statement, await this.openForWriting());
    const times = { recorded_at, regraded_at: new Date().toISOString() };
    // The editor shows a collector's evidence, which must not go on saying what was retracted, nor come back
    // once it is forgotten.
    if ('evidence' in statement.predicate && holdsEvidence(this.ledger, statement.predicate.evidence))
      await writeEvidence(this.ledger, statement.predicate.evidence, times.regraded_at);
    await quarantine(this.ledger, retracted, {
      title,
      from,
      to,
      gate_reason,
      explanation,
      superseded_by: receipt.id,
      ...times,
    });
    return { ...change, receipt: receipt.file, quarantine: quarantineFolder(this.ledger, retracted.id) };
  }
}
