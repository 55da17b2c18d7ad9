import { kindOf } from '../kind';
import { scriptSource } from '../syntax/shell/source';
import { replacements } from '../../text/edits';
import { rewritten } from '../../text/mapped-text';
import { lineAround, textOf, type Span } from '../../text/span';
import { blockWithin, unknownValueAt, type EmbeddedShell, type ShellBlock } from './block';

/** A recipe's first line, and the indentation of the shebang below it. */
const SHEBANG_RECIPE = /^(@?[A-Za-z_][^\n]*)\n(?:[ \t]*\n)*(?=([ \t]+)#!)/gm;
const INTERPOLATION = /\{\{\{\{|\{\{(?:"[^"\n]*"|'[^'\n]*'|[^"'}]|\}(?!\})){0,1000}\}\}/g;
/** These bring in names that the file does not show. */
const OUTSIDE_NAMES = /^(?:set +dotenv|import\b)/m;

/** The recipes that start with a shell's shebang. In the others each line has a shell to itself. */
export function shellInJustfile(text: string): EmbeddedShell {
  const exportsAll = /^set +export\b/m.test(text);
  const exported = namesIn(text, exportsAll ? /^(?:export +)?([\w-]+) *:=/gm : /^export +([\w-]+) *:=/gm);
  const isFragment = OUTSIDE_NAMES.test(text);
  const blocks = [...text.matchAll(SHEBANG_RECIPE)].flatMap(({ 0: head, 1: header = '', 2: indent = '', index }) => {
    const body = bodyFrom(text, index + head.length, indent);
    const map = rewritten(
      text,
      body,
      replacements(text, body, new RegExp(`^${indent}`, 'gm'), () => ''),
    );
    const kind = kindOf('', map.text);
    if (kind?.language !== 'shell' || !header.includes(':') || /^[\w -]+:=/.test(header)) return [];
    const parameters = new Set(namesIn(header, exportsAll ? /(\w+)/g : /\$(\w+)/g));
    const has = (name: string): boolean => parameters.has(name) || exported.includes(name);
    const holder = { offset: index, indent, comments: 'inside' } as const;
    const source = { ...scriptSource(map.text, kind.dialect), host: 'just', variables: { has }, isFragment } as const;
    return [interpolated({ source, map, holderOf: () => holder })];
  });
  return { blocks, comments: replacements(text, { start: 0, end: text.length }, /^#.*/gm, () => '') };
}

function bodyFrom(text: string, start: number, indent: string): Span {
  let end = start;
  for (let at = start; at < text.length;) {
    const line = lineAround(text, at);
    const content = textOf(text, line);
    at = Math.min(line.end + 1, text.length);
    if (content.startsWith(indent)) end = at;
    else if (content.trim() !== '') break;
  }
  return { start, end };
}

function interpolated(outer: ShellBlock): ShellBlock {
  const { text } = outer.source;
  const whole = { start: 0, end: text.length };
  const edits = replacements(text, whole, INTERPOLATION, ({ 0: written, index }) =>
    written === '{{{{' ? '{{' : unknownValueAt(text, index),
  );
  if (edits.length === 0) return outer;
  const map = rewritten(text, whole, edits);
  return blockWithin({ outer, map, spell: (edit) => edit.text.replaceAll('{{', '{{{{') });
}

function namesIn(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, name = '']) => name);
}
