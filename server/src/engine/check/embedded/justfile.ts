import { kindOf } from '../kind';
import { scriptSource } from '../syntax/shell/source';
import { replacements } from '../../text/edits';
import { rewritten, type MappedText } from '../../text/mapped-text';
import { lineAround, textOf, type Span } from '../../text/span';
import {
  filledIn,
  shellOptionsOf,
  unknownValueAt,
  type EmbeddedShell,
  type Holder,
  type ShellBlock,
  type ShellOptions,
} from './block';

/** A recipe's attributes and first line, and the indentation of its body. */
const RECIPE = /^((?:\[.*\n){0,20})(@?[A-Za-z_][^\n]*)\n(?:[ \t]*\n)*(?=([ \t]+)\S)/gm;
/** A command with the lines that continue it, after the marks that tell just not to echo it or to let it fail. */
const COMMAND = /^([ \t]+(?:@-?|-@?)?)((?:\\\n|[^\n])+)/gm;
const INTERPOLATION = /\{\{\{\{|\{\{(?:"[^"\n]*"|'[^'\n]*'|[^"'}]|\}(?!\})){0,1000}\}\}/g;
/** These bring in names that the file does not show. */
const OUTSIDE_NAMES = /^(?:set +dotenv|import\b)/m;

/** A recipe that is a script is one block. In any other, each line has a shell to itself. */
export function shellInJustfile(text: string): EmbeddedShell {
  const exportsAll = /^set +export\b/m.test(text);
  const exported = namesIn(text, exportsAll ? /^(?:export +)?([\w-]+) *:=/gm : /^export +([\w-]+) *:=/gm);
  const isFragment = OUTSIDE_NAMES.test(text);
  const lineShell = shellOptionsOf(wordsOfSetting(text, 'shell') ?? ['sh']);
  const comments: Span[] = replacements(text, { start: 0, end: text.length }, /^#.*/gm, () => '');
  const blocks = [...text.matchAll(RECIPE)].flatMap(
    ({ 0: head, 1: attributes = '', 2: header = '', 3: indent = '', index }) => {
      if (!header.includes(':') || /^[\w -]+(?:\([\w ,-]*\) *)?:=/.test(header)) return [];
      const body = bodyFrom(text, index + head.length, indent);
      const parameters = new Set(namesIn(header, exportsAll ? /(\w+)/g : /\$(\w+)/g));
      const variables = { has: (name: string): boolean => parameters.has(name) || exported.includes(name) };
      const blockOf = (map: MappedText, options: Partial<ShellOptions>, holder: Holder): ShellBlock => {
        const source = { ...scriptSource(map.text), ...options, host: 'just', variables, isFragment } as const;
        return interpolated({ source, map, holderOf: () => holder });
      };
      if (text.startsWith('#!', body.start + indent.length) || /\bscript\b/.test(attributes)) {
        const map = rewritten(
          text,
          body,
          replacements(text, body, new RegExp(`^${indent}`, 'gm'), () => ''),
        );
        const options = scriptShell(text, attributes, map.text);
        return options
          ? [blockOf(map, options, { offset: index + attributes.length, indent, comments: 'inside' })]
          : [];
      }
      if (!lineShell || /\bwindows\b/.test(attributes)) return [];
      return [...textOf(text, body).matchAll(COMMAND)].flatMap(({ 1: lead = '', 2: command = '', index: at }) => {
        const start = body.start + at + lead.length;
        const span = { start, end: start + command.length };
        if (command.startsWith('#')) comments.push(span);
        const holder = { offset: start, indent: '', isOneLine: true, comments: 'above' } as const;
        return /^#|^\s*$/.test(command) ? [] : [blockOf(rewritten(text, span, []), lineShell, holder)];
      });
    },
  );
  return { blocks, comments: comments.sort((first, second) => first.start - second.start) };
}

/** From the `[script]` attribute, or else the shebang. */
function scriptShell(text: string, attributes: string, script: string): Partial<ShellOptions> | undefined {
  const attribute = /\bscript\b(?:\((.*?)\))?/.exec(attributes);
  if (attribute)
    return shellOptionsOf(
      attribute[1]?.match(/[\w./-]+/g) ?? wordsOfSetting(text, 'script-interpreter') ?? ['sh', '-eu'],
    );
  const kind = kindOf('', script);
  return kind?.language === 'shell' ? { dialect: kind.dialect } : undefined;
}

function wordsOfSetting(text: string, name: string): string[] | undefined {
  return new RegExp(`^set +${name} *:= *\\[([^\\]]*)`, 'm').exec(text)?.[1]?.match(/[\w./-]+/g) ?? undefined;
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
  return filledIn({ outer, map, spell: (edit) => edit.text.replaceAll('{{', '{{{{') });
}

function namesIn(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, name = '']) => name);
}
