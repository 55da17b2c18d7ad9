import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { UndecidedError, UsageError } from '../../engine/errors';
import { evidencePage } from '../../engine/evidence/page';
import type { EvidenceView, SubjectView } from '../../engine/evidence/view';
import { assetPath } from '../../host/files/assets';
import { causeOf, displayPath, statIfPresent } from '../../host/files/paths';
import { findProjectFile } from '../../host/files/project';
import { replaceFile } from '../../host/files/replace-file';
import { maskerFor } from '../run/secrets';
import { readEvidenceView } from './read-view';
import { readPublicKeys } from '../ledger/keys';
import { locateLedger } from '../ledger/locate';

export interface ReportRequest {
  readonly cwd: string;
  readonly out: string;
  readonly ledger?: string;
  /** Files of the keys to trust, in place of the user's own. */
  readonly publicKeys?: readonly string[];
  readonly signal?: AbortSignal;
}

export interface WrittenReport {
  readonly path: string;
  readonly collectors: Counts;
  readonly rehearsals: Counts;
  readonly receipts: { readonly total: number; readonly verified: number; readonly retracted: number };
  readonly problems: readonly string[];
}

interface Counts {
  readonly total: number;
  readonly recorded: number;
  readonly stale: number;
}

/** The view as one HTML file that holds the panel's own script and styles, and fetches nothing. */
export async function exportPage(view: EvidenceView): Promise<string> {
  const bundled = (name: string): Promise<string> => readFile(assetPath(name), 'utf8');
  // Older records were masked by fewer rules, and the page travels.
  const masked = maskerFor(...view.folders).all(view);
  return evidencePage(masked, { script: await bundled('webview.js'), style: await bundled('webview.css') });
}

/** Writes the page for the project around `cwd`. */
export async function writeReport({ cwd, out, ledger, publicKeys, signal }: ReportRequest): Promise<WrittenReport> {
  const file = path.resolve(cwd, out);
  const shown = displayPath(file, cwd);
  if (statIfPresent(file)?.isFile() === false) throw new UsageError(`Cannot write ${shown}: it is not a plain file.`);
  if (!statIfPresent(path.dirname(file))?.isDirectory()) {
    throw new UsageError(`Cannot write ${shown}: its folder does not exist.`);
  }
  const { dir } = locateLedger(cwd, ledger);
  if (ledger !== undefined && !statIfPresent(dir)) throw new UsageError(`The ledger ${ledger} does not exist.`);
  const projectFile = findProjectFile(cwd);
  const view = await readEvidenceView({
    folders: [projectFile ? path.dirname(projectFile) : cwd],
    ledger: ledger === undefined ? undefined : dir,
    trustedKeys: publicKeys && readPublicKeys(cwd, publicKeys),
    signal,
  });
  await replaceFile(file, await exportPage(view)).catch((error: unknown) => {
    throw new UndecidedError(`Cannot write ${shown}: ${causeOf(error)}.`);
  });
  const { collectors, rehearsals, receipts } = view;
  return {
    path: shown,
    collectors: countsOf(collectors),
    rehearsals: countsOf(rehearsals),
    receipts: {
      total: receipts.length,
      verified: receipts.filter(({ signature }) => signature.state === 'verified').length,
      retracted: receipts.filter(({ quarantined }) => quarantined).length,
    },
    problems: view.problems.map(({ message }) => message),
  };
}

function countsOf(items: readonly SubjectView[]): Counts {
  return {
    total: items.length,
    recorded: items.filter(({ result }) => result).length,
    stale: items.filter(({ status }) => status.stale.length > 0).length,
  };
}
