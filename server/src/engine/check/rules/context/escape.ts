import { insertion, type TextEdit } from '../../../text/edits';
import type { Span } from '../../../text/span';
import type { Substitution } from '../../syntax/shell/heredocs/heredoc';
import type { Fix, Problem } from '../rule';
import type { Passage } from './passage';

const ACTIVE = /\\[^]|[`"]|\$(?:\{?([A-Za-z_]\w*|\d)|(?=[{([@*#?$!-]))/g;

/** A problem with one span of a body. */
export function problemAt(site: Passage, { start, end }: Span, message: string, fix?: Fix): Problem {
  return { span: { start, end }, message, opener: site.parsed.opener.start, fixes: fix ? [fix] : [] };
}

/** Makes a span arrive as typed, apart from the variables in it that `keeps` names. */
export function escapeFix(site: Passage, span: Span, keeps?: (name: string) => boolean): Fix | undefined {
  if (site.parsed.setting.inBackticks) return undefined;
  // One more character shows whether a final dollar would join the text after the span.
  const text = site.textOf({ start: span.start, end: span.end + 1 });
  const edits: TextEdit[] = [];
  for (const { 0: active, 1: name, index } of text.matchAll(ACTIVE)) {
    const start = span.start + index;
    if (start >= span.end || (name !== undefined && keeps?.(name))) continue;
    // Between backticks a quote is the command's. Once they are text, it would end the string.
    if (active === '"' && site.kind === 'heredoc') continue;
    if (active === '\\\\') edits.push(insertion(start, '\\\\'));
    else if (active === '\\\n' || !active.startsWith('\\')) edits.push(insertion(start, '\\'));
  }
  return { title: 'Escape it, so that it stays text', safety: 'unsafe', edits };
}

/** For backticks that are meant to run. */
export function modernFix(site: Passage, { start, end, code }: Substitution): Fix | undefined {
  if (/[\\#]/.test(code) || code.trim() === '' || site.parsed.setting.inBackticks) return undefined;
  const edits = [
    { start, end: start + 1, text: code.startsWith('(') ? '$( ' : '$(' },
    { start: end - 1, end, text: ')' },
  ];
  return { title: 'Write it as $(...)', safety: 'unsafe', edits };
}

/** For `escapeFix`: the script's own variables, which the author meant to have filled in. */
export function setByScript(site: Passage): (name: string) => boolean {
  return (name) => !/^\d/.test(name) && site.script.sets(name);
}

/** Replaces the first place where a command spells a word without quotes. */
export function replaceWord(site: Passage, command: Span, word: string, text: string): TextEdit | undefined {
  const written = ` ${site.textOf(command).replace(/[\t<>]/g, ' ')} `;
  const index = written.indexOf(` ${word.trim()} `);
  const start = command.start + index - (word.length - word.trim().length);
  return index < 0 ? undefined : { start, end: start + word.length, text };
}
