import path from 'node:path';
import type { SubjectEvidence } from '../../engine/collector/evidence';
import { mapEvidencePaths } from '../../engine/collector/paths';
import { secretRedactor } from '../../engine/run/redact';
import { displayPath } from '../../host/files/paths';
import { readSourceFile } from '../../host/files/source-file';

export type ShownEvidence = SubjectEvidence & { readonly receipt?: string };

/** With paths relative to the working folder, where they lie inside it. */
export function forOutput(evidence: SubjectEvidence, cwd: string, receipt?: string): ShownEvidence {
  const relative = (file: string): string => displayPath(file, cwd);
  return { ...mapEvidencePaths(evidence, relative), ...(receipt && { receipt: relative(receipt) }) };
}

/** The text of each file that a deciding cause names, by its path as the evidence gives it. */
export function causeSources(subjects: readonly SubjectEvidence[], cwd: string): Map<string, string> {
  const sources = new Map<string, string>();
  for (const cause of subjects.flatMap(({ cause: own, gate }) => own ?? gate?.cause ?? [])) {
    const source = readSourceFile(path.resolve(cwd, cause.path), true);
    if (source.kind === 'text') sources.set(cause.path, secretRedactor(process.env)(source.text));
  }
  return sources;
}
