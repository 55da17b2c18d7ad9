import type { Substitution } from '../../syntax/shell/heredocs/heredoc';
import type { Fix, Problem, Rule } from '../rule';
import { backtickSpans, fixesForAgent, isMeantAsText } from '../context/backticks';
import { isComment } from '../context/commands';
import { escapeFix, modernFix, problemAt, setByScript } from '../context/escape';
import { isProse } from '../context/format';
import { isMeantForGeneratedScript } from '../context/generated-script';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { failureEndsScript } from '../context/status';
import { outcome, quote, readerOf } from '../context/wording';
import { judgeSpans } from './each';

export const backtickRuns: Rule<Script> = {
  id: 'heredoc/backtick-runs',
  severity: 'error',
  summary: 'Backticks in an unquoted heredoc run as a command.',
  happens:
    'The shell runs the text between the backticks and puts its output in their place. A `#` or a quote protects nothing. An unpaired backtick fails the command and empties its target file.',
  why: "Prose often quotes a real command. It runs with the script's rights, and `set -e` does not notice when it fails.",
  remedy:
    "Put a backslash before each backtick, or write `<<'EOF'` if nothing in the body should expand. For a command that should run, write `$(...)`.",
  limits:
    "A span is an error when prose or markup surrounds it, when it is no command, or when it changes something. Any other span, and a value such as `date` in a sentence, is a note. In a coding agent's command every span is an error.",
  examples: [
    {
      fileName: 'help.sh',
      bad: 'cat <<EOF\nRun `make clean` to start again.\nEOF\n',
      good: "cat <<'EOF'\nRun `make clean` to start again.\nEOF\n",
    },
  ],
  check: (script) => judgeSpans(script, backtickSpans, judge),
};

function judge(site: Site, span: Substitution): Problem {
  const { start, code } = span;
  if (!span.closed) {
    const run = /^`+/.exec(site.textOf(span))?.[0].length ?? 1;
    const backtick = { start, end: start + run };
    const effect = site.receiver.file === undefined ? 'the command does not run' : `${readerOf(site)} is left empty`;
    const line = { start, end: backtick.end + site.around(backtick).after.length };
    return problemAt(
      site,
      line,
      `This backtick has no partner, so the shell fails and ${effect}.`,
      escapeBackticks(site, span),
    );
  }
  const keeps = (name: string): boolean => (name === '0' ? isProse(site.format) : setByScript(site)(name));
  const escape = escapeFix(site, span, keeps);
  const { typedByAgent } = site.script.source;
  if (!typedByAgent && !isMeantAsText(site, span) && !isMeantForGeneratedScript(site, span)) {
    const message = `The shell runs ${quote(code)} here. If that is meant, \`$(...)\` says so plainly.`;
    const fixes = [modernFix(site, span), escape].filter((fix) => fix !== undefined);
    return { ...problemAt(site, span, message), fixes, severity: 'info' };
  }
  const isFence = site.textOf(span).startsWith('```');
  let message = `The shell runs ${quote(code)} as a command`;
  if (code.trim() === '') message = `The shell takes these backticks for an empty command, so ${outcome(site, span)}.`;
  else if (isFence) message = `The shell runs this code block, ${quote(code)}, and drops it from the text.`;
  else if (site.receiver.kind === 'nobody') message += ', although the block reads as a comment.';
  else message += `, so ${outcome(site, span)} with its output in the gap.`;

  const problem = problemAt(site, span, message, escape);
  if (typedByAgent) return { ...problem, fixes: fixesForAgent(site, span, escape) };
  const isQuotation = !isFence && /^[^\n`]+$/.test(code) && (site.format === 'text' || isComment(site.around(span)));
  return isQuotation && !/[$\\]/.test(code)
    ? { ...problem, fixes: [...(problem.fixes ?? []), plainQuotes(span)] }
    : problem;
}

/** What follows an unpaired backtick is ordinary body, so only the backticks themselves change. */
function escapeBackticks(site: Site, span: Substitution): Fix | undefined {
  const fix = escapeFix(site, span);
  const isBacktick = (offset: number): boolean => site.script.source.text[offset] === '`';
  const safety = isStray(site, span) && failureEndsScript(site.script, site.heredoc.command.start) ? 'safe' : 'unsafe';
  return fix && { ...fix, safety, edits: fix.edits.filter(({ start }) => isBacktick(start)) };
}

/**
 * Among several backticks the shell leaves the last one over, whichever was meant as text. One that touches a word
 * may be half of a command whose other backtick was forgotten.
 */
function isStray(site: Site, { start }: Substitution): boolean {
  const live = site.body.replace(/\\[^]/g, '').split('`').length - 1;
  return live === 1 && /^\s`\s$/.test(site.textOf({ start: start - 1, end: start + 2 }));
}

function plainQuotes({ start, end }: Substitution): Fix {
  const edits = [start, end - 1].map((offset) => ({ start: offset, end: offset + 1, text: "'" }));
  return { title: 'Use plain quotes', safety: 'unsafe', edits };
}
