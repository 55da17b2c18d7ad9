import type { TextEdit } from '../../../text/edits';
import { SpanSet } from '../../../text/span-set';
import { problemAt } from '../context/escape';
import type { Rule } from '../rule';
import type { Quotation } from './quotation';
import { usesOf } from './uses';

export const literalNewline: Rule<Quotation> = {
  id: 'string/literal-newline',
  severity: 'warning',
  summary: 'A `\\n` in a commit message or comment stays two characters.',
  happens: 'Neither the shell nor `git` and `gh` turn `\\n` between quotes into a line break.',
  why: 'The whole message becomes one long subject line, with backslashes in it.',
  remedy: "Break the line between the quotes, give `-m` once for each paragraph, or write `$'…'`.",
  limits:
    'A `\\n` that stands as a word, in code, in inner quotes or in a path is not reported, nor one in a message with real line breaks.',
  examples: [
    {
      fileName: 'commit.sh',
      bad: 'git commit -m "Check the download\\n\\nCompare the digest first."\n',
      good: 'git commit -m "Check the download" -m "Compare the digest first."\n',
    },
  ],
  check(quotation) {
    const { body } = quotation;
    if (!body.includes('\\n') || body.includes('\n')) return [];
    const use = usesOf(quotation).find(({ isForVersionControl }) => isForVersionControl);
    if (!use) return [];
    const edits = lineBreaksIn(quotation);
    const [first] = edits;
    if (!first) return [];
    const message = `${use.receiver.program} keeps \`\\n\` as a backslash and a letter, so the message has no line break here.`;
    // A fenced block that still runs gets its line breaks with the rest, once it is escaped.
    const mustWait = quotation.expansions.some((span) => /^`.*\\n/.test(quotation.textOf(span)));
    const fix = { title: 'Use real line breaks', safety: 'unsafe', edits } as const;
    return [problemAt(quotation, first, message, mustWait ? undefined : fix)];
  },
};

/** Fence marks, code spans, inner quotes and other escapes are matched so that they are passed over. */
const BREAKS =
  /(?:\\?`){3}|\\?`[^`]{0,200}`|\\?"[^"]{0,80}"|(?<![\p{L}\d])'(?![\s\\]{2})[^']{0,80}'(?![\p{L}\d])|((?:\\n)+)|\\[^]/gu;
/** A drive, a domain, another folder or a file's extension in the same word. */
const PATH = /\b[A-Za-z]:\\|^[A-Z]{4,}\\|\\[^n"$`\\]|\\n[a-z]\w*\.[a-z]{1,4}$/;
/** No line ends in a blank or an opening mark and is followed by one that goes on with its sentence or closes the mark. */
const OPEN_BEFORE = /(?:^|[\s'"([^/]|\\r)$/;
const GOES_ON_AFTER = /^(?:$|[a-z'".,;:)\]/]|[ -][a-z]|\\")/;

function lineBreaksIn(quotation: Quotation): TextEdit[] {
  const live = new SpanSet(quotation.expansions);
  return Array.from(quotation.body.matchAll(BREAKS)).flatMap(({ 1: run, index }) => {
    const start = quotation.string.body.start + index;
    if (run === undefined || live.has(start)) return [];
    const span = { start, end: start + run.length };
    const { before, after } = quotation.around(span);
    const word = `${/\S*$/.exec(before)?.[0]}${run}${/^\S*/.exec(after)?.[0]}`;
    const isNamed = OPEN_BEFORE.test(before) && GOES_ON_AFTER.test(after);
    const isBreak = !isNamed && (run.length > 2 || !/^[a-z]/.test(after) || !PATH.test(word));
    return isBreak ? { ...span, text: '\n'.repeat(run.length / 2) } : [];
  });
}
