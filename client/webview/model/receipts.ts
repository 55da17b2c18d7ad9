import type { ReceiptView, SignatureState } from '../../../server/src/protocol/panel';
import { matchesWords } from './format';
import type { Mark } from './mark';

export const RECEIPT_GROUPS = {
  all: { label: 'All receipts', holds: () => true },
  standing: { label: 'Standing', holds: (receipt) => !receipt.quarantined },
  retracted: { label: 'Retracted', holds: (receipt) => receipt.quarantined },
  unverified: { label: 'Not verified', holds: (receipt) => receipt.signature.state !== 'verified' },
} as const satisfies Record<string, { label: string; holds: (receipt: ReceiptView) => boolean }>;

export type ReceiptGroup = keyof typeof RECEIPT_GROUPS;

export const SIGNATURE_MARKS: Readonly<Record<SignatureState['state'], Mark>> = {
  verified: { tone: 'good', icon: 'verified', word: 'valid' },
  unchecked: { tone: 'undecided', icon: 'unverified', word: 'untrusted key' },
  unsigned: { tone: 'quiet', icon: 'circle', word: 'unsigned' },
  failed: { tone: 'bad', icon: 'warning', word: 'invalid' },
};

export function filterReceipts(receipts: readonly ReceiptView[], filter: string, group: ReceiptGroup): ReceiptView[] {
  const matches = matchesWords(filter);
  return receipts.filter(
    (receipt) =>
      RECEIPT_GROUPS[group].holds(receipt) &&
      matches([
        receipt.subject,
        receipt.kind,
        verdictMark(receipt).word,
        earlierVerdict(receipt),
        receipt.why,
        receipt.gateReason,
        SIGNATURE_MARKS[receipt.signature.state].word,
      ]),
  );
}

/** What a regrade retracted. */
export function earlierVerdict({ quarantined, verdict, regrade }: ReceiptView): string | undefined {
  return quarantined ? verdict : regrade?.from.verdict;
}

/** A verdict gets its colour only while it stands and a trusted key vouches for it. */
export function verdictMark({ verdict, quarantined, signature }: ReceiptView): Mark {
  if (quarantined) return { tone: 'quiet', icon: 'archive', word: 'retracted' };
  if (signature.state !== 'verified') return { tone: 'quiet', icon: 'circle', word: `claims ${verdict}` };
  if (['verified', 'admitted', 'passed'].includes(verdict)) return { tone: 'good', icon: 'pass', word: verdict };
  if (['falsified', 'refused', 'failed'].includes(verdict)) return { tone: 'bad', icon: 'error', word: verdict };
  return { tone: 'undecided', icon: 'question', word: verdict };
}
