import type { Substitution } from '../../syntax/shell/heredocs/heredoc';
import { backtickSpans, intentOf, type Intent } from '../context/backticks';
import { isComment, printsValue } from '../context/commands';
import { acts, commandsIn } from '../context/effects';
import { escapeFix, insertion, problemAt, setByScript } from '../context/escape';
import { isTalkedAbout, wordingOf } from '../context/sentences';
import { outcome, quote } from '../context/wording';
import type { Problem, Rule } from '../rule';
import type { Quotation } from './quotation';
import { withSingleQuotes } from './single-quotes';

export const backtickRuns: Rule<Quotation> = {
  id: 'string/backtick-runs',
  severity: 'error',
  summary: 'Backticks in a double-quoted message or program run as a command.',
  happens: 'Between double quotes, the shell runs what stands in backticks and puts the output in its place.',
  why: 'A commit message that mentions a command runs it, and then leaves it out.',
  remedy: 'Use single quotes, or put a backslash before each backtick.',
  limits: 'A whole value, a part of a path and a command such as `date` count as deliberate.',
  examples: [
    {
      fileName: 'commit.sh',
      bad: 'git commit -m "Speed up `make clean`"\n',
      good: "git commit -m 'Speed up `make clean`'\n",
    },
  ],
  check(quotation) {
    const spans = backtickSpans(quotation).filter((span) => isAmongText(quotation, span));
    const judged = spans.map((span) => ({ span, intent: span.closed ? intentOf(quotation, span) : 'text' }));
    // A message has one author: whoever quotes one name in backticks does not take a value from the next pair.
    const quotesNames = quotation.isMessage && judged.some(({ intent }) => intent === 'text');
    const problems = judged.flatMap(({ span, intent }) =>
      intent === 'value' && !quotesNames ? [] : report(quotation, span, intent),
    );
    return withSingleQuotes(quotation, problems);
  },
};

function isAmongText(quotation: Quotation, span: Substitution): boolean {
  if (quotation.body.trim().length === span.end - span.start) return false;
  const { body, script, isMessage, isSource, format } = quotation;
  const around = quotation.around(span.closed ? span : { start: span.start, end: span.start + 1 });
  if (
    isSource ||
    format === 'javascript' ||
    format === 'sql' ||
    (body.includes('\n') && (isMessage || isComment(around)))
  )
    return true;
  if (isTalkedAbout(span.code, around) && acts(commandsIn(span.code) ?? [])) return true;
  const wording = wordingOf(around);
  if (isMessage || format === 'markdown') return wording !== 'none' || /^\s*[-*] /.test(around.before);
  if (script.source.typedByAgent) return wording !== 'none' || /\w \S*$/.test(around.before);
  return wording === 'clear' || (format === 'json' && /\w $/.test(around.before));
}

function report(quotation: Quotation, span: Substitution, intent: Intent): Problem {
  const { start, code } = span;
  if (!span.closed) {
    const fix = {
      title: 'Escape it, so that it stays text',
      safety: 'unsafe',
      edits: [insertion(start, '\\')],
    } as const;
    const message = 'This backtick has no partner, so the shell stops with a syntax error.';
    return problemAt(quotation, { start, end: start + 1 }, message, fix);
  }
  let message = `The shell runs ${quote(code)} as a command, so ${outcome(quotation, span)} with its output in the gap.`;
  if (code.trim() === '')
    message = `The shell takes these backticks for an empty command, so ${outcome(quotation, span)}.`;
  const isSafe = intent === 'text' && !mayEndInValue(quotation, span);
  return problemAt(
    quotation,
    span,
    message,
    escapeFix(quotation, span, isSafe ? 'safe' : 'unsafe', setByScript(quotation)),
  );
}

/** A script's `git commit -m "Nightly build `build-name`"` reads as well with the output in it. */
function mayEndInValue(quotation: Quotation, span: Substitution): boolean {
  const around = quotation.around(span);
  if (quotation.script.source.typedByAgent || quotation.isSource || quotation.body.includes('\n')) return false;
  return around.after === '' && (wordingOf(around) !== 'clear' || printsValue(span.code));
}
