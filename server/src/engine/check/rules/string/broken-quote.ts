import { replacements } from '../../../text/edits';
import { problemAt } from '../context/escape';
import { quote } from '../context/wording';
import type { Fix, Problem, Rule } from '../rule';
import type { Quotation } from './quotation';

export const brokenQuote: Rule<Quotation> = {
  id: 'string/broken-quote',
  severity: 'warning',
  summary: 'An apostrophe or an inner quote ends a quoted text early.',
  happens: 'The shell takes the mark for the end of the string. It drops the mark, and splits what follows at blanks.',
  why: 'The command gets part of a message, program or JSON text, and the rest as further arguments.',
  remedy: "Write `'\\''` for an apostrophe between single quotes, and `\\\"` between double quotes.",
  limits:
    'Inner quotes are reported in messages, programs and JSON, and not round a variable. Those round one word of an `echo` are reported only in the command of a coding agent.',
  examples: [
    {
      fileName: 'comment.sh',
      bad: 'gh pr comment 7 --body "It says "no such file" twice."\n',
      good: 'gh pr comment 7 --body "It says \\"no such file\\" twice."\n',
    },
  ],
  check(quotation) {
    const { end } = quotation.string.body;
    const rest = quotation.textOf({ start: end, end: end + REACH });
    return (
      (quotation.string.isDoubleQuoted ? undefined : apostrophe(quotation, rest)) ?? innerQuote(quotation, rest) ?? []
    );
  },
};

const REACH = 2000;
const CONTRACTION = /^'(?:s|t|re|ll|ve|d|m)(?![\w'=/-])/i;
/** The start of a word such as "O'Brien" or "l'agent", within a text. */
const ELISION = /[\s"](?:\p{L}|qu)$/iu;
/** Text with nothing to expand, between two quotes that hug it. */
const INNER_TEXT = /^"([\p{L}\d](?:[^"$`\n]*[\p{L}\d.!?)])?)"/u;
const INNER_SINGLE_TEXT = /^'([./~_]{0,3}[\p{L}\d](?:[^'"$`\\\n]*[\p{L}\d_.!?)/%])?)'/u;
/** No program ends here, so the quote opens one of its own strings, which may have a prefix such as Python's `f`. */
const AWAITS_OPERAND = /[([,=+] ?(?:[bfr]{1,2})?$/;
const INNER_LITERAL = /^(["'])([^"'$`\n]*[^"'$`\n\\])\1/;
/** From the first inner quote to the one that ends the text as its author meant it. */
const MEANT_REST = /^(?:"[^"\n]*"(?:[^"\\]|\\[^])*)+?(?="(?:[\s;&|)<>]|$))/;
const MEANT_SINGLE_REST = /^(?:'[^'"$`\n]*'[^']*)+?(?='(?:[\s;&|)<>]|$))/;
/** After the meant end, the line's next mark of that kind must plainly open another argument. */
const ENDS_CLEANLY = /^(["'])(?:(?!\1).)*(?:\n|$|\w[ =]\1\S| \1(?:\$|\w+:\/\/))/;

function apostrophe(quotation: Quotation, rest: string): Problem[] | undefined {
  const { body, string } = quotation;
  const lead = body.slice(-40);
  const isContraction = CONTRACTION.test(rest) && /(?:^|[\s"(`])(?:I|\p{L}[\p{L}\d_.-]+)$/u.test(lead);
  if (!isContraction && !(ELISION.test(lead) && /^'\p{L}{2}/u.test(rest))) return undefined;
  const span = { start: string.body.end, end: string.body.end + 1 };
  const word = `${/[\p{L}\d]*$/u.exec(lead)?.[0]}${/^'\p{L}*/u.exec(rest)?.[0]}`;
  const message = `The apostrophe in ${quote(word)} ends the string, so the shell reads what follows as unquoted.`;
  const edits = [{ ...span, text: "'\\''" }];
  return [problemAt(quotation, span, message, { title: "Write the apostrophe as '\\''", safety: 'unsafe', edits })];
}

function innerQuote(quotation: Quotation, rest: string): Problem[] | undefined {
  const inner = innerText(quotation, rest);
  if (inner === undefined) return undefined;
  const splits = /\s/.test(inner);
  if (!needsItsQuotes(quotation, splits, rest.slice(inner.length + 2))) return undefined;
  const start = quotation.string.body.end;
  const effect = splits ? 'is split into several arguments' : 'arrives without its quotes';
  const message = `This quote ends the string, so ${quote(inner)} ${effect}.`;
  return [problemAt(quotation, { start, end: start + inner.length + 2 }, message, escapeQuotes(quotation, rest))];
}

function innerText({ body, string, isSource, format }: Quotation, rest: string): string | undefined {
  const isLiteral = isSource && format !== 'sql' && AWAITS_OPERAND.test(body.slice(-8));
  const literal = isLiteral ? INNER_LITERAL.exec(rest)?.[2] : undefined;
  if (literal !== undefined || !/[\s({[:=,]/.test(body.slice(-1))) return literal;
  return (string.isDoubleQuoted ? INNER_TEXT : INNER_SINGLE_TEXT).exec(rest)?.[1];
}

function needsItsQuotes(quotation: Quotation, splits: boolean, after: string): boolean {
  const { body, receiver, format, script } = quotation;
  const isJson = /^\s*(?:\[\s*)?\{\s*(?:$|\\")/.test(body.slice(0, 200));
  if (isJson) return /^\s*:/.test(after) || /:\s?$/.test(body.slice(-2));
  // `ssh` and `eval` join their arguments again, and a shell often reads one word the same without quotes, as SQL does a name.
  if (receiver.kind === 'shell') return splits && receiver.program === 'sh' && receiver.elsewhere !== 'host';
  if (quotation.isSource) return splits || format !== 'sql' || !quotation.string.isDoubleQuoted;
  if (receiver.language === 'markdown' || script.source.typedByAgent) return quotation.isMessage;
  // Printed after a label, the rest of a line reads the same without its quotes.
  return quotation.isMessage && splits && !(body.endsWith(': ') && /^["'](?:\s|$)/.test(after));
}

function escapeQuotes({ script, string }: Quotation, rest: string): Fix | undefined {
  const meant = (string.isDoubleQuoted ? MEANT_REST : MEANT_SINGLE_REST).exec(rest)?.[0];
  if (meant === undefined || string.setting.inBackticks || !ENDS_CLEANLY.test(rest.slice(meant.length)))
    return undefined;
  // The quotes within a substitution are its own.
  if (string.isDoubleQuoted ? /\$\(|(?<!\\)`/.test(meant) : meant.includes("'\\'")) return undefined;
  const span = { start: string.body.end, end: string.body.end + meant.length };
  const edits = string.isDoubleQuoted
    ? replacements(script.source.text, span, /(?<!\\)"/g, () => '\\"')
    : replacements(script.source.text, span, /'/g, () => "'\\''");
  return { title: 'Escape the inner quotes', safety: 'unsafe', edits };
}
