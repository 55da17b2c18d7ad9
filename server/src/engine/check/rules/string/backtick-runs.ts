import { MOST_FINDINGS } from '../../limits';
import type { Substitution } from '../../syntax/shell/heredocs/heredoc';
import { backtickSpans, fixesForAgent, isMeantAsText, isNoCommand } from '../context/backticks';
import { isComment, printsValue } from '../context/commands';
import { acts, commandsIn } from '../context/effects';
import { insertion } from '../../../text/edits';
import { escapeFix, problemAt, setByScript } from '../context/escape';
import { isTalkedAbout, wordingOf } from '../context/sentences';
import { outcome, quote } from '../context/wording';
import type { Fix, Problem, Rule } from '../rule';
import type { Quotation } from './quotation';
import { withSingleQuotes } from './single-quotes';

export const backtickRuns: Rule<Quotation> = {
  id: 'string/backtick-runs',
  severity: 'error',
  summary: 'Backticks in a double-quoted message or program run as a command.',
  happens: 'Between double quotes, the shell runs what stands in backticks and puts the output in its place.',
  why: 'A commit message that mentions a command runs it, and then leaves it out.',
  remedy: 'Use single quotes, or put a backslash before each backtick.',
  limits:
    "A whole value, a part of a path and a command such as `date` count as deliberate, except in an argument of a coding agent's command. Outside quotes, only an agent's backticks are reported, and only where they give no value.",
  examples: [
    {
      fileName: 'commit.sh',
      bad: 'git commit -m "Speed up `make clean`"\n',
      good: "git commit -m 'Speed up `make clean`'\n",
    },
  ],
  check(quotation) {
    const problems = mistakesIn(quotation)
      .slice(0, MOST_FINDINGS + 1)
      .map((span) => report(quotation, span));
    return withSingleQuotes(quotation, problems);
  },
};

function mistakesIn(quotation: Quotation): Substitution[] {
  const { script, string } = quotation;
  const live = backtickSpans(quotation);
  const isValue = (span: Substitution): boolean =>
    !string.argument && printsValue(span.code) && !/\s/.test(Object.values(quotation.around(span)).join(''));
  if (isBare(quotation)) return live.filter((span) => givesNoValue(quotation, span));
  if (script.source.typedByAgent) return live.filter((span) => !isValue(span));
  const spans = live.filter((span) => isAmongText(quotation, span));
  const quoted = spans.filter((span) => !span.closed || isMeantAsText(quotation, span));
  // A message has one author: whoever quotes one name in backticks does not take a value from the next pair.
  return quoted.length > 0 && quotation.isMessage ? spans : quoted;
}

function isBare({ string: { opener } }: Quotation): boolean {
  return opener.start === opener.end;
}

/** Outside quotes, backticks are the old way to take a value. They are a mistake only where they can give none. */
function givesNoValue(quotation: Quotation, { code, closed }: Substitution): boolean {
  const { string, script, isMessage, isPattern } = quotation;
  if (!closed || printsValue(code)) return false;
  if (isNoCommand(code)) return true;
  // Whoever keeps the output of `make` in a variable means it to run.
  if (string.assignedTo !== undefined && quotation.body === `\`${code}\``) return false;
  const takesText = isMessage || isPattern || (string.role === 'path' && quotation.body !== `\`${code}\``);
  return acts(commandsIn(code) ?? []) || (takesText && /^[\w-]+$/.test(code) && !script.hasFunction(code));
}

function isAmongText(quotation: Quotation, span: Substitution): boolean {
  if (quotation.body.trim().length === span.end - span.start) return false;
  const { body, isMessage, isSource, format } = quotation;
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
  return wording === 'clear' || (format === 'json' && /\w $/.test(around.before));
}

function report(quotation: Quotation, span: Substitution): Problem {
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
  const escape = isBare(quotation) ? quoteFix(quotation, span) : escapeFix(quotation, span, setByScript(quotation));
  const problem = problemAt(quotation, span, message, escape);
  return quotation.script.source.typedByAgent ? { ...problem, fixes: fixesForAgent(quotation, span, escape) } : problem;
}

function quoteFix({ string }: Quotation, { start, end, code }: Substitution): Fix | undefined {
  if (code.includes("'") || string.setting.inBackticks) return undefined;
  const edits = [insertion(start, "'"), insertion(end, "'")];
  return { title: 'Put it in single quotes, so that it stays text', safety: 'unsafe', edits };
}
