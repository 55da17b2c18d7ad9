import type { Expression } from './ast';
import { childrenOfType, field, type RawNode } from './raw';

const CONSTANTS = new Map([
  ['true', true],
  ['false', false],
  ['none', null],
]);
const SEQUENCES = new Set(['list', 'tuple', 'set', 'expression_list', 'pattern_list', 'tuple_pattern', 'list_pattern']);
const WRAPPERS = new Set(['parenthesized_expression', 'await', 'as_pattern_target', 'case_pattern']);
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\n': '', '\r\n': '' };

/** `node` is absent only in broken source, where an empty `other` stands in at the end of `parent`. */
export function lowerChild(parent: RawNode, node: RawNode | undefined): Expression {
  return node ? lowerExpression(node) : { kind: 'other', start: parent.end, end: parent.end, children: [] };
}

export function lowerExpression(node: RawNode): Expression {
  const { type, start, end, children } = node;
  const part = (name: string): Expression => lowerChild(node, field(node, name));
  const nth = (index: number): Expression => lowerChild(node, children[index]);
  const constant = CONSTANTS.get(type);
  if (constant !== undefined) return { kind: 'constant', start, end, value: constant };
  if (SEQUENCES.has(type)) return { kind: 'sequence', start, end, items: children.map(lowerExpression) };
  if (WRAPPERS.has(type) && children.length === 1) return nth(0);
  switch (type) {
    case 'identifier':
      return { kind: 'name', start, end, name: node.source };
    case 'integer':
    case 'float':
      return { kind: 'constant', start, end, value: Number(node.source.replaceAll('_', '')) };
    case 'string':
      return { kind: 'string', start, end, parts: stringParts(node) };
    case 'concatenated_string':
      return { kind: 'string', start, end, parts: children.flatMap(stringParts) };
    case 'attribute':
      return { kind: 'attribute', start, end, object: part('object'), name: field(node, 'attribute')?.source ?? '' };
    case 'subscript':
      return { kind: 'subscript', start, end, object: part('value'), index: part('subscript') };
    case 'slice':
      return lowerSlice(node) ?? other(node);
    case 'call':
      return lowerCall(node);
    case 'comparison_operator':
    case 'boolean_operator':
    case 'binary_operator': {
      if (children.length !== 3) return other(node);
      return { kind: 'binary', start, end, operator: children[1]?.type ?? '', left: nth(0), right: nth(2) };
    }
    case 'not_operator':
      return { kind: 'unary', start, end, operator: 'not', operand: part('argument') };
    case 'unary_operator':
      return { kind: 'unary', start, end, operator: node.source.charAt(0), operand: part('argument') };
    case 'list_splat':
    case 'dictionary_splat':
      return { kind: 'unary', start, end, operator: type === 'list_splat' ? '*' : '**', operand: nth(0) };
    case 'conditional_expression':
      return { kind: 'conditional', start, end, whenTrue: nth(0), test: nth(1), whenFalse: nth(2) };
    case 'named_expression':
      return { kind: 'walrus', start, end, target: part('name'), value: part('value') };
    case 'dictionary': {
      const entries = children.map((child) =>
        child.type === 'pair'
          ? { key: lowerChild(child, field(child, 'key')), value: lowerChild(child, field(child, 'value')) }
          : { key: lowerChild(child, undefined), value: lowerExpression(child) },
      );
      return { kind: 'dictionary', start, end, entries };
    }
    default:
      return other(node);
  }
}

function other({ start, end, children }: RawNode): Expression {
  return { kind: 'other', start, end, children: children.map(lowerExpression) };
}

function lowerSlice({ start, end, source, children }: RawNode): Expression | undefined {
  if (source.indexOf(':') !== source.lastIndexOf(':')) return undefined;
  const bounds = children.map(lowerExpression);
  const [from, to] = source.startsWith(':') ? [undefined, bounds[0]] : bounds;
  return { kind: 'slice', start, end, from, to };
}

function lowerCall(node: RawNode): Expression {
  const list = field(node, 'arguments');
  const given = list?.type === 'generator_expression' ? [list] : (list?.children ?? []);
  const keywords = new Map(
    childrenOfType(list, 'keyword_argument').map((keyword) => [
      field(keyword, 'name')?.source ?? '',
      lowerChild(keyword, field(keyword, 'value')),
    ]),
  );
  const args = given.filter(({ type }) => type !== 'keyword_argument').map(lowerExpression);
  const callee = lowerChild(node, field(node, 'function'));
  return { kind: 'call', start: node.start, end: node.end, callee, args, keywords };
}

function stringParts(node: RawNode): (string | Expression)[] {
  const prefix = node.children[0]?.source ?? '';
  return node.children.flatMap((child): (string | Expression)[] => {
    if (child.type === 'string_content') return [decode(child.source, prefix)];
    if (child.type !== 'interpolation') return [];
    // A conversion or a format changes the text, so the part is no longer the bare value.
    return [child.children.length === 1 ? lowerChild(child, child.children[0]) : other(child)];
  });
}

function decode(content: string, prefix: string): string {
  const text = /f/i.test(prefix) ? content.replace(/([{}])\1/g, '$1') : content;
  if (/r/i.test(prefix)) return text;
  return text.replace(/\\(\r?\n|[\\'"ntr]|x[\da-fA-F]{2}|u[\da-fA-F]{4})/g, (_whole, escape: string) =>
    /^[xu]/.test(escape) ? String.fromCharCode(parseInt(escape.slice(1), 16)) : (ESCAPES[escape] ?? escape),
  );
}
