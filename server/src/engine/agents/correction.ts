import type { Document } from '../check/document';
import { printsValue } from '../check/rules/context/commands';
import type { Passage } from '../check/rules/context/passage';
import { scriptOf } from '../check/rules/context/script';
import { sitesIn } from '../check/rules/context/site';
import { quote } from '../check/rules/context/wording';
import type { CheckOutcome } from '../check/rules/rule';
import { Quotation } from '../check/rules/string/quotation';
import { backtickCommandsIn } from '../check/syntax/shell/backtick-commands';
import type { ShellSource } from '../check/syntax/shell/source';
import { forEachStringAt } from '../check/syntax/shell/strings/read';
import { LineIndex } from '../text/lines';
import { offsetsOf } from '../text/matches';

/** A refused command with its fixes applied. */
export interface Correction {
  readonly text: string;
  /** What the fixes did not mend, and what still expands in the texts that they changed. One sentence each. */
  readonly left: readonly string[];
}

const MOST_LISTED = 10;

/** What only the author can decide about a text that the fixes changed. */
const DOUBTS: readonly [(passage: Passage, original: string) => string[], (listed: string) => string][] = [
  [stillLive, (listed) => `The shell still fills in ${listed}. Escape what is meant as text.`],
  [
    runLater,
    (listed) => `The shell that gets this text still runs ${listed}. Put what is meant as text in single quotes.`,
  ],
  [escapedValues, (listed) => `The escape makes text of ${listed}. Where you want the output, write \`$(...)\`.`],
  [halved, (listed) => `The shell still halves ${listed}. Double it where both backslashes should arrive.`],
];

/** `document` and `outcome` are those of the corrected text. */
export function correctionOf(original: string, text: string, document: Document, outcome: CheckOutcome): Correction {
  const lines = new LineIndex(text);
  const faults = outcome.findings.filter(({ severity }) => severity !== 'info');
  const left = faults
    .slice(0, MOST_LISTED)
    .map(({ rule, span, message }) => `Line ${lines.lineOf(span.start)}, ${rule}: ${message}`);
  if (faults.length > MOST_LISTED) left.push(`And ${faults.length - MOST_LISTED} more findings.`);
  if (outcome.incomplete) left.push(`It was not fully checked: ${outcome.incomplete.why}.`);
  const changed = document.blocks.flatMap(({ source }) => changedTexts(source, original));
  for (const [find, sentence] of DOUBTS) {
    const found = [...new Set(changed.flatMap((passage) => find(passage, original)))];
    const listed = found.slice(0, MOST_LISTED).map((written) => quote(written));
    if (found.length > 0) left.push(sentence(listed.join(', ') + (found.length > MOST_LISTED ? ' and more' : '')));
  }
  return { text, left };
}

function changedTexts(source: ShellSource, original: string): Passage[] {
  const texts: Passage[] = [...sitesIn(source)];
  const script = scriptOf(source);
  forEachStringAt(source, offsetsOf(source.text, '"'), (string) => {
    if (string.isDoubleQuoted) texts.push(new Quotation(string, script));
  });
  // A string that only wraps a heredoc is not the text that changed.
  const isWrapper = ({ body }: Passage): boolean => /^\$\([^\n]*<</.test(body);
  return texts.filter((passage) => !original.includes(passage.body) && !isWrapper(passage));
}

function stillLive(passage: Passage, original: string): string[] {
  return passage.expansions
    .map((span) => passage.textOf(span))
    .filter((written) => !written.includes('<<') && original.includes(written));
}

/** Backticks that one escape has only handed on to the next shell. */
function runLater({ body, format, kind }: Passage, original: string): string[] {
  if (format !== 'shell') return [];
  const received = body.replace(kind === 'string' ? /\\([$`\\"])/g : /\\([$`\\])/g, '$1');
  return backtickCommandsIn(received).filter((code) => original.includes(`\`${code}\``));
}

function escapedValues({ body, format }: Passage, original: string): string[] {
  const codes = format === 'shell' ? [] : Array.from(body.matchAll(/\\`([^`\n]{1,200})\\`/g), ([, code = '']) => code);
  return codes.filter((code) => printsValue(code) && original.includes(`\`${code}\``));
}

/** An author who forgot that backticks run may not have meant `\\` as an escape either. */
function halved({ body, format, kind }: Passage): string[] {
  return kind === 'heredoc' && format !== 'shell' && /(?<!\\)\\\\(?![\\$`\n])/.test(body) ? ['\\\\'] : [];
}
