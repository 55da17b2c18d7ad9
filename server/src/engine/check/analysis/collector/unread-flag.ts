import type { PythonModule } from '../../syntax/python/ast';
import * as python from '../../syntax/python/walk';
import { programOf } from '../../syntax/shell/program/lower';
import * as shell from '../../syntax/shell/program/walk';
import type { ShellSource } from '../../syntax/shell/source';
import { isPython, type ParsedFile } from '../../syntax/parsed-file';
import type { Span } from '../../../text/span';
import { flagIdentifier } from './markers';

/** A flag whose value is stored under a name that nothing reads. */
export interface UnreadFlag {
  readonly span: Span;
  readonly name: string;
}

const DECLARERS = /^(?:add_argument|add_option|option)$/;
/** Through these any name can be read. */
const REFLECTION = /^(?:vars|locals|globals|eval|__dict__|params|_get_kwargs)$/;

export function unreadFlag(subject: ParsedFile, flag: string): UnreadFlag | undefined {
  return isPython(subject) ? inPython(subject, flag) : inShell(subject, flag);
}

function inPython({ statements }: PythonModule, flag: string): UnreadFlag | undefined {
  const calls = python.findAll(statements, 'call');
  const declaration = calls.find(
    ({ callee, args }) =>
      DECLARERS.test(python.lastName(callee)) && args.some((arg) => python.literalText(arg) === flag),
  );
  if (!declaration || declaration.keywords.has('callback')) return undefined;
  const action = declaration.keywords.get('action');
  if (action && action.kind !== 'string' && python.lastName(action) !== 'BooleanOptionalAction') return undefined;
  const spellings = declaration.args.map((arg) => python.literalText(arg) ?? '');
  const chosen = spellings.find((each) => /^\w/.test(each)) ?? spellings.find((each) => each.startsWith('--')) ?? flag;
  const name = python.literalText(declaration.keywords.get('dest')) ?? flagIdentifier(chosen);

  let mayBeRead = false;
  python.walk(statements, (node) => {
    if (node === declaration) return false;
    if (node.kind === 'string') mayBeRead ||= [name, flag].includes(python.literalText(node) ?? '');
    if (node.kind === 'name' || node.kind === 'attribute')
      mayBeRead ||= node.name === name || REFLECTION.test(node.name);
    return !mayBeRead;
  });
  return mayBeRead || leavesModule(statements) ? undefined : { span: declaration, name };
}

/** Whether the parsed options are handed to code that this file does not hold. */
function leavesModule(statements: PythonModule['statements']): boolean {
  const imported = python.importsIn(statements);
  const holders = python
    .findAll(statements, 'assign')
    .filter(({ value }) => value.kind === 'call' && /parse/.test(python.lastName(value.callee)))
    .flatMap(({ targets }) => python.findAll(targets, 'name').map(({ name }) => name));
  const isOptions = new Set([...holders, 'args', 'options', 'kwargs']);
  return python.findAll(statements, 'call').some(({ callee, args, keywords }) => {
    const [root = ''] = python.dottedName(callee)?.split('.') ?? [];
    const handed = [...args, ...keywords.values()].map((arg) => (arg.kind === 'unary' ? arg.operand : arg));
    return (
      imported.has(root) &&
      handed.some((arg) =>
        arg.kind === 'call'
          ? /parse/.test(python.lastName(arg.callee))
          : arg.kind === 'name' && isOptions.has(arg.name),
      )
    );
  });
}

function inShell(source: ShellSource, flag: string): UnreadFlag | undefined {
  const { commands } = programOf(source);
  const arm = shell
    .findAll(commands, 'case')
    .flatMap(({ arms }) => arms)
    .find(({ patterns }) => patterns.some((pattern) => shell.literalText(pattern) === flag));
  const steps = arm?.body.filter((command) => shell.nameOf(command) !== 'shift') ?? [];
  const [step] = steps;
  const [assignment, second] = step?.kind === 'simple' && step.words.length === 0 ? step.assignments : [];
  if (!arm || !assignment || second || steps.length > 1) return undefined;
  // `*) exit 2` beside it may be the guard itself, when the `case` is no loop over the options.
  const loops = [...shell.findAll(commands, 'while'), ...shell.findAll(commands, 'for')];
  if (!loops.some(({ start, end }) => start <= arm.start && arm.end <= end)) return undefined;

  const { name } = assignment;
  const mayBeRead = shell
    .findAll(commands, 'simple')
    .some((command) => /^(?:\.|source|eval)$/.test(shell.nameOf(command)));
  const code = source.text.replace(/^[ \t]*#.*/gm, '');
  const isMentioned = new RegExp(
    `(?<![\\w-])${name}\\b(?!=[^=])|\\$\\{!|\\bset -\\w*a|allexport|\\bexport .*\\b${name}=`,
  ).test(code);
  return mayBeRead || isMentioned
    ? undefined
    : { span: arm.patterns.find((each) => shell.literalText(each) === flag) ?? arm, name };
}
