import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Hunk } from '../../engine/fix/hunks/hunk';
import { markPatch, type MarkedPatch } from '../../engine/fix/hunks/marked-patch';
import type { ListedReceipt } from '../../engine/ledger/contents';
import type { FixClaim } from '../../engine/ledger/receipt/fix-statement';
import type { PublicKey } from '../../engine/ledger/receipt/keys';
import { parseSignedFix } from '../../engine/ledger/receipt/predicates';
import { inspectReceipt } from '../../engine/ledger/receipt/read';
import { andThen } from '../../engine/result';
import { tryGit } from '../../host/checkout/git';
import { ancestors, displayPath, isInside } from '../../host/files/paths';
import { LEDGER_FOLDER, storedFilePath, type Ledger } from '../../host/ledger/layout';
import { readBounded } from '../../host/ledger/read';
import { listReceipts } from '../ledger/list-receipts';

/** What one receipt says of one file's hunks. */
export interface FileMarks {
  /** The receipt's path. */
  readonly receipt: string;
  readonly verdict: string;
  readonly hunks: readonly Hunk[];
  /** The `textDigest` of each file of the patch, by absolute path. */
  readonly texts: ReadonlyMap<string, string>;
  /** Whether the patch was the working tree of that time, and no diff or commit from elsewhere. */
  readonly wasWorkingTree: boolean;
}

/** Older receipts keep their marks in the payload, and the editor does not read them. */
export const MOST_RECENT = 50;

const patches = new Map<string, MarkedPatch | undefined>();

/** The marks on this file, newest first, from trusted receipts whose parent or patched commit is checked out. */
export async function marksFor(file: string, trusted: () => readonly PublicKey[]): Promise<FileMarks[]> {
  const folders = [...ancestors(path.dirname(file))];
  const root = folders.find((folder) => existsSync(path.join(folder, '.git')));
  if (root === undefined) return [];
  const ledgers = folders.filter((folder) => isInside(root, folder)).map((folder) => path.join(folder, LEDGER_FOLDER));
  const listings = await Promise.all(ledgers.filter(existsSync).map((dir) => listReceipts({ dir }, trusted())));
  const claims = listings
    .flatMap(({ receipts }) => receipts)
    .filter(({ kind, signature, quarantine }) => kind === 'fix' && signature === 'verified' && !quarantine)
    .sort((one, other) => other.recordedAt.localeCompare(one.recordedAt))
    .slice(0, MOST_RECENT)
    .flatMap((receipt) => {
      const claim = claimOf(receipt);
      const hunks = claim?.basis.hunks?.filter((hunk) => hunk.path === displayPath(file, root)) ?? [];
      return claim && hunks.length > 0 ? { receipt, claim, hunks } : [];
    });
  const head = claims.length > 0 ? await tryGit(['rev-parse', 'HEAD'], { cwd: root }) : undefined;
  const isHead = (commit: string | undefined): boolean => head?.ok === true && commit === head.value.toString().trim();
  return claims
    .filter(({ claim }) =>
      claim.subject.some(({ name, digest }) => name !== 'reference' && isHead(digest['gitCommit'])),
    )
    .map(({ receipt, claim, hunks }) => ({
      receipt: receipt.file,
      verdict: receipt.verdict,
      hunks,
      texts: new Map(claim.basis.texts?.map((text) => [path.join(root, text.path), text.sha256])),
      wasWorkingTree: claim.title.endsWith('..working tree'),
    }))
    .filter(({ texts }) => texts.has(file));
}

/** For a receipt whose signature and stored files were just checked. Its id stands for both, so the result is kept. */
export function markedPatchOf(ledger: Ledger, receipt: ListedReceipt): MarkedPatch | undefined {
  if (patches.has(receipt.id)) return patches.get(receipt.id);
  const { hunks, patch_sha256: sha256 } = claimOf(receipt)?.basis ?? {};
  const stored =
    hunks && sha256 !== undefined ? readBounded(storedFilePath(ledger, { sha256, type: 'patch' })) : undefined;
  const marked = hunks && markPatch(stored?.ok ? new TextDecoder().decode(stored.value) : '', hunks);
  if (patches.size >= 10 * MOST_RECENT) patches.clear();
  patches.set(receipt.id, marked);
  return marked;
}

/** The id is the payload's digest, so the same id means the payload whose signature the listing checked. */
function claimOf({ file, id }: ListedReceipt): FixClaim | undefined {
  const receipt = andThen(readBounded(file), (bytes) => inspectReceipt(bytes, []));
  const fix = receipt.ok && receipt.value.id === id ? parseSignedFix(receipt.value) : undefined;
  return fix?.ok ? fix.value.claim : undefined;
}
