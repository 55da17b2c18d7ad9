import path from 'node:path';
import { reasonWords } from '../../engine/evidence/words';
import type { ReceiptView, RegradeChange, SignatureState } from '../../engine/evidence/view';
import type { DamagedFile, ReceiptListing, ListedReceipt } from '../../engine/ledger/contents';
import { SIGNATURE_FAULTS } from '../../engine/ledger/receipt/envelope';
import { isInside, statIfPresent } from '../../host/files/paths';
import { partOf, rehearsalsOf, storedFilePath, type Ledger } from '../../host/ledger/layout';
import { markedPatchOf, MOST_RECENT } from '../fix/signed-hunks';
import { fileState } from './file-state';

const STORED_FAULTS = { present: 'was altered', absent: 'is missing', unreadable: 'cannot be read', edited: '' };

/** The receipts of one ledger, with each regrade told on both of its receipts. One that is damaged shows as invalid. */
export async function receiptViews(ledger: Ledger, { receipts, damaged }: ReceiptListing): Promise<ReceiptView[]> {
  const changes = regradeChanges(receipts);
  const views = damaged.filter((each) => isReceipt(ledger, each)).map(damagedView);
  const recentFixes = new Set(receipts.filter(({ kind }) => kind === 'fix').slice(0, MOST_RECENT));
  for (const summary of receipts) {
    const { id, kind, subject, verdict, gateReason, detail, stage, recordedAt, runs } = summary;
    const signature = await signatureOf(ledger, summary);
    views.push({
      key: summary.file,
      id,
      kind,
      subject,
      verdict,
      gateReason,
      detail,
      stage,
      recordedAt,
      runs,
      why: reasonWords(gateReason, kind === 'rehearsal' ? kind : undefined),
      signature,
      patch: recentFixes.has(summary) && signature.state === 'verified' ? markedPatchOf(ledger, summary) : undefined,
      quarantined: summary.quarantine !== undefined,
      regrade: changes.get(id),
    });
  }
  return views;
}

export function isReceipt(ledger: Ledger, { file }: DamagedFile): boolean {
  const folders = [partOf(ledger, 'receipts'), partOf(ledger, 'quarantine'), partOf(rehearsalsOf(ledger), 'receipts')];
  return folders.some((folder) => isInside(folder, file));
}

function regradeChanges(summaries: readonly ListedReceipt[]): Map<string, RegradeChange> {
  const changes = new Map<string, RegradeChange>();
  for (const { id, gateReason, quarantine, supersededBy } of summaries) {
    if (!quarantine) continue;
    const change: RegradeChange = {
      from: { id, verdict: quarantine.from, gateReason },
      to: { id: supersededBy ?? '', verdict: quarantine.to, gateReason: quarantine.gateReason },
      explanation: quarantine.explanation,
    };
    changes.set(id, change);
    // A receipt that was itself retracted later tells of that.
    if (supersededBy && !changes.has(supersededBy)) changes.set(supersededBy, change);
  }
  return changes;
}

function damagedView({ file, why }: DamagedFile): ReceiptView {
  const folder = path.basename(path.dirname(file));
  return {
    key: file,
    id: folder === 'receipts' ? path.parse(file).name : folder,
    kind: 'unreadable',
    subject: `${folder}/${path.basename(file)}`,
    verdict: 'nothing',
    gateReason: '',
    why: '',
    detail: 'What it says cannot be read.',
    recordedAt: statIfPresent(file)?.mtime.toISOString() ?? new Date().toISOString(),
    signature: invalid(why),
    runs: [],
    quarantined: false,
  };
}

async function signatureOf(ledger: Ledger, summary: ListedReceipt): Promise<SignatureState> {
  const { id, file, kind, signature, keyId = '', quarantine, supersededBy } = summary;
  if (quarantine && !supersededBy) return invalid('it lies in quarantine, and no trusted receipt supersedes it');
  if (kind === 'record') return { state: 'unsigned', problem: "Another pipeline's record carries no signature." };
  if (signature === 'invalid' || signature === 'unsigned') return invalid(SIGNATURE_FAULTS[signature]);
  const name = quarantine ? path.basename(path.dirname(file)) : path.parse(file).name;
  if (name !== id) return invalid('its name is not its id, so it was edited or renamed');
  if (signature === 'untrusted') {
    return { state: 'unchecked', problem: `This receipt is only a claim: ${SIGNATURE_FAULTS[signature]}.` };
  }
  for (const stored of summary.files) {
    const storedFile = storedFilePath(kind === 'rehearsal' ? rehearsalsOf(ledger) : ledger, stored);
    const now = await fileState(storedFile);
    if (now.kind === 'present' && now.sha256 === stored.sha256) continue;
    return invalid(`its stored file logs/${path.basename(storedFile)} ${STORED_FAULTS[now.kind]}`);
  }
  return { state: 'verified', keyId };
}

function invalid(why: string): SignatureState {
  return { state: 'failed', problem: `This receipt is invalid: ${why}.` };
}
