import path from 'node:path';
import type { DigestPair, SubjectEvidence } from '../../engine/collector/evidence';
import { mapEvidencePaths } from '../../engine/collector/paths';
import { andThen } from '../../engine/result';
import type { PassedPair } from '../../engine/evidence/view';
import type { DamagedFile, EvidenceHistory, LatestEvidence } from '../../engine/ledger/contents';
import { evidenceFiles } from '../../host/ledger/evidence-files';
import { checkFormat } from '../../host/ledger/format';
import { evidenceFolder, partOf, type Ledger } from '../../host/ledger/layout';
import { namesIn, readBounded } from '../../host/ledger/read';
import { mapInTurns } from '../../host/turns';
import { fromStoredPath, toStoredPath } from './stored-paths';

/** An older record never stands in for a damaged newest one: that could show a refused collector as admitted. */
export async function readLatestEvidence(ledger: Ledger, signal?: AbortSignal): Promise<LatestEvidence> {
  const formatDamage = checkFormat(ledger);
  const top = partOf(ledger, 'evidence');
  const newest = await mapInTurns(namesIn(top), (name) => evidenceFiles(path.join(top, name)).slice(0, 1), signal);
  const { evidence, damaged } = await readRecords(ledger, newest.flat(), signal);
  return { subjects: evidence.sort((a, b) => (a.path < b.path ? -1 : 1)), damaged: [...formatDamage, ...damaged] };
}

/** All that was recorded of one collector, or only its `most` newest records. */
export async function readEvidenceHistory(
  ledger: Ledger,
  collector: string,
  { most, signal }: { readonly most?: number; readonly signal?: AbortSignal } = {},
): Promise<EvidenceHistory> {
  const files = evidenceFiles(evidenceFolder(ledger, toStoredPath(ledger, collector))).slice(0, most);
  const { evidence, damaged } = await readRecords(ledger, files, signal);
  return { evidence, pairs: passedPairs(evidence), damaged };
}

/** The last pair other than this one that passed the gate. */
export async function supersededPair(
  ledger: Ledger,
  collector: string,
  pair: DigestPair,
): Promise<DigestPair | undefined> {
  const earlier = (await readEvidenceHistory(ledger, collector)).pairs.find((passed) => !samePair(passed, pair));
  return earlier && { collectorSha256: earlier.collectorSha256, suiteSha256: earlier.suiteSha256 };
}

async function readRecords(
  ledger: Ledger,
  files: readonly string[],
  signal: AbortSignal | undefined,
): Promise<{ evidence: SubjectEvidence[]; damaged: DamagedFile[] }> {
  const evidence: SubjectEvidence[] = [];
  const damaged: DamagedFile[] = [];
  if (files.length === 0) return { evidence, damaged };
  const { parseEvidence } = await import('../../engine/ledger/evidence-schema');
  const read = (file: string): void => {
    const parsed = andThen(readBounded(file), parseEvidence);
    if (!parsed.ok) damaged.push({ file, why: parsed.problem });
    else evidence.push(mapEvidencePaths(parsed.value, (stored) => fromStoredPath(ledger, stored)));
  };
  await mapInTurns(files, read, signal);
  return { evidence, damaged };
}

function passedPairs(evidence: readonly SubjectEvidence[]): PassedPair[] {
  const passes = evidence.flatMap(({ gate, recordedAt }) =>
    gate?.outcome === 'passed' && gate.pair ? [{ ...gate.pair, recordedAt, runs: gate.runs.length }] : [],
  );
  return passes.filter((pair, index) => !samePair(pair, passes[index - 1]));
}

function samePair(pair: DigestPair, other: DigestPair | undefined): boolean {
  return pair.collectorSha256 === other?.collectorSha256 && pair.suiteSha256 === other.suiteSha256;
}
