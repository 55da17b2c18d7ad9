import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ArtifactEvidence, DeployedCopy, SubjectEvidence } from '../../engine/collector/evidence';
import { whyPrivate } from '../run/secrets';
import type { Digest } from '../../engine/text/digest';
import { resolveLinks, statIfPresent } from '../../host/files/paths';
import { sha256IfReadable, SMALL_FILE_BYTES } from '../../host/files/file-digest';
import type { Collector } from './collector';

/** The collector, the suite's script and the configured artifacts, each once and beside its deployed copy. */
export async function artifactsOf(collector: Collector, suiteScript?: string): Promise<ArtifactEvidence[]> {
  const { artifacts } = collector.settings;
  const files = new Set([collector.file, ...(suiteScript ? [suiteScript] : []), ...artifacts.map(({ path }) => path)]);
  const describe = async (file: string): Promise<ArtifactEvidence> => {
    const role = file === collector.file ? 'collector' : file === suiteScript ? 'suite' : 'artifact';
    const digest = role === 'collector' ? collector.digest : await digestOfFile(file);
    const deployed = artifacts.find(({ path }) => path === file)?.deployed;
    return {
      role,
      path: file,
      digest,
      ...(deployed && { deployed: await compare(deployed, file, digest, collector) }),
    };
  };
  return Promise.all([...files].map(describe));
}

/** Adds each file that holds a causing line, so that the evidence turns stale when that line is mended. */
export async function withCausingFiles(evidence: SubjectEvidence): Promise<SubjectEvidence> {
  const { artifacts, gate, changes = [] } = evidence;
  const caused = [evidence, gate, ...changes, ...(gate?.changes ?? [])];
  const known = new Set(artifacts.map(({ path }) => resolveLinks(path)));
  const files = [...new Set(caused.flatMap((each) => each?.cause?.path ?? []))].filter(
    (file) => !known.has(resolveLinks(file)),
  );
  const describe = async (path: string): Promise<ArtifactEvidence> => ({
    role: 'artifact',
    path,
    digest: await digestOfFile(path),
  });
  return { ...evidence, artifacts: [...artifacts, ...(await Promise.all(files.map(describe)))] };
}

async function compare(
  deployed: string,
  candidate: string,
  candidateDigest: Digest | null,
  { file, mask }: Collector,
): Promise<DeployedCopy> {
  const digest = await digestOfFile(deployed);
  const copy = { path: deployed, digest, identical: digest !== null && digest.sha256 === candidateDigest?.sha256 };
  if (copy.identical) return { ...copy, linesAdded: 0, linesRemoved: 0 };
  if (!digest || !candidateDigest || Math.max(digest.bytes, candidateDigest.bytes) > SMALL_FILE_BYTES) return copy;
  const { diffTexts } = await import('../../engine/run/text-diff');
  const diff = diffTexts(readFileSync(deployed), readFileSync(candidate), { file: candidate, mask });
  const noDiff = whyPrivate(deployed, dirname(file)) ?? whyPrivate(candidate, dirname(file));
  return { ...copy, ...diff, ...(noDiff && { diff: undefined, noDiff }) };
}

/** An artifact may be a build product of any size, so it is streamed. */
async function digestOfFile(file: string): Promise<Digest | null> {
  if (!statIfPresent(file)?.isFile()) return null;
  let [bytes, feeds, unfinished] = [0, 0, 0];
  const onChunk = (chunk: Buffer): void => {
    bytes += chunk.length;
    for (let feed = chunk.indexOf('\n'); feed >= 0; feed = chunk.indexOf('\n', feed + 1)) feeds++;
    unfinished = chunk.lastIndexOf('\n') === chunk.length - 1 ? 0 : 1;
  };
  const sha256 = await sha256IfReadable(file, { onChunk });
  return sha256 === undefined ? null : { sha256, bytes, lines: feeds + unfinished };
}
