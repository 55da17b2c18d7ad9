import type { Expansion, Heredoc } from '../syntax/shell/heredocs/heredoc';
import { readHeredocs } from '../syntax/shell/heredocs/read';
import type { ShellSource } from '../syntax/shell/source';
import { insertion, replacements, type TextEdit } from '../../text/edits';
import { shorten } from '../../text/printable';
import { lineAround, textOf, type Span } from '../../text/span';
import { badSubstitution } from './heredoc/bad-substitution';
import { lostBackslash } from './heredoc/lost-backslash';
import { lostVariable } from './heredoc/lost-variable';
import type { CheckOutcome, Finding, Fix, RuleDoc } from './rule';
import { checkShell } from './shell';

/** `\$` and `\\` are how to keep those, and a backtick needs no backslash but loses nothing by one. */
const LOST_ESCAPE = /^\\[^\\$`]/;

/** A `COPY <<EOF` body is expanded by BuildKit, which differs from a shell in these three things. */
export function checkCopiedText(source: ShellSource): CheckOutcome {
  const own = readHeredocs(source)
    .heredocs.filter(({ delimiter, ending }) => !delimiter.quoted && ending.kind === 'terminated')
    .flatMap((heredoc) =>
      [...lostBackslashes(source, heredoc), ...heredoc.expansions.flatMap((each) => judge(source, each) ?? [])].map(
        (finding) => ({ ...finding, opener: heredoc.opener.start }),
      ),
    );
  const starts = new Set(own.map(({ span }) => span.start));
  const outcome = checkShell(source);
  return { ...outcome, findings: [...own, ...outcome.findings.filter(({ span }) => !starts.has(span.start))] };
}

/** One finding for each line, whose fix mends the whole line. */
function lostBackslashes({ text }: ShellSource, { body }: Heredoc): Finding[] {
  const byLine = new Map<number, TextEdit[]>();
  let line: Span = { start: 0, end: -1 };
  for (const escape of replacements(text, body, /\\[^]/g, ([written]) => written)) {
    if (!LOST_ESCAPE.test(escape.text)) continue;
    if (escape.start > line.end) byLine.set((line = lineAround(text, escape.start)).start, []);
    byLine.get(line.start)?.push(escape);
  }
  return [...byLine.values()].flatMap((escapes) => {
    const [first] = escapes;
    if (!first) return [];
    const continues = first.text === '\\\n';
    const message = continues
      ? 'Docker drops this backslash and keeps the line break, so the next line no longer continues this one.'
      : `Docker drops the backslash of \`${first.text}\`, so the file gets \`${first.text.slice(1)}\`.`;
    const edits = escapes.map(({ start }) => insertion(start, '\\'));
    const span = { start: first.start, end: continues ? first.start + 1 : first.end };
    return finding(lostBackslash, span, message, {
      title: 'Double the backslashes, so that they arrive',
      safety: 'unsafe',
      edits,
    });
  });
}

function judge({ text }: ShellSource, expansion: Expansion): Finding | undefined {
  const written = shorten(textOf(text, expansion), 60);
  const escaping = (): Fix => ({
    title: 'Escape it, so that it stays text',
    safety: 'unsafe',
    edits: replacements(text, expansion, /\\[^]|\$/g, ([mark]) => mark)
      .filter((mark) => mark.text === '$')
      .map(({ start }) => insertion(start, '\\')),
  });
  if (expansion.kind === 'malformed') {
    const message = `Docker cannot expand \`${written}\`, so the build fails.`;
    return finding(badSubstitution, expansion, message, escaping());
  }
  if (expansion.kind !== 'variable' || !/^[$!?#0-]$/.test(expansion.name)) return undefined;
  return finding(lostVariable, expansion, `Docker replaces \`${written}\` with nothing.`, escaping());
}

function finding({ id, severity }: RuleDoc, { start, end }: Span, message: string, fix: Fix): Finding {
  return { rule: id, severity, span: { start, end }, message, fixes: [fix] };
}
