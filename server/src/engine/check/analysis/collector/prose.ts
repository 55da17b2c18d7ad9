import type { CollectorSettings } from '../../../config/collector-settings';
import type { Expression, PythonModule } from '../../syntax/python/ast';
import * as python from '../../syntax/python/walk';
import type { Word } from '../../syntax/shell/program/ast';
import { programOf } from '../../syntax/shell/program/lower';
import * as shell from '../../syntax/shell/program/walk';
import type { ShellSource } from '../../syntax/shell/source';
import { isPython, type ParsedFile } from '../../syntax/parsed-file';
import { textOf, type Span } from '../../../text/span';
import { flagIdentifier } from './markers';

const HELP_KEYWORDS = /^(help|description|epilog|usage|metavar)$/;
const PYTHON_PRINTERS = /^(print|echo|exit|error|warning|info|debug|write)$/;

/** Gives the test for whether a piece of the source is code, as against a comment, a docstring or help text. */
export function codeTest(subject: ParsedFile, settings: CollectorSettings): (span: Span) => boolean {
  const isCode = isPython(subject) ? pythonCode(subject) : shellCode(subject);
  const declaresFlag = isPython(subject) && isFlagParameter(subject, settings.deployFlag);
  return (span) =>
    isCode.subarray(span.start, span.end).includes(1) ||
    (declaresFlag && textOf(subject.text, span) === settings.deployFlag);
}

/** One byte a character. Nodes are visited parents first, so the innermost one decides. */
function pythonCode({ text, statements, comments }: PythonModule): Uint8Array {
  const isCode = new Uint8Array(text.length).fill(1);
  const forReaders = new Set<Expression>();
  python.walk(statements, (node) => {
    if (node.kind === 'expression') forReaders.add(node.value);
    if (node.kind === 'call') {
      for (const [keyword, value] of node.keywords) if (HELP_KEYWORDS.test(keyword)) forReaders.add(value);
      if (PYTHON_PRINTERS.test(python.lastName(node.callee))) for (const arg of node.args) forReaders.add(arg);
    }
    if (node.kind !== 'string') return;
    const hasWords = node.parts.some((part) => typeof part === 'string' && /\s/.test(part.trim()));
    if (!hasWords && !forReaders.has(node)) return;
    isCode.fill(0, node.start, node.end);
    for (const { start, end } of python.operandsOf(node)) isCode.fill(1, start, end);
  });
  for (const { start, end } of comments) isCode.fill(0, start, end);
  return isCode;
}

/** Typer and Fire make an option of a parameter's name, so the flag is never spelled in code. */
function isFlagParameter({ statements }: PythonModule, deployFlag: string): boolean {
  const isDerived = [...python.importsIn(statements).values()].some((name) => /^(typer|fire|cyclopts)\b/.test(name));
  const parameters = python.findAll(statements, 'function').flatMap((definition) => definition.parameters);
  return isDerived && parameters.some(({ name }) => name === flagIdentifier(deployFlag));
}

function shellCode(source: ShellSource): Uint8Array {
  const isCode = new Uint8Array(source.text.length);
  const mark = (word: Word, isProse: (text: string) => boolean): void => {
    for (const part of shell.partsIn(word)) {
      const isText = part.kind === 'text' && isProse(part.text);
      // A substitution's commands mark themselves.
      isCode.fill(isText || part.kind === 'substitution' ? 0 : 1, part.start, part.end);
    }
  };
  shell.walk(programOf(source).commands, (command) => {
    const name = shell.nameOf(command);
    const isPrinted = name === 'echo' || name === 'printf';
    const isCompared = command.kind === 'case' || /^(\[\[?|test|grep|getopt)$/.test(name);
    if (command.kind === 'simple') for (const { start, end } of command.assignments) isCode.fill(1, start, end);
    const bodies = command.kind === 'simple' ? command.redirects.filter(({ operator }) => /^<<-?$/.test(operator)) : [];
    for (const word of shell.wordsOf(command)) {
      const isForReaders = isPrinted || bodies.some(({ target }) => target === word);
      mark(word, (text) => isForReaders || (!isCompared && /\s/.test(text.trim())));
    }
  });
  return isCode;
}
