import type { Span } from '../../../text/span';
import type { Fix, Problem, Rule } from '../rule';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { quote, readerOf } from '../context/wording';
import { judgeHeredocs } from './each';

export const earlyTerminator: Rule<Script> = {
  id: 'heredoc/early-terminator',
  severity: 'error',
  summary: "A nested heredoc's terminator ends the outer one.",
  happens: 'The shell ends the body at the first line that holds the word, and runs the rest as commands.',
  why: 'The generated script is cut short, and its remaining lines run here and now.',
  remedy: 'Give the outer heredoc a word of its own.',
  limits: 'A stray terminator, within about ten heredocs, must show where the body was meant to end.',
  examples: [
    {
      fileName: 'installer.sh',
      bad: "cat > install.sh <<'EOF'\ncat > motd <<EOF\nWelcome\nEOF\nreboot\nEOF\n",
      good: "cat > install.sh <<'SCRIPT'\ncat > motd <<EOF\nWelcome\nEOF\nreboot\nSCRIPT\n",
    },
  ],
  check: (script) => judgeHeredocs(script, judge),
};

function judge(site: Site): Problem | undefined {
  const { ending, opener, delimiter } = site.heredoc;
  if (ending.kind !== 'early') return undefined;
  const message = `This line ends the ${quote(delimiter.word)} heredoc early, so ${readerOf(site)} gets only the lines above, and those below run as commands.`;
  const related = [
    { span: opener, message: 'The outer heredoc opens here.' },
    { span: ending.intended, message: 'It was meant to end here.' },
  ];
  return { span: ending.terminator, message, related, fixes: [rename(site, ending.intended)], opener: opener.start };
}

function rename(site: Site, intended: Span): Fix {
  const { delimiter, body, stripsTabs } = site.heredoc;
  const whole = site.textOf({ start: body.start, end: intended.start });
  let word = `OUTER_${delimiter.word.replace(/\W/g, '')}`;
  for (let attempt = 0; attempt < 8 && whole.includes(word); attempt++) word = `OUTER_${word}`;
  const indent = stripsTabs ? (/^\t*/.exec(site.textOf(intended))?.[0] ?? '') : '';
  const edits = [
    { start: delimiter.start, end: delimiter.end, text: delimiter.quoted ? `'${word}'` : word },
    { start: intended.start, end: intended.end, text: indent + word },
  ];
  return { title: `Rename the outer delimiter to ${word}`, safety: 'unsafe', edits };
}
