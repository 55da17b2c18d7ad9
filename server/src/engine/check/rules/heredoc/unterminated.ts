import { visibleText } from '../../syntax/shell/heredocs/ending';
import type { Ending, NearMiss } from '../../syntax/shell/heredocs/heredoc';
import { isInOpenStatement } from '../../syntax/shell/syntax-error';
import { insertion } from '../../../text/edits';
import { lineAround } from '../../../text/span';
import type { Fix, Problem, Related, Rule } from '../rule';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { quote } from '../context/wording';
import { judgeHeredocs } from './each';

export const unterminated: Rule<Script> = {
  id: 'heredoc/unterminated',
  severity: 'error',
  summary: 'The line that should end a heredoc does not.',
  happens:
    'A terminator must be the whole line, with no indentation (`<<-` allows tabs) and nothing after it. Otherwise the body runs on to a later terminator or the end of the file.',
  why: 'The commands that follow become text and never run, while their `$(...)` do. The script often still exits with status 0.',
  remedy: 'Put the terminator alone at the start of its line. Redirections and pipes go on the line with the `<<`.',
  limits:
    'When a later terminator closes the body, the fault shows only through a near match or a second opener with the same word. Findings in the swallowed text are notes, and so is a body that `exec` hands to a program as the rest of the file.',
  examples: [
    {
      fileName: 'setup.sh',
      bad: 'if true; then\n  cat <<EOF\nready\n  EOF\nfi\n',
      good: 'if true; then\n  cat <<EOF\nready\nEOF\nfi\n',
    },
  ],
  check: (script) =>
    judgeHeredocs(script, (site) =>
      site.heredoc.ending.kind === 'missed' ? report(site, site.heredoc.ending) : undefined,
    ),
};

const SHOWN: Readonly<Record<string, string>> = { ' ': '·', '\t': '→', '\r': '␍' };

function report(site: Site, { nearMiss, closedBy }: Extract<Ending, { kind: 'missed' }>): Problem {
  const { opener, delimiter, command } = site.heredoc;
  const word = quote(showInvisible(delimiter.word));
  const effect = `the body runs on to ${closedBy ? "a later heredoc's terminator" : 'the end of the script'}`;
  const related: Related[] = closedBy ? [{ span: closedBy, message: 'The shell ends the body here.' }] : [];
  if (!nearMiss) {
    const message = `This heredoc has no ${word} line of its own, so ${effect} and the commands on the way become text.`;
    // A file that ends at the opener swallows nothing: it is half typed, or a piece that gets joined to others.
    const isEmpty = site.body === '' && !site.script.source.typedByAgent;
    // Nor does `exec lua <<END`: no command below it would have run.
    const replacesShell = !closedBy && command.words[0] === 'exec' && command.words.length > 1;
    const severity = isEmpty || replacesShell ? 'info' : undefined;
    return { span: opener, message, related, severity, opener: opener.start };
  }
  const line = quote(showInvisible(site.textOf(nearMiss)));
  const cause = causeOf(site, nearMiss);
  const fix = repair(site, nearMiss);
  return {
    span: opener,
    message: `${line} does not end this heredoc, because ${cause}, so ${effect}.`,
    related: [
      { span: { start: nearMiss.start, end: nearMiss.end }, message: `${line} is not ${word}: ${cause}.` },
      ...related,
    ],
    fixes: fix ? [fix] : [],
    opener: opener.start,
  };
}

function causeOf(site: Site, nearMiss: NearMiss): string {
  const { stripsTabs, delimiter } = site.heredoc;
  const line = site.textOf(nearMiss);
  switch (nearMiss.flaw) {
    case 'continued':
      return 'a backslash joins it to the line above';
    case 'trailing-code':
      return 'more follows the word';
    case 'leading-text':
      return 'text stands before the word';
    case 'spelling':
      return 'it is spelt differently';
    case 'blanks':
      if (line.endsWith('\r') !== delimiter.word.endsWith('\r'))
        return 'only one of the two lines ends in a carriage return';
      if ((stripsTabs ? /^\t* / : /^[ \t]/).test(line))
        return stripsTabs ? '`<<-` strips tabs and not spaces' : 'it is indented';
      return /[ \t]\r?$/.test(line) ? 'a blank follows the word' : 'it holds an invisible character';
  }
}

function showInvisible(line: string): string {
  const code = (character: string): string =>
    `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`;
  return line
    .slice(0, 200)
    .replace(
      /[^!-~]/g,
      (character) => SHOWN[character] ?? (visibleText(character) === '' ? code(character) : character),
    );
}

function repair(site: Site, nearMiss: NearMiss): Fix | undefined {
  const { delimiter, stripsTabs, opener, setting, ending } = site.heredoc;
  const { word } = delimiter;
  const { start, end, flaw } = nearMiss;
  const line = site.textOf(nearMiss);
  const terminator = (stripsTabs ? (/^\t*/.exec(line)?.[0] ?? '') : '') + word;
  const title = `Put ${visibleText(word)} alone on its line`;
  const rewrite = (text: string, safety: Fix['safety']): Fix => ({ title, safety, edits: [{ start, end, text }] });
  // The shell only warns of a body that runs to the end, unless that swallows a `fi` or a `}` that it needs.
  const isFatal = ending.kind === 'missed' && !ending.closedBy && isInOpenStatement(site.script.source, site.heredoc);
  const mendsFailure = isFatal ? 'safe' : 'unsafe';
  if (flaw === 'blanks') return rewrite(terminator, mendsFailure);
  if (flaw === 'spelling') return rewrite(terminator, 'unsafe');
  if (flaw === 'leading-text') return rewrite(`${line.slice(0, line.lastIndexOf(word)).trimEnd()}\n${word}`, 'unsafe');
  if (flaw === 'continued') {
    return {
      title: 'Double the backslash above the terminator',
      safety: 'unsafe',
      edits: [insertion(start - 1, '\\')],
    };
  }
  const rest = line.slice(line.indexOf(word) + word.length).trim();
  if (rest === ';') return rewrite(terminator, mendsFailure);
  if (/^[)#"'`]|^;;/.test(rest)) return rewrite(`${terminator}\n${rest}`, 'unsafe');
  if (rest.startsWith(';')) return rewrite(`${terminator}\n${rest.slice(1).trimStart()}`, 'unsafe');
  // A redirection or a pipe belongs on the opening line, unless that ends in a comment or goes on.
  const opening = lineAround(site.script.source.text, opener.end);
  if (setting.inBackticks || /[#;\\]/.test(site.textOf({ start: opener.end, end: opening.end }))) return undefined;
  const edits = [insertion(opening.end, ` ${rest}`), { start, end, text: terminator }];
  return { title: 'Move what follows the terminator to the opening line', safety: 'unsafe', edits };
}
