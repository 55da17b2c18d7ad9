import type { Fix, Severity } from '../../engine/check/rules/rule';
import type { Range } from './positioned';

/** What the SARIF and GitHub writers take, from `check` or any other command. */
export interface AnnotatedRun {
  readonly rules: readonly DescribedRule[];
  readonly annotations: readonly Annotation[];
  /** What could not be decided. */
  readonly undecided: readonly Remark[];
  /** Whether there was something to judge, and all of it was judged. */
  readonly isComplete: boolean;
}

export interface DescribedRule {
  readonly id: string;
  readonly severity: Severity;
  readonly summary: string;
  readonly description: string;
  readonly remedy: string;
  readonly markdown?: string;
}

/** A file, a line of it, or a range. The path starts at the repository's root, or is absolute. */
export interface Place extends Partial<Range> {
  readonly path: string;
}

export interface Remark {
  readonly message: string;
  readonly place?: Place;
}

export interface Annotation extends Remark {
  readonly rule: string;
  readonly severity: Severity;
  readonly related?: readonly Remark[];
  /** Stays the same when the line moves. */
  readonly fingerprint?: string;
  readonly fixes?: readonly PlacedFix[];
}

export interface PlacedFix extends Pick<Fix, 'title' | 'safety'> {
  readonly path: string;
  readonly edits: readonly (Range & { readonly text: string })[];
}
