import { readHeredocs } from '../../syntax/shell/heredocs/read';
import { scriptSource } from '../../syntax/shell/source';
import type { Problem, Rule } from '../rule';
import { isComment } from '../context/commands';
import { problemAt } from '../context/escape';
import type { Format } from '../context/format';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { quote, readerOf } from '../context/wording';
import { judgeHeredocs } from './each';

export const needlessEscape: Rule<Script> = {
  id: 'heredoc/needless-escape',
  severity: 'warning',
  summary: 'An escaped backtick in a quoted heredoc keeps its backslash.',
  happens: 'With a quoted delimiter the shell changes nothing, so the backslash reaches the reader.',
  why: 'Markdown then shows bare backticks instead of code, and a commit message or help text shows the backslashes.',
  remedy: 'Remove the backslashes: the quotes already protect the backticks.',
  limits: 'Generated scripts, diffs, fenced examples and `\\$` are not reported.',
  examples: [
    {
      fileName: 'notes.sh',
      bad: "cat > notes.md <<'EOF'\nRun \\`make\\` first.\nEOF\n",
      good: "cat > notes.md <<'EOF'\nRun `make` first.\nEOF\n",
    },
  ],
  check: (script) => judgeHeredocs(script, judge),
};

const TAKES_BACKTICKS_AS_TEXT: readonly Format[] = ['text', 'markdown', 'config', 'html', 'json', 'yaml'];
/** Here backticks are syntax, and an escaped one is right only inside a pair of plain ones. */
const QUOTES_WITH_BACKTICKS: readonly Format[] = ['javascript', 'sql'];
const ESCAPED_SPAN = /(?<!\\)(?:(?:\\`){3}|\\`[^`\n]{1,300}\\`|\\`[^`'\n]{1,100}')/g;
const PLAIN_BACKTICK = /(?<!\\)`/;
const SHELL_STRING = /(?:\b(?:echo|printf)\b[^"]*|=| --?[\w-]+ (?:\w+ )?)"[^"]*$/;
const SHELL_BLOCK = /(?:; then|; do|\(\) \{)$/m;

function judge(site: Site): Problem[] {
  const { delimiter, body, setting } = site.heredoc;
  if (!delimiter.quoted || !site.isDelimited || setting.inBackticks || !site.body.includes('\\`')) return [];
  const { format } = site;
  if (site.receiver.kind === 'nobody' || holdsHeredoc(site.body) || isReadAgain(site)) return [];
  if (format !== 'markdown' && site.holds(SHELL_BLOCK)) return [];
  const isCode = QUOTES_WITH_BACKTICKS.includes(format);
  if (isCode ? site.holds(PLAIN_BACKTICK) : !TAKES_BACKTICKS_AS_TEXT.includes(format)) return [];

  const problems: Problem[] = [];
  let lineStart = body.start;
  let inFence = false;
  let openFence: Problem | undefined;
  for (const line of site.body.split('\n')) {
    if (/^\s*```/.test(line)) inFence = !inFence;
    for (const { 0: written, index } of inFence || PLAIN_BACKTICK.test(line) ? [] : line.matchAll(ESCAPED_SPAN)) {
      const span = { start: lineStart + index, end: lineStart + index + written.length };
      const around = site.around(span);
      if (SHELL_STRING.test(around.before) && !isComment(around)) continue;
      const problem = report(site, span.start, written);
      if (written !== '\\`\\`\\`') problems.push(problem);
      else if (openFence) {
        problems.push(joined(openFence, problem));
        openFence = undefined;
      } else openFence = problem;
    }
    lineStart += line.length + 1;
  }
  return openFence ? [...problems, openFence] : problems;
}

function holdsHeredoc(body: string): boolean {
  return (
    body.includes('<<') && readHeredocs(scriptSource(body)).heredocs.some(({ ending }) => ending.kind !== 'missed')
  );
}

/** Text that the script keeps and evaluates later needs its escapes then. */
function isReadAgain({ script, format }: Site): boolean {
  return format !== 'markdown' && script.factsAbout('eval').calls.has('eval');
}

function report(site: Site, start: number, written: string): Problem {
  const edits = [...written.matchAll(/\\`/g)].map(({ index }) => ({
    start: start + index,
    end: start + index + 1,
    text: '',
  }));
  const inner = written.replaceAll('\\`', '');
  const where = inner === '' ? 'in this code fence' : `around ${quote(inner)}`;
  const message = `The delimiter is quoted, so ${readerOf(site)} gets the backslashes ${where} too.`;
  const fix = { title: 'Remove the backslashes', safety: 'unsafe', edits } as const;
  return problemAt(site, { start, end: start + written.length }, message, fix);
}

/** A fenced block is one span, reported where it opens. */
function joined(opening: Problem, closing: Problem): Problem {
  const closingEdits = closing.fixes?.[0]?.edits ?? [];
  return { ...opening, fixes: opening.fixes?.map((fix) => ({ ...fix, edits: [...fix.edits, ...closingEdits] })) };
}
