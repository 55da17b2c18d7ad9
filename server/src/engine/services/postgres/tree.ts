// The parser's trees are JSON. A node is an object whose one key is its type, except where a field has just one type.

export type Tree = Readonly<Record<string, unknown>>;

export function isTree(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null;
}

/** Follows keys down a tree. */
export function at(tree: unknown, ...keys: readonly string[]): unknown {
  return keys.reduce((value, key) => (isTree(value) ? value[key] : undefined), tree);
}

export function textAt(tree: unknown, ...keys: readonly string[]): string | undefined {
  const value = at(tree, ...keys);
  return typeof value === 'string' ? value : undefined;
}

export function listAt(tree: unknown, ...keys: readonly string[]): readonly unknown[] {
  const value = at(tree, ...keys);
  return Array.isArray(value) ? value : [];
}

export function unwrap(node: unknown): readonly [type: string, fields: Tree] {
  const [type = '', fields] = (isTree(node) && Object.entries(node)[0]) || [];
  return [type, isTree(fields) ? fields : {}];
}

/** Visits every key that holds an object, at any depth and without recursion. `false` skips what lies below it. */
export function walk(tree: unknown, visit: (key: string, value: Tree) => boolean | void): void {
  const waiting = [tree];
  for (let next = waiting.pop(); isTree(next); next = waiting.pop()) {
    for (const key in next) {
      const value = next[key];
      if (isTree(value) && visit(key, value) !== false) waiting.push(value);
    }
  }
}

/** The parts of a name such as `public.purge`. */
export function namesAt(tree: unknown, key: string): string[] {
  return listAt(tree, key).flatMap((part) => textAt(part, 'String', 'sval') ?? []);
}

/** A literal as text, also under a cast. */
export function constantOf(node: unknown): string | undefined {
  const constant = at(node, 'A_Const') ?? at(node, 'TypeCast', 'arg', 'A_Const');
  const number = at(constant, 'ival') && Number(at(constant, 'ival', 'ival') ?? 0);
  return textAt(constant, 'sval', 'sval') ?? (typeof number === 'number' ? String(number) : undefined);
}

/** The value of a statement's option, or `true` where it has none. */
export function optionOf(fields: unknown, list: string, name: string): unknown {
  const option = listAt(fields, list).findLast((each) => textAt(each, 'DefElem', 'defname') === name);
  return option && (at(option, 'DefElem', 'arg') ?? true);
}
