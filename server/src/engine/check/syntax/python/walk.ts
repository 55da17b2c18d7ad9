import type { Alias, Block, Branch, Expression, Node, NodeOf } from './ast';

/** Visits in source order, parents first. A visitor that returns false skips the node's children. */
export function walk(nodes: readonly Node[], visit: (node: Node) => boolean | void): void {
  for (const node of nodes) if (visit(node) !== false) walk(childrenOf(node), visit);
}

export function findAll<Kind extends Node['kind']>(nodes: readonly Node[], kind: Kind): NodeOf<Kind>[] {
  const found: NodeOf<Kind>[] = [];
  const isWanted = (node: Node): node is NodeOf<Kind> => node.kind === kind;
  walk(nodes, (node) => {
    if (isWanted(node)) found.push(node);
  });
  return found;
}

export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case 'expression':
    case 'return':
    case 'raise':
      return present(node.value);
    case 'assign':
      return [...node.targets, node.value];
    case 'assert':
      return present(node.test, node.message);
    case 'if':
      return [...node.branches.flatMap(branchParts), ...node.otherwise];
    case 'match':
      return [node.subject, ...node.branches.flatMap(branchParts)];
    case 'loop':
      return [...present(node.target, node.subject), ...node.body, ...node.otherwise];
    case 'with':
      return [...node.items.flatMap(aliasParts), ...node.body];
    case 'try': {
      const handlers = node.handlers.flatMap(({ caught, body }) => [...aliasParts(caught), ...body]);
      return [...node.body, ...handlers, ...node.otherwise, ...node.cleanup];
    }
    case 'function':
      return [...node.decorators, ...node.parameters.flatMap(({ fallback }) => present(fallback)), ...node.body];
    case 'class':
      return node.body;
    case 'import':
    case 'global':
    case 'break':
    case 'continue':
    case 'pass':
      return [];
    default:
      return operandsOf(node);
  }
}

export function operandsOf(node: Expression): readonly Expression[] {
  switch (node.kind) {
    case 'name':
    case 'constant':
      return [];
    case 'string':
      return node.parts.filter((part) => typeof part !== 'string');
    case 'attribute':
      return [node.object];
    case 'subscript':
      return [node.object, node.index];
    case 'slice':
      return present(node.from, node.to);
    case 'call':
      return [node.callee, ...node.args, ...node.keywords.values()];
    case 'binary':
      return [node.left, node.right];
    case 'unary':
      return [node.operand];
    case 'conditional':
      return [node.whenTrue, node.test, node.whenFalse];
    case 'sequence':
      return node.items;
    case 'dictionary':
      return node.entries.flatMap(({ key, value }) => [key, value]);
    case 'walrus':
      return [node.target, node.value];
    case 'other':
      return node.children;
  }
}

/** The value of a string literal that interpolates nothing. */
export function literalText(node: Expression | undefined): string | undefined {
  if (node?.kind !== 'string') return undefined;
  const texts = node.parts.filter((part) => typeof part === 'string');
  return texts.length === node.parts.length ? texts.join('') : undefined;
}

/** `a.b.c` for a name or a chain of attributes on one. */
export function dottedName(node: Expression): string | undefined {
  if (node.kind === 'name') return node.name;
  const object = node.kind === 'attribute' ? dottedName(node.object) : undefined;
  return object && `${object}.${lastName(node)}`;
}

/** `c` for `c` and for `anything.c`; otherwise empty. */
export function lastName(node: Expression): string {
  return node.kind === 'name' || node.kind === 'attribute' ? node.name : '';
}

/** Every imported name in these statements, at any depth, with what it stands for. */
export function importsIn(statements: Block): Map<string, string> {
  return new Map(findAll(statements, 'import').flatMap(({ names }) => [...names]));
}

function present(...nodes: readonly (Expression | undefined)[]): Expression[] {
  return nodes.filter((node) => node !== undefined);
}

function branchParts({ test, body }: Branch): Node[] {
  return [test, ...body];
}

function aliasParts(alias: Alias | undefined): Expression[] {
  return present(alias?.value, alias?.target);
}
