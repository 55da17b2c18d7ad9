import type { TextEdit } from '../../text/edits';
import type { Span } from '../../text/span';

export type Severity = 'error' | 'warning' | 'info';

/** What `gateproof explain`, the hover and the reference page say. Its prose is Markdown. */
export interface RuleDoc {
  readonly id: string;
  readonly severity: Severity;
  /** One line. */
  readonly summary: string;
  readonly happens: string;
  readonly why: string;
  readonly remedy: string;
  readonly limits: string;
  /** Tests check that the rule reports each `bad` and that no rule reports a `good`. */
  readonly examples: readonly RuleExample[];
}

export interface RuleExample {
  /** Decides the language, such as `deploy.sh` or `collect.py`. */
  readonly fileName: string;
  readonly bad: string;
  readonly good: string;
}

export interface Rule<Checked> extends RuleDoc {
  check(checked: Checked): readonly Problem[];
}

export interface Problem {
  readonly span: Span;
  /** States the fact, on one line. */
  readonly message: string;
  /** Where this case differs from the rule's default. */
  readonly severity?: Severity;
  /** Best first. */
  readonly fixes?: readonly Fix[];
  readonly related?: readonly Related[];
  /** For a problem in a heredoc, an offset on the line that opens it: a suppression goes there. */
  readonly opener?: number;
  /** How many layers of quoting lie round its script, as round that of `bash -c`. */
  readonly nesting?: number;
  /** For a script that is itself a body, as in `RUN <<EOF`: the finding stands at that `<<`. */
  readonly atHostOpener?: boolean;
}

export interface Related {
  readonly span: Span;
  readonly message: string;
}

export interface Fix {
  /** Gives the instruction. */
  readonly title: string;
  /**
   * Only safe fixes run on save and under `--fix`. A fix is safe only where no run gets past the text as it
   * stands: nothing in a script that works can prove that its author meant something else.
   */
  readonly safety: 'safe' | 'unsafe';
  readonly edits: readonly TextEdit[];
}

export interface Finding extends Problem {
  readonly rule: string;
  readonly severity: Severity;
}

export interface CheckOutcome {
  readonly findings: readonly Finding[];
  /** Set when part of the text could not be analysed, so that few findings do not pass for a clean file. */
  readonly incomplete?: { readonly offset: number; readonly why: string };
}

export function runRules<Checked>(rules: readonly Rule<Checked>[], checked: Checked): Finding[] {
  const findings: Finding[] = [];
  for (const rule of rules) {
    for (const problem of rule.check(checked))
      findings.push({ ...problem, rule: rule.id, severity: problem.severity ?? rule.severity });
  }
  return findings;
}
