import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  modify,
  parseTree,
  type JSONPath,
  type Node,
} from 'jsonc-parser';
import { applyEdits } from '../text/edits';
import type { Span } from '../text/span';

// These touch only what differs, so comments and layout stay. jsonc-parser's own `modify` reformats the lines around an edit.

/** Adds an entry to the text of a valid project file, which may be empty. It comes last, or at `index`. */
export function withEntry(text: string, listName: 'rehearsals' | 'collectors', entry: object, index = -1): string {
  const whole = treeOf(text) ? text : `${text.trimEnd()}${text.trim() && lineEndOf(text)}{}${lineEndOf(text)}`;
  const members = Object.entries(entry).filter(([, value]) => isGiven(value));
  const lines = members.map(([key, value], index) => `\t${member(key, value)}${index < members.length - 1 ? ',' : ''}`);
  const object = ['{', ...lines, '}'];
  const list = nodeAt(whole, [listName]);
  const next = list?.children?.[index];
  if (list && next) return insert(whole, list, next, object);
  if (list) return append(whole, list, object);
  return append(whole, treeOf(whole), [`"${listName}": [`, ...object.map((line) => `\t${line}`), ']']);
}

/** Gives the entry at this place these settings. One that is empty or undefined is removed. */
export function withSettings(text: string, entry: JSONPath, settings: object): string {
  return Object.entries(settings).reduce((done, [key, value]) => withSetting(done, entry, key, value), text);
}

function withSetting(text: string, entry: JSONPath, key: string, value: unknown): string {
  const node = nodeAt(text, [...entry, key]);
  if (!node) return isGiven(value) ? append(text, nodeAt(text, entry), [member(key, value)]) : text;
  const isSame = (other: unknown): boolean => JSON.stringify(other) === JSON.stringify(getNodeValue(node));
  if (isSame(value)) return text;
  if (!isGiven(value)) {
    const edits = modify(text, [...entry, key], undefined, {});
    return applyEdits(
      text,
      edits.map(({ offset, length, content }) => ({ start: offset, end: offset + length, text: content })),
    );
  }
  const kept = node.children?.length ?? 0;
  if (Array.isArray(value) && isSame(value.slice(0, kept))) {
    return withSetting(append(text, node, [JSON.stringify(value[kept])]), entry, key, value);
  }
  return applyEdits(text, [{ start: node.offset, end: node.offset + node.length, text: oneLine(value) }]);
}

export function spanOfRehearsalName(text: string, name: string): Span | undefined {
  const entry = entryNamed(text, name);
  const node = entry && findNodeAtLocation(entry, ['name']);
  return node && { start: node.offset, end: node.offset + node.length };
}

/** `lines` are indented with tabs, for which the file's own indentation is put. */
function append(text: string, container: Node | undefined, lines: readonly string[]): string {
  if (!container) return text;
  const close = container.offset + container.length - 1;
  const end = text.slice(0, close).trimEnd().length;
  const last = container.children?.at(-1);
  const lastEnd = last ? last.offset + last.length : end;
  const hasComma = isComma(text, lastEnd);
  const comma = { start: lastEnd, end: lastEnd, text: last && !hasComma ? ',' : '' };
  const closesOnOwnLine = text.slice(end, close).includes('\n');
  const outer = newLineAt(text, container);
  const block = indented(text, container, lines) + (hasComma ? ',' : '');
  const added = closesOnOwnLine ? block : lines.length > 1 ? block + outer : `${last ? ' ' : ''}${lines.join('')}`;
  const withItem = applyEdits(text, [
    { start: end, end: closesOnOwnLine || lines.length === 1 ? end : close, text: added },
  ]);
  return applyEdits(withItem, [comma]);
}

/** The comments on the lines above `next` stay with it. */
function insert(text: string, list: Node, next: Node, lines: readonly string[]): string {
  const previous = list.children?.findLast(({ offset }) => offset < next.offset);
  const from = previous ? previous.offset + previous.length : list.offset;
  const restOfLine = /^[[,][ \t]*(?:\/\/.*)?(?=\r?\n)/.exec(text.slice(from, next.offset))?.[0];
  const at = restOfLine ? from + restOfLine.length : next.offset;
  const rest = at === next.offset ? indented(text, list, ['']) : '';
  return applyEdits(text, [{ start: at, end: at, text: `${indented(text, list, lines)},${rest}` }]);
}

function indented(text: string, container: Node, lines: readonly string[]): string {
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  return lines.map((line) => newLineAt(text, container) + unit + line.replaceAll('\t', unit)).join('');
}

function newLineAt(text: string, { offset }: Node): string {
  return lineEndOf(text) + (/^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '');
}

function isComma(text: string, from: number): boolean {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  scanner.scan();
  return text.charAt(scanner.getTokenOffset()) === ',';
}

function member(key: string, value: unknown): string {
  return `${JSON.stringify(key)}: ${oneLine(value)}`;
}

function oneLine(value: unknown): string {
  return JSON.stringify(value, undefined, 1)
    .replace(/(?<=\[)\n *|\n *(?=\])/g, '')
    .replace(/\n */g, ' ');
}

function isGiven(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : value !== undefined;
}

function entryNamed(text: string, name: string): Node | undefined {
  return nodeAt(text, ['rehearsals'])?.children?.find((entry) => findNodeAtLocation(entry, ['name'])?.value === name);
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = treeOf(text);
  return tree && findNodeAtLocation(tree, path);
}

function treeOf(text: string): Node | undefined {
  return parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true });
}

function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
