import { oncePerSource } from '../../syntax/shell/source';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import type { Problem, Rule } from '../rule';
import { judgeHeredocs } from './each';

export const bash3Parse: Rule<Script> = {
  id: 'heredoc/bash3-parse',
  severity: 'warning',
  summary: "macOS's bash cannot parse this heredoc inside `$(...)`.",
  happens: 'bash 3.2 looks for quotes and parentheses in the body while it searches for the closing `)`.',
  why: 'One apostrophe gives a syntax error, far from its cause.',
  remedy: 'Move the heredoc into a function, and call that in the `$(...)`.',
  limits: 'Only files that mention macOS or its tools, and need no newer bash, are reported.',
  examples: [
    {
      fileName: 'mac.sh',
      bad: "# For macOS\ntext=$(cat <<EOF\nIt's ready\nEOF\n)\n",
      good: "# For macOS\nready() { cat <<EOF\nIt's ready\nEOF\n}\ntext=$(ready)\n",
    },
  ],
  check: (script) => judgeHeredocs(script, judge),
};

const MACOS =
  /\b(?:darwin|mac ?os|os ?x|osascript|launchctl|pbcopy|sw_vers|xcode\w*|xcrun|homebrew|brew \w+|defaults (?:read|write)|bash 3\.2)\b/i;
const MACOS_PATH = /\/(?:Applications|Library)\//;
const NEWER_BASH =
  /\b(?:declare|local|typeset) -[a-z]*[Ang]|\b(?:mapfile|readarray|coproc) |\$\{\w+(?:,,?|\^\^?|@[A-Z])\}|&>>| \|& |;;&|globstar/;
const NAMES: Readonly<Record<string, string>> = {
  "'": 'apostrophe',
  '"': 'quote',
  '`': 'backtick',
  '(': 'parenthesis',
  ')': 'parenthesis',
};

const mayMeetOldBash = oncePerSource(({ text, dialect, host, typedByAgent }) => {
  if (typedByAgent || host !== 'script' || (dialect !== 'bash' && dialect !== 'sh')) return false;
  const code = text.replace(/^[ \t]*#(?!!).*/gm, '');
  return (
    (MACOS.test(text) || MACOS_PATH.test(text)) &&
    !NEWER_BASH.test(code) &&
    !/^#!.*\/(?:opt|local)\/|BASH_VERSINFO/.test(code)
  );
});

function judge(site: Site): Problem | undefined {
  const { setting, command, opener, body } = site.heredoc;
  const { source } = site.script;
  if (!setting.inSubstitution || !site.isDelimited || !mayMeetOldBash(source)) return undefined;
  const isInQuotes = source.text[source.text.lastIndexOf('$(', command.start) - 1] === '"';
  const index = firstUnpaired(site.body, !isInQuotes);
  if (index === undefined) return undefined;
  const name = NAMES[site.body.charAt(index)] ?? 'quote';
  const span = { start: body.start + index, end: body.start + index + 1 };
  return {
    span: opener,
    opener: opener.start,
    message: `The body has an unpaired ${name} and stands inside \`$(...)\`, so bash 3.2, which macOS ships, cannot parse the script.`,
    related: [{ span, message: `This ${name} has no partner.` }],
  };
}

/** Reads a body as bash 3.2 does: as code, in which it skips escapes, quoted text and, outside quotes, comments. */
function firstUnpaired(body: string, skipsComments: boolean): number | undefined {
  const open: number[] = [];
  for (let index = 0; index < body.length; index++) {
    const character = body.charAt(index);
    const inside = body.charAt(open.at(-1) ?? -1);
    if (inside === "'") {
      if (character === "'") open.pop();
    } else if (character === '\\') index++;
    else if (character === inside && character !== '(') open.pop();
    else if (inside === '`') continue;
    else if (inside === '"') {
      if (character === '`' || (character === '(' && body[index - 1] === '$')) open.push(index);
    } else if (character === '#' && skipsComments && /\s/.test(body[index - 1] ?? '\n')) {
      index = Math.max(index, body.indexOf('\n', index));
    } else if (character === ')') {
      if (open.pop() === undefined) return index;
    } else if (character in NAMES) open.push(index);
  }
  return open.at(-1);
}
