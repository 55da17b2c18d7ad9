import type { Alias, Block, Branch, Expression, Handler, Parameter, Statement } from './ast';
import { lowerChild, lowerExpression } from './expressions';
import { childrenOfType, field, type RawNode } from './raw';

export function lowerBlock(nodes: readonly RawNode[] = []): Block {
  // Statements inside a syntax error still count, so that a half-typed line does not hide an assignment.
  return nodes.flatMap((node) => (node.type === 'ERROR' ? lowerBlock(node.children) : [lowerStatement(node)]));
}

function lowerStatement(node: RawNode, decorators: readonly Expression[] = []): Statement {
  const { start, end, children } = node;
  const [first, second] = children;
  const part = (name: string): Expression => lowerChild(node, field(node, name));
  switch (node.type) {
    case 'expression_statement':
      return first && !second
        ? lowerStatement(first)
        : { kind: 'expression', start, end, value: lowerExpression(node) };
    case 'assignment':
    case 'augmented_assignment':
      return lowerAssignment(node);
    case 'return_statement':
      return { kind: 'return', start, end, value: first && lowerExpression(first) };
    case 'raise_statement':
      return { kind: 'raise', start, end, value: first && lowerExpression(first) };
    case 'assert_statement':
      return { kind: 'assert', start, end, test: lowerChild(node, first), message: second && lowerExpression(second) };
    case 'if_statement': {
      const branches = [node, ...childrenOfType(node, 'elif_clause')].map((clause) =>
        lowerBranch(clause, field(clause, 'condition')),
      );
      return { kind: 'if', start, end, branches, otherwise: clauseBody(node, 'else_clause') };
    }
    case 'match_statement': {
      const clauses = childrenOfType(field(node, 'body'), 'case_clause');
      const branches = clauses.map((clause) => lowerBranch(clause, clause.children[0]));
      return { kind: 'match', start, end, subject: part('subject'), branches };
    }
    case 'for_statement':
    case 'while_statement': {
      const head = field(node, 'left')
        ? { target: part('left'), subject: part('right') }
        : { subject: part('condition') };
      return { kind: 'loop', start, end, ...head, body: bodyOf(node), otherwise: clauseBody(node, 'else_clause') };
    }
    case 'with_statement': {
      const items = childrenOfType(childrenOfType(node, 'with_clause')[0], 'with_item');
      return {
        kind: 'with',
        start,
        end,
        items: items.flatMap((item) => item.children.map(lowerAlias)),
        body: bodyOf(node),
      };
    }
    case 'try_statement': {
      const handlers = childrenOfType(node, 'except_clause').map(lowerHandler);
      const [otherwise, cleanup] = [clauseBody(node, 'else_clause'), clauseBody(node, 'finally_clause')];
      return { kind: 'try', start, end, body: bodyOf(node), handlers, otherwise, cleanup };
    }
    case 'decorated_definition': {
      const definition = field(node, 'definition');
      const applied = childrenOfType(node, 'decorator').map((decorator) => lowerChild(node, decorator.children[0]));
      return definition ? { ...lowerStatement(definition, applied), start } : { kind: 'pass', start, end };
    }
    case 'function_definition': {
      const parameters = (field(node, 'parameters')?.children ?? []).flatMap(lowerParameter);
      return { kind: 'function', start, end, name: nameOf(node), parameters, decorators, body: bodyOf(node) };
    }
    case 'class_definition':
      return { kind: 'class', start, end, name: nameOf(node), body: bodyOf(node) };
    case 'import_statement':
    case 'import_from_statement':
    case 'future_import_statement':
      return { kind: 'import', start, end, names: importedNames(node) };
    case 'global_statement':
      return { kind: 'global', start, end, names: children.map(({ source }) => source) };
    case 'break_statement':
      return { kind: 'break', start, end };
    case 'continue_statement':
      return { kind: 'continue', start, end };
    case 'pass_statement':
      return { kind: 'pass', start, end };
    default:
      return { kind: 'expression', start, end, value: lowerExpression(node) };
  }
}

function lowerAssignment(node: RawNode): Statement {
  const { start, end } = node;
  const targets = [lowerChild(node, field(node, 'left'))];
  let value = field(node, 'right');
  for (; value?.type === 'assignment'; value = field(value, 'right'))
    targets.push(lowerChild(value, field(value, 'left')));
  // An annotation alone binds nothing.
  if (!value) return { kind: 'pass', start, end };
  const operator = field(node, 'operator')?.source.slice(0, -1);
  const valueSpan = { start: value.start, end: value.end };
  return { kind: 'assign', start, end, targets, value: lowerExpression(value), valueSpan, operator };
}

function lowerBranch(clause: RawNode, test: RawNode | undefined): Branch {
  return { test: lowerChild(clause, test), body: bodyOf(clause) };
}

function lowerHandler(clause: RawNode): Handler {
  const caught = field(clause, 'value');
  return { start: clause.start, end: clause.end, caught: caught && lowerAlias(caught), body: bodyOf(clause) };
}

function lowerAlias(node: RawNode): Alias {
  if (node.type !== 'as_pattern') return { value: lowerExpression(node) };
  return { value: lowerChild(node, node.children[0]), target: lowerChild(node, field(node, 'alias')) };
}

function lowerParameter(node: RawNode): Parameter[] {
  if (node.type.endsWith('_separator')) return [];
  const fallback = field(node, 'value');
  const name = node.type === 'typed_parameter' ? node.children[0] : field(node, 'name');
  return [{ name: (name ?? node).source, fallback: fallback && lowerExpression(fallback) }];
}

function importedNames(node: RawNode): Map<string, string> {
  const module = node.type === 'future_import_statement' ? '__future__' : field(node, 'module_name')?.source;
  const names = new Map<string, string>();
  for (const imported of node.children.filter((child) => child.field === 'name')) {
    const alias = field(imported, 'alias')?.source;
    const written = alias === undefined ? imported.source : nameOf(imported);
    // `import os.path` binds `os`.
    const name = alias === undefined ? (written.split('.')[0] ?? written) : written;
    names.set(alias ?? name, module === undefined ? name : `${module}.${name}`);
  }
  return names;
}

function nameOf(node: RawNode): string {
  return field(node, 'name')?.source ?? '';
}

function bodyOf(node: RawNode | undefined): Block {
  return lowerBlock(childrenOfType(node, 'block')[0]?.children);
}

function clauseBody(node: RawNode, type: string): Block {
  return bodyOf(childrenOfType(node, type)[0]);
}
