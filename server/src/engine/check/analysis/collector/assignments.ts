import { Buffer } from 'node:buffer';
import type { Expression, NodeOf, PythonModule } from '../../syntax/python/ast';
import * as python from '../../syntax/python/walk';
import { programOf } from '../../syntax/shell/program/lower';
import * as shell from '../../syntax/shell/program/walk';
import type { ShellSource } from '../../syntax/shell/source';
import { isPython, type ParsedFile } from '../../syntax/parsed-file';
import type { TextEdit } from '../../../text/edits';
import type { Span } from '../../../text/span';

export interface Assignment {
  readonly span: Span;
  /** The edits that make it give this path. */
  readonly redirect: (path: string) => TextEdit[];
}

/** The assignments of a constant, in source order. Text in strings and comments is none. */
export function assignmentsIn(subject: ParsedFile, constant: string): Assignment[] {
  const found = isPython(subject) ? pythonAssignments(subject, constant) : shellAssignments(subject, constant);
  return found.sort((first, second) => first.span.start - second.span.start);
}

/** For a language that is not parsed: statements that look like `const NAME = ...` and stand in no comment. */
export function assignmentsInPlainText(text: string, constant: string): Span[] {
  const name = constant.replace(/\W/g, '\\$&');
  const declaration = String.raw`(?:[A-Za-z][\w.<>]{0,40} ){0,5}\$?${name}\b(?: ?:? ?[\w.&<>'][\w.&<>' ]{0,40})?`;
  const pattern = new RegExp(
    String.raw`(?:^|[;{},])[ \t]{0,80}(${declaration}[ \t]{0,40}(?::=|<-|=(?![=~>])).*)`,
    'gm',
  );
  return Array.from(text.matchAll(pattern)).flatMap(({ index, 0: match, 1: assignment = '' }) => {
    const [start, end] = [index + match.length - assignment.length, index + match.length];
    const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
    return /^\s*[*;]|(?:^|[\s;])(?:\/\/|#|-- )/.test(before) ? [] : [{ start, end }];
  });
}

function pythonAssignments({ statements }: PythonModule, constant: string): Assignment[] {
  const binds = (target: Expression): boolean =>
    target.kind === 'sequence' ? target.items.some(binds) : target.kind === 'name' && target.name === constant;
  return python
    .findAll(statements, 'assign')
    .filter(({ targets }) => targets.some(binds))
    .map((node) => ({
      span: { start: node.start, end: node.end },
      redirect: (path) => redirectPython(node, constant, path),
    }));
}

function redirectPython(node: NodeOf<'assign'>, constant: string, path: string): TextEdit[] {
  // The original value is still computed, for its type. `None` stays, since later code may test for it.
  const convert = `(lambda value: value and type(value)(${pythonString(path)}))`;
  const insert = (offset: number, text: string): TextEdit => ({ start: offset, end: offset, text });
  const isPlain = node.operator === undefined && node.targets.every(({ kind }) => kind !== 'sequence');
  return isPlain
    ? [insert(node.valueSpan.start, `${convert}(`), insert(node.valueSpan.end, ')')]
    : [insert(node.end, `; ${constant} = ${convert}(${constant})`)];
}

/** In ASCII, so that it suits a file in any encoding. */
function pythonString(text: string): string {
  const escape = (character: string): string => `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;
  return JSON.stringify(text).replace(/[^\0-\x7e]/gu, escape);
}

function shellAssignments(source: ShellSource, constant: string): Assignment[] {
  const found: Assignment[] = [];
  const assign = (path: string): string => `${constant}=${shellString(path)}`;
  let rewrittenTo = 0;
  for (const command of shell.findAll(programOf(source).commands, 'simple')) {
    if (command.start < rewrittenTo) continue;
    const direct = command.assignments.filter(({ name }) => name === constant);
    for (const { start, end, values } of direct) {
      const isBlank = shell.literalText(values[0]) === '';
      found.push({ span: { start, end }, redirect: (path) => (isBlank ? [] : [{ start, end, text: assign(path) }]) });
      rewrittenTo = end;
    }
    const defaulted = shell
      .ownParts(command)
      .find((part) => part.kind === 'variable' && part.name === constant && part.operator?.endsWith('='));
    if (!defaulted || direct.length > 0) continue;
    // A value from the environment would win over a rewritten default, so the constant is set first.
    found.push({
      span: { start: defaulted.start, end: defaulted.end },
      redirect: (path) => [
        { start: command.start, end: command.start, text: `{ ${assign(path)}; ` },
        { start: command.end, end: command.end, text: '; }' },
      ],
    });
  }
  return found;
}

/** In ASCII, so that it suits a file in any encoding. */
function shellString(text: string): string {
  const octal = (run: string): string => Array.from(Buffer.from(run), (byte) => `\\${byte.toString(8)}`).join('');
  return `'${text.replaceAll("'", `'\\''`).replace(/[^\0-\x7f]+/g, (run) => `'"$(printf '${octal(run)}')"'`)}'`;
}
