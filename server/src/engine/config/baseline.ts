import { sha256 } from '../text/digest';
import { lineAround, textOf, type Span } from '../text/span';

export const BASELINE_VERSION = 1;

/** Findings that a team has accepted for now. */
export interface BaselineEntry {
  /** Relative to the baseline, with forward slashes. */
  readonly path: string;
  readonly rule: string;
  readonly fingerprint: string;
  readonly count: number;
}

interface Spotted {
  readonly rule: string;
  readonly span: Span;
}

/** Of the finding's line without its blanks at either end, so that moving or indenting the line keeps it. */
export function fingerprintOf(text: string, { rule, span }: Spotted): string {
  return sha256(`${rule}\n${textOf(text, lineAround(text, span.start)).trim()}`).slice(0, 32);
}

/** The findings of one file that its entries do not cover. Each entry covers at most `count` of them. */
export function notInBaseline<Found extends Spotted>(
  text: string,
  findings: readonly Found[],
  entries: readonly BaselineEntry[],
): Found[] {
  const allowance = new Map(entries.map(({ fingerprint, count }) => [fingerprint, count]));
  return findings.filter((finding) => {
    const fingerprint = fingerprintOf(text, finding);
    const left = allowance.get(fingerprint) ?? 0;
    allowance.set(fingerprint, left - 1);
    return left <= 0;
  });
}

export function baselineEntries(path: string, text: string, findings: readonly Spotted[]): BaselineEntry[] {
  const entries = new Map<string, BaselineEntry>();
  for (const finding of findings) {
    const fingerprint = fingerprintOf(text, finding);
    entries.set(fingerprint, {
      path,
      rule: finding.rule,
      fingerprint,
      count: (entries.get(fingerprint)?.count ?? 0) + 1,
    });
  }
  return [...entries.values()];
}
