import path from 'node:path';
import type { SubjectEvidence } from '../../engine/collector/evidence';
import type { KnownArtifact } from '../../engine/evidence/view';
import { partOf, type Ledger } from '../../host/ledger/layout';
import { namesIn } from '../../host/ledger/read';
import { takingTurns } from '../../host/turns';
import { LedgerReader, newestFirst } from './collector-view';
import { fileState } from './file-state';
import { recordedCollectors } from './read-view';
import { ledgersOf, surveyFolders, type EvidenceScope } from './survey';

type Mention = Omit<KnownArtifact, 'now'>;

// Fewer digits than a short digest has would match by chance.
const DIGEST = /^([0-9a-f]{8,64})(?:…|\.\.\.)?$/i;

/**
 * The files that recorded evidence knows by this sha256, whole or shortened, and whether each still
 * matches. Old records count, so a superseded digest is named too. Files that match come first.
 */
export async function findKnownArtifacts(digest: string, scope: EvidenceScope): Promise<KnownArtifact[]> {
  const prefix = DIGEST.exec(digest)?.[1]?.toLowerCase();
  if (prefix === undefined) return [];
  const reader = new LedgerReader(scope);
  const survey = scope.survey ?? (await surveyFolders(scope.folders, scope.signal));
  const ledgers = await reader.usable(ledgersOf(survey, scope));

  const found = new Map<string, Mention>();
  const keep = (mentions: readonly Mention[]): void => {
    for (const mention of mentions) {
      const key = `${mention.sha256} ${mention.path}`;
      if (mention.sha256.startsWith(prefix) && !found.has(key)) found.set(key, mention);
    }
  };
  const takeTurn = takingTurns(scope.signal);
  for (const file of await recordedCollectors(ledgers, reader.problems, scope.signal)) {
    await takeTurn();
    const histories = await reader.histories(file, ledgers);
    keep(newestFirst(histories.flatMap(({ evidence }) => evidence)).flatMap(mentionsIn));
  }
  for (const ledger of ledgers)
    keep((await reader.problems.unlessUnreadable(ledger.dir, () => storedIn(ledger))) ?? []);

  const known: KnownArtifact[] = [];
  for (const mention of found.values()) known.push({ ...mention, now: await compare(mention) });
  return known.sort((one, other) => Number(other.now === 'matches') - Number(one.now === 'matches'));
}

function mentionsIn(evidence: SubjectEvidence): Mention[] {
  const mention = (role: Mention['role'], file: string, sha256: string | undefined): Mention[] =>
    sha256 ? [{ role, path: file, sha256, collector: evidence.path, recordedAt: evidence.recordedAt }] : [];
  return [
    ...mention('collector', evidence.path, evidence.digest.sha256),
    ...evidence.artifacts.flatMap(({ role, path: file, digest, deployed }) => [
      ...mention(role, file, digest?.sha256),
      ...(deployed ? mention('deployed', deployed.path, deployed.digest?.sha256) : []),
    ]),
    ...[...evidence.legs, ...(evidence.gate?.runs ?? [])].flatMap(({ live }) =>
      [live.before, live.after].flatMap((reading) =>
        reading.exists ? mention('live', live.path, reading.sha256) : [],
      ),
    ),
  ];
}

/** A stored file is named by its digest and its type. */
function storedIn(ledger: Ledger): Mention[] {
  const folder = partOf(ledger, 'logs');
  return namesIn(folder).map((name) => {
    const { name: sha256, ext } = path.parse(name);
    return { role: ext === '.patch' ? 'patch' : 'log', path: path.join(folder, name), sha256 };
  });
}

async function compare({ path: file, sha256 }: Mention): Promise<KnownArtifact['now']> {
  const now = await fileState(file);
  if (now.kind === 'present') return now.sha256 === sha256 ? 'matches' : 'changed';
  return now.kind === 'unreadable' ? 'unreadable' : 'vanished';
}
