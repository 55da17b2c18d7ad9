import type { Document } from '../check/document';
import { sitesIn } from '../check/rules/context/site';
import { quote } from '../check/rules/context/wording';
import type { CheckOutcome } from '../check/rules/rule';
import type { Expansion } from '../check/syntax/shell/heredocs/heredoc';
import type { ShellSource } from '../check/syntax/shell/source';
import { forEachStringAt } from '../check/syntax/shell/strings/read';
import { LineIndex } from '../text/lines';
import { offsetsOf } from '../text/matches';
import { textOf, type Span } from '../text/span';

/** A refused command with its fixes applied. */
export interface Correction {
  readonly text: string;
  /** What the fixes did not mend, and what still expands in the texts that they changed. One sentence each. */
  readonly left: readonly string[];
}

const MOST_LISTED = 10;

/** `document` and `outcome` are those of the corrected text. */
export function correctionOf(original: string, text: string, document: Document, outcome: CheckOutcome): Correction {
  const lines = new LineIndex(text);
  const faults = outcome.findings.filter(({ severity }) => severity !== 'info');
  const left = faults
    .slice(0, MOST_LISTED)
    .map(({ rule, span, message }) => `Line ${lines.lineOf(span.start)}, ${rule}: ${message}`);
  if (faults.length > MOST_LISTED) left.push(`And ${faults.length - MOST_LISTED} more findings.`);
  if (outcome.incomplete) left.push(`It was not fully checked: ${outcome.incomplete.why}.`);
  const live = [...new Set(document.blocks.flatMap(({ source }) => liveInChangedTexts(source, original)))];
  if (live.length > 0) {
    const listed = live.slice(0, MOST_LISTED).map((written) => quote(written));
    left.push(
      `The shell still fills in ${listed.join(', ')}${live.length > MOST_LISTED ? ' and more' : ''}. Escape what is meant as text.`,
    );
  }
  return { text, left };
}

function liveInChangedTexts(source: ShellSource, original: string): string[] {
  const texts: { readonly body: Span; readonly expansions: readonly Expansion[] }[] = sitesIn(source).map(
    ({ heredoc }) => heredoc,
  );
  forEachStringAt(source, offsetsOf(source.text, '"'), (string) => texts.push(string));
  return texts.flatMap(({ body, expansions }) => {
    // A string that only wraps a heredoc is not the text that changed.
    const live = expansions
      .map((span) => textOf(source.text, span))
      .filter((written) => !written.includes('<<') && original.includes(written));
    return live.length > 0 && !original.includes(textOf(source.text, body)) ? live : [];
  });
}
