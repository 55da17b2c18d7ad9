import { factsOfCode, type Call, type Facts } from '../../syntax/shell/heredocs/facts';
import { frameOf, sliceFrame } from '../../syntax/shell/heredocs/frame';
import type { SimpleCommand } from '../../syntax/shell/heredocs/heredoc';
import type { Fix, Problem, Rule } from '../rule';
import { insertion } from '../../../text/edits';
import { problemAt } from '../context/escape';
import type { Format } from '../context/format';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { appetiteOf, type Appetite } from '../context/stdin-readers';
import { quote } from '../context/wording';
import { judgeHeredocs } from './each';

export const stdinClash: Rule<Script> = {
  id: 'heredoc/stdin-clash',
  severity: 'error',
  summary: 'A heredoc and something else both need standard input.',
  happens:
    'A heredoc replaces a pipe, and of two redirections the last wins. In a body that is a script for a shell, `read` or `ssh` takes the rest of that script.',
  why: 'The data never arrives, or the remaining commands never run, and the exit status is usually 0.',
  remedy:
    "Send the program another way, as in `python3 /dev/fd/3 3<<'PY'`. Inside a script, give the command its own input: `</dev/null`, `</dev/tty` or `ssh -n`.",
  limits: 'In zsh, which joins inputs, only a swallowed script is reported. Readers are known by name.',
  examples: [
    {
      fileName: 'count.sh',
      bad: "ls | python3 - <<'PY'\nimport sys\nprint(len(sys.stdin.readlines()))\nPY\n",
      good: "ls | python3 /dev/fd/3 3<<'PY'\nimport sys\nprint(len(sys.stdin.readlines()))\nPY\n",
    },
  ],
  check: (script) => (script.source.host === 'dockerfile-copy' ? [] : judgeHeredocs(script, judge)),
};

const READS_INPUT: Partial<Record<Format, RegExp>> = {
  python: /^[^#\n]{0,200}(?:\bsys\.stdin\b(?!\.isatty| ?=)|(?<![\w.])input\()/m,
  javascript: /readFileSync\((?:0|["']\/dev\/stdin)/,
};
/** Often the source of another program, which has an input of its own. */
const LONG_STRING = /("""|''')[^]*?\1/g;
const MENTIONS_INPUT = /stdin|input\(|readFileSync/;
const NEXT_IS_SQL = /^\s+(?:select|create|insert|update|delete|alter|drop|grant|use|begin|show|\\\w+)\s/i;
const REOPENS_INPUT = /\/dev\/tty|sys\.stdin ?=/;

function judge(site: Site): Problem | Problem[] {
  if (!site.heredoc.feedsStdin || !site.isDelimited) return [];
  const clash = clashAtOpener(site);
  if (clash !== undefined) return problemAt(site, site.heredoc.opener, clash);
  return swallowedScript(site).concat(swallowedList(site));
}

function clashAtOpener(site: Site): string | undefined {
  const { command, setting, opener } = site.heredoc;
  if (site.script.source.dialect === 'zsh') return undefined;
  // `3<&0` keeps the earlier input within reach.
  if (command.redirects.some(({ operator, target }) => operator === '<&' && target === '0')) return undefined;
  const inputs = command.redirects.filter(({ descriptor }) => descriptor === 0);
  const last = inputs.at(-1);
  if (last && last.start >= opener.end) {
    return `The later ${quote(site.textOf(last))} replaces this heredoc as standard input, so the body is never read.`;
  }
  const earlier = inputs.find(
    ({ end, operator, target }) => end <= opener.start && !/^<<-?$/.test(operator) && target !== '/dev/null',
  );
  // In `cat > docs/<name>.md`, a reader fills in the name first.
  if (earlier && /^<[\w -]+>/.test(site.textOf({ start: earlier.start, end: earlier.start + 80 }))) return undefined;
  if (earlier) return `This heredoc replaces ${quote(site.textOf(earlier))} as standard input, so that is never read.`;
  if (setting.upstream) {
    return `This heredoc replaces the pipe as standard input, so the output of ${quote(site.textOf(setting.upstream))} is never read.`;
  }
  if (site.receiver.kind !== 'interpreter' || site.receiver.asArgument || !site.holds(MENTIONS_INPUT)) return undefined;
  const reading = READS_INPUT[site.format];
  if (!reading?.test(site.body.replace(LONG_STRING, '')) || site.holds(REOPENS_INPUT)) return undefined;
  return `The program arrives on standard input, so when it reads from there it gets nothing.`;
}

function swallowedScript(site: Site): Problem[] {
  if (site.receiver.kind !== 'shell' || site.receiver.asArgument) return [];
  const codeEnd =
    site.heredoc.body.start +
    site.body.replace(/^[ \t]*(?:#.*|exit(?: 0)?)$/gm, (line) => ' '.repeat(line.length)).trimEnd().length;
  return readersIn(site.bodyFacts).flatMap(({ call, command, appetite }) => {
    const restOfLine = site.around({ start: call.statementEnd, end: call.statementEnd }).after;
    if (call.statementEnd + restOfLine.length >= codeEnd) return [];
    // Lines of SQL after a bare client are meant for it.
    if (NEXT_IS_SQL.test(site.textOf({ start: command.end, end: command.end + 80 }))) return [];
    const taken =
      appetite === 'asks' ? 'takes the next line of the script as its answer' : 'swallows the rest of the script';
    const message = `The script arrives on standard input, so ${quote(site.textOf(command))} ${taken}, which then never runs.`;
    return problemAt(site, command, message, ownInput(site, command, appetite));
  });
}

/** `while read host; do ssh "$host" ...; done <<EOF` stops after the first host. */
function swallowedList(site: Site): Problem[] {
  const { compound } = site.heredoc;
  if (!compound || !/^while [^]*\b(?:ssh|ffmpeg|docker|kubectl)\b/.test(site.textOf(compound))) return [];
  const loop = factsOfCode(sliceFrame(frameOf(site.script.source.text), compound.start, compound.end));
  return readersIn(loop).flatMap(({ command, appetite }) => {
    if (appetite !== 'forwards') return [];
    const message = `${quote(site.textOf(command))} reads the heredoc that feeds this loop, so the loop ends after one line.`;
    return { ...problemAt(site, command, message, ownInput(site, command, appetite)), opener: command.start };
  });
}

function readersIn(facts: Facts): { call: Call; command: SimpleCommand; appetite: Appetite }[] {
  return [...facts.calls.values()].flat().flatMap((inner) => {
    const { functionName, inputReplaced } = inner.setting;
    // A function's commands run, and read, where the function is first called.
    const call = functionName === undefined ? inner : facts.calls.get(functionName)?.[0];
    if (!call || inputReplaced || call.setting.inputReplaced || call.setting.functionName !== undefined) return [];
    const command = inner.command();
    if (call !== inner && call.command().redirects.some(({ descriptor }) => descriptor === 0)) return [];
    const appetite = appetiteOf(command);
    return appetite && !facts.functions.has(command.words[0] ?? '') ? [{ call, command, appetite }] : [];
  });
}

function ownInput(site: Site, command: SimpleCommand, appetite: Appetite): Fix | undefined {
  if (appetite === 'filters' || site.heredoc.setting.inBackticks) return undefined;
  const device = appetite === 'asks' ? '/dev/tty' : '/dev/null';
  const edits = [insertion(command.end, ` <${device}`)];
  return { title: `Give it ${device} as its input`, safety: 'unsafe', edits };
}
