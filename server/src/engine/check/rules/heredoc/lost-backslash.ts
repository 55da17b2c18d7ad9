import type { Span } from '../../../text/span';
import type { Problem, Rule } from '../rule';
import { insertion } from '../../../text/edits';
import { problemAt } from '../context/escape';
import { isProse, type Format } from '../context/format';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { outcome, readerOf } from '../context/wording';
import { judgeSpans } from './each';

export const lostBackslash: Rule<Script> = {
  id: 'heredoc/lost-backslash',
  severity: 'warning',
  summary: 'An unquoted heredoc halves `\\\\`, or joins two lines, in text that is not shell.',
  happens:
    'The shell turns `\\\\` into `\\`, and removes a backslash at the end of a line together with the line break.',
  why: 'JSON with a Windows path stops being valid, a regular expression changes its meaning, and a drawing or an example loses a line.',
  remedy: "Double each backslash that should arrive, or write `<<'EOF'` if nothing in the body should expand.",
  limits:
    'A doubled backslash counts as deliberate at the end of a line, or among other escapes. Shell code and diffs are not reported.',
  examples: [
    {
      fileName: 'settings.sh',
      bad: 'cat > settings.json <<EOF\n{ "folder": "C:\\\\Tools" }\nEOF\n',
      good: 'cat > settings.json <<\'EOF\'\n{ "folder": "C:\\\\Tools" }\nEOF\n',
    },
  ],
  check: (script) =>
    script.source.host === 'dockerfile-copy' ? [] : judgeSpans(script, (site) => site.heredoc.escapes, judge),
};

/** These need `\\` in a string to mean one backslash. */
const WITH_STRING_ESCAPES: readonly Format[] = [
  'json',
  'javascript',
  'python',
  'php',
  'ruby',
  'c',
  'terraform',
  'program',
  'perl',
  'awk',
  'sql',
];
const LEFT_ALONE: readonly Format[] = ['shell', 'dockerfile', 'make', 'crontab', 'diff'];
const KNOWING_ESCAPE = /(?<!\\)\\[$`]|\\{3}/;
const LONE_BACKSLASH = /(?<!\\)\\[^\\$`\n]/;
const DOUBLED_AT_END = /\\\\$/m;
const DRAWING = /[/|_()<>^~=*.'-]{2}\s*$|[/|_]\s*$|^\s*$/;

function judge(site: Site, escape: Span): Problem | undefined {
  const pair = site.textOf(escape);
  if (!site.isDelimited || !/^\\[\\\n]$/.test(pair)) return undefined;
  if (site.receiver.kind === 'nobody' || LEFT_ALONE.includes(site.format)) return undefined;
  const joins = pair === '\\\n';
  const backslash = { start: escape.start, end: escape.start + 1 };
  if (!(joins ? breakMatters(site, backslash) : pairMatters(site, escape))) return undefined;
  const message = joins
    ? `The shell removes this backslash and the line break, so ${readerOf(site)} gets this line and the next as one.`
    : `The shell halves \`\\\\\`, so ${outcome(site, escape, pair).replaceAll(pair, '\\')}.`;
  const edits = [insertion(escape.start, joins ? '\\' : '\\\\')];
  const fix = { title: 'Double the backslashes, so that they arrive', safety: 'unsafe', edits } as const;
  return problemAt(site, joins ? backslash : escape, message, site.heredoc.setting.inBackticks ? undefined : fix);
}

function isDrawing(line: string): boolean {
  return DRAWING.test(line) && !/\w{3}|^\s*[a-z]{2} /.test(line.replaceAll('_', ''));
}

function pairMatters(site: Site, pair: Span): boolean {
  const { before, after } = site.around(pair);
  const { format } = site;
  if (before.endsWith('\\') || /^[\\$`]/.test(after)) return false;
  if (format === 'tex') return !/^[A-Za-z]/.test(after);
  if (after.trim() === '') return false;
  if (WITH_STRING_ESCAPES.includes(format)) {
    if (/\b[A-Za-z]:(?:\\\\[^\\"']*)*$/.test(before)) return true;
    if (/["']$/.test(before) && after.startsWith(before.slice(-1))) return true;
    if (/\br["'][^"']*$/.test(before)) return false;
    // Halved, these are the escapes that the author most likely wanted.
    if (/^[nrt"'0]|^[ux][\da-f]{2}/i.test(after)) return false;
    return format === 'json' || !site.holds(KNOWING_ESCAPE);
  }
  if (/(?:^|[\s="'])$/.test(before) && /^[\w.$-]+\\\w/.test(after)) return true;
  if (site.holds(KNOWING_ESCAPE) || /^[nt]\b|^[."]/.test(after)) return false;
  const inString = (before.match(/"/g)?.length ?? 0) % 2 === 1;
  // An author who leaves other backslashes single expects these to arrive as typed too.
  return (
    (inString && format === 'yaml') ||
    site.holds(LONE_BACKSLASH) ||
    (isDrawing(before + after) && !site.holds(DOUBLED_AT_END))
  );
}

function breakMatters(site: Site, backslash: Span): boolean {
  const { before } = site.around(backslash);
  const { after: next } = site.around({ start: backslash.end + 1, end: backslash.end + 1 });
  if (/\b[A-Za-z]:(?:\\[^\\]*)*$|\\\w[\w .-]*\w$/.test(before) && !/\\[nrt]$/.test(before)) return true;
  if (!isProse(site.format) && site.format !== 'config') return false;
  if (before.trim() === '') return before !== '';
  if (site.format === 'markdown' && !before.endsWith(' ')) return true;
  if (isDrawing(before)) return true;
  // A command means the same on one line. Only a document shows the difference.
  return site.format === 'markdown' && site.receiver.file !== undefined && /^\s+-{1,2}\w/.test(next);
}
