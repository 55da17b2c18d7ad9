import { homedir } from 'node:os';
import type { CollectorView, EvidenceView, ReceiptView, SubjectView } from '../../engine/evidence/view';
import { FIX_REASONS } from '../../engine/fix/reasons';
import { PROBE_REASONS, WATCHED_PATH_CHANGED } from '../../engine/collector/reasons';
import { REHEARSAL_REASONS } from '../../engine/rehearse/reasons';
import { EDITOR_WORDS } from '../../engine/evidence/words';
import type { ReasonDoc } from '../../engine/reason-doc';
import { RUN_REASONS } from '../../engine/test-log/reasons';
import { GATE_VERSION } from '../../engine/version';
import { defaultKeyFile } from '../../host/ledger/key-files';
import type { Ledger } from '../../host/ledger/layout';
import { takingTurns } from '../../host/turns';
import type { PublicKey } from '../../engine/ledger/receipt/keys';
import { ownPublicKeys } from '../ledger/keys';
import { listReceipts } from '../ledger/list-receipts';
import { readLatestEvidence } from '../ledger/read-evidence';
import { LedgerReader, newestFirst } from './collector-view';
import { isReceipt, receiptViews } from './receipt-views';
import { trackRehearsals, type TrackedRehearsal } from './rehearsal-views';
import { ledgersOf, surveyFolders, type EvidenceScope, type Problems, type Survey } from './survey';
import type { Tracked } from './tracked';

type Draw = <View extends SubjectView>(tracked: Tracked<View>) => View;

export interface ViewRequest extends EvidenceScope {
  /** The keys whose signatures count. By default, the user's own. */
  readonly trustedKeys?: readonly PublicKey[];
  /** Takes the readings, and draws each in place of the plain view of what is on disk. */
  readonly adopt?: (collectors: readonly Tracked<CollectorView>[], rehearsals: readonly TrackedRehearsal[]) => Draw;
}

/** Everything that the panel shows. What cannot be read becomes a problem in the view, and hides nothing else. */
export async function readEvidenceView(request: ViewRequest): Promise<EvidenceView> {
  const { folders, signal, sessions = [] } = request;
  const readAt = new Date().toISOString();
  const reader = new LedgerReader(request);
  const survey = request.survey ?? (await surveyFolders(folders, signal));
  // A broken project file is a problem even where no collector is left to show it.
  for (const projectFile of survey.projectFiles) await reader.settings(projectFile);
  const ledgers = await reader.usable(ledgersOf(survey, request));

  const takeTurn = takingTurns(signal);
  const collectors: Tracked<CollectorView>[] = [];
  const recorded = await recordedCollectors(ledgers, reader.problems, signal);
  const inMemory = [...sessions].flatMap(([key, { unrecorded = [] }]) =>
    unrecorded.some((each) => 'legs' in each) ? key : [],
  );
  for (const file of new Set([...survey.collectors, ...recorded, ...inMemory])) {
    await takeTurn();
    collectors.push(await reader.track(file, ledgers));
  }
  const rehearsals = await trackRehearsals(reader, { ...survey, ledgers }, request);
  const draw: Draw = request.adopt?.(collectors, rehearsals) ?? ((tracked) => tracked.view());
  return {
    folders,
    home: homedir(),
    collectors: collectors.map(draw).sort((one, other) => (one.name < other.name ? -1 : 1)),
    rehearsals: rehearsals.map(draw),
    receipts: await readReceipts(ledgers, reader.problems, request),
    problems: reader.problems.all,
    explanations: {
      probe: explain(PROBE_REASONS),
      rehearsal: explain(REHEARSAL_REASONS),
      run: explain({ ...RUN_REASONS, WATCHED_PATH_CHANGED }),
      fix: explain(FIX_REASONS),
      words: EDITOR_WORDS,
    },
    readAt,
    gateVersion: GATE_VERSION,
  };
}

export async function readRehearsals(survey: Survey, scope: EvidenceScope): Promise<TrackedRehearsal[]> {
  const reader = new LedgerReader(scope);
  return trackRehearsals(reader, { ...survey, ledgers: await reader.usable(ledgersOf(survey, scope)) }, scope);
}

/** Any file can be probed, so the ledgers know collectors that no walk finds. */
export async function recordedCollectors(
  ledgers: readonly Ledger[],
  problems: Problems,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const files = new Set<string>();
  for (const ledger of ledgers) {
    const latest = await problems.unlessUnreadable(ledger.dir, () => readLatestEvidence(ledger, signal));
    problems.addDamaged(latest?.damaged ?? []);
    for (const subject of latest?.subjects ?? []) files.add(subject.path);
  }
  return [...files];
}

async function readReceipts(
  ledgers: readonly Ledger[],
  problems: Problems,
  { trustedKeys, signal }: ViewRequest,
): Promise<ReceiptView[]> {
  const trusted = trustedKeys ?? (await problems.unlessUnreadable(defaultKeyFile(), () => ownPublicKeys(homedir())));
  const lists: ReceiptView[][] = [];
  for (const ledger of ledgers) {
    const listing = await problems.unlessUnreadable(ledger.dir, () => listReceipts(ledger, trusted ?? [], signal));
    if (!listing) continue;
    problems.addDamaged(listing.damaged.filter((damaged) => !isReceipt(ledger, damaged)));
    lists.push(await receiptViews(ledger, listing));
  }
  return lists.length > 1 ? newestFirst(lists.flat()) : lists.flat();
}

function explain(docs: Readonly<Record<string, ReasonDoc>>): Record<string, string> {
  return Object.fromEntries(Object.values(docs).map(({ id, meaning }) => [id, meaning]));
}
