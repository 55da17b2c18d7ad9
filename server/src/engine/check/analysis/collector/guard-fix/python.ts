import type { Expression, NodeOf, PythonModule } from '../../../syntax/python/ast';
import { dottedName, findAll, importsIn, lastName, literalText } from '../../../syntax/python/walk';
import type { TextEdit } from '../../../../text/edits';
import { contains, textOf, type Span } from '../../../../text/span';
import { flagIdentifier } from '../markers';
import { guardOf, indentUnit, linesAfter, linesBefore, NAMES_FOLDER, type Guard, type GuardSettings } from './guard';

const OTHER_PARSERS = /^(argparse|click|typer|optparse|getopt|docopt|fire|cyclopts|absl)\b/;

export function pythonGuard(
  module: PythonModule,
  settings: GuardSettings,
  assignments: readonly Span[],
): Guard | undefined {
  // The parser's method, and not a function of the collector that has the same name.
  const parsings = findAll(module.statements, 'call').filter(
    ({ callee }) => callee.kind === 'attribute' && /^parse_(?:known_)?args$/.test(callee.name),
  );
  const spelling = spellingFor(module, settings.constant);
  if (!spelling) return undefined;
  if (parsings.length === 0) return plainGuard(module, settings, assignments, spelling);
  return parsings[0] && parsings.length === 1 ? argparseGuard(module, settings, parsings[0], spelling) : undefined;
}

/** How this file can resolve a path: with `Path` where the constant surely is one, otherwise with `os.path`. */
interface Spelling {
  readonly live: string;
  readonly resolve: (path: string) => string;
  readonly modules: readonly string[];
}

/** Undefined where a path comes to name another file between the guard and the write. */
function spellingFor({ text, statements }: PythonModule, constant: string): Spelling | undefined {
  const isPath = (value: Expression): boolean => {
    if (value.kind === 'binary') return value.operator === '/';
    if (value.kind === 'call' && dottedName(value.callee) === 'Path') return true;
    return value.kind === 'call' && value.callee.kind === 'attribute' && isPath(value.callee.object);
  };
  const assigned = findAll(statements, 'assign').filter(({ targets }) =>
    targets.some((target) => lastName(target) === constant),
  );
  const later = findAll(statements, 'call').filter((call) => !assigned.some((each) => contains(each, call.start)));
  const calls = (name: string) => later.some(({ callee }) => lastName(callee) === name);
  const keepsTilde = assigned.some(({ value }) => /^(?![^]*expanduser)[^]*["']~/.test(textOf(text, value)));
  if (keepsTilde || calls('chdir') || calls('expandvars')) return undefined;
  const expands = calls('expanduser');
  const usesPath =
    topLevelImports(statements).get('Path') === 'pathlib.Path' && assigned.every(({ value }) => isPath(value));
  return usesPath
    ? {
        live: `${constant}.resolve()`,
        resolve: (path) => `Path(${path})${expands ? '.expanduser()' : ''}.resolve()`,
        modules: [],
      }
    : {
        live: `os.path.realpath(${constant})`,
        resolve: (path) => `os.path.realpath(${expands ? `os.path.expanduser(${path})` : path})`,
        modules: ['os'],
      };
}

function argparseGuard(
  module: PythonModule,
  settings: GuardSettings,
  parsing: NodeOf<'call'>,
  spelling: Spelling,
): Guard | undefined {
  const { text, statements } = module;
  const { constant, deployFlag, outFlag } = settings;
  const assigns = findAll(statements, 'assign');
  const creations = assigns.filter(({ value }) => value.kind === 'call' && lastName(value.callee) === 'ArgumentParser');
  const [creation] = creations;
  const parser = creation?.targets[0] && dottedName(creation.targets[0]);
  const assigned = assigns.find(({ value }) => value === parsing);
  const returned = findAll(statements, 'return').find(({ value }) => value === parsing);
  // `parse_known_args` gives a pair.
  const isPair = lastName(parsing.callee) !== 'parse_args';
  const [target] = assigned?.targets ?? [];
  const holder = isPair ? (target?.kind === 'sequence' ? target.items[0] : undefined) : target;
  const args = returned ? 'args' : holder && dottedName(holder);
  const result = isPair ? 'args, rest' : 'args';
  const statement = assigned ?? returned;
  if (!creation || creations.length > 1 || !parser || !statement || !args) return undefined;

  const options = findAll(statements, 'call').filter(({ callee }) => lastName(callee) === 'add_argument');
  const declaring = (matches: (name: string) => boolean) =>
    options.find((option) => option.args.some((name) => matches(literalText(name) ?? '')));
  const deploy = declaring((name) => name === deployFlag);
  // argparse takes `--out` for `--output` too.
  const out = declaring((name) => name === outFlag) ?? declaring((name) => name.startsWith(outFlag));
  if (out && !namesOneFile(module, out, constant)) return undefined;
  const dryRuns = settings.dryRuns.map((flag) => declaring((name) => name === flag));
  if ((deploy && !isSwitch(deploy)) || !dryRuns.every(isSwitch)) return undefined;

  const field = deploy ? fieldOf(deploy) : flagIdentifier(deployFlag);
  const withoutFlag = [field, ...dryRuns.map(fieldOf)].map((each) => `not ${args}.${each}`).join(' and ');
  const isLive = out && `${spelling.resolve(`${args}.${fieldOf(out)} or ${constant}`)} == ${spelling.live}`;
  const guard = refusal(text, isLive ? `${isLive} and ${withoutFlag}` : withoutFlag, deployFlag, spelling);
  // Code that takes all the options at once, as `run(**vars(args))` does, would trip over a new one.
  if (!deploy && /\bvars\(|\.__dict__\b/.test(text)) guard.push(`del ${args}.${field}`);
  const declaration = `${parser}.add_argument("${deployFlag}", action="store_true", help="write the live file")`;
  const edits = [
    ...importing(module, spelling.modules),
    ...(deploy ? [] : [linesAfter(text, creation, [declaration])]),
    ...(returned
      ? [
          linesBefore(text, returned, [`${result} = ${textOf(text, parsing)}`, ...guard]),
          { start: parsing.start, end: parsing.end, text: result },
        ]
      : [linesAfter(text, statement, guard)]),
  ];
  return guardOf(edits, returned ? parsing : statement, out !== undefined);
}

function isSwitch(option: NodeOf<'call'> | undefined): option is NodeOf<'call'> {
  return literalText(option?.keywords.get('action')) === 'store_true' && !option?.keywords.has('default');
}

/** Whether an option's value is the whole destination, and not a folder or a part of a name. */
function namesOneFile({ text, statements }: PythonModule, option: NodeOf<'call'>, constant: string): boolean {
  const field = fieldOf(option);
  const fallback = option.keywords.get('default');
  const isLive = new RegExp(`^(?:None|${constant}|\\w+\\(${constant}\\))$`);
  if (NAMES_FOLDER.test(field) || (fallback && !isLive.test(textOf(text, fallback)))) return false;
  const holdsValue = (node: Expression): boolean => findAll([node], 'attribute').some(({ name }) => name === field);
  const isDivided = findAll(statements, 'binary').some(
    ({ operator, left }) => operator === '/' && holdsValue(left) && !/\.parent\b/.test(textOf(text, left)),
  );
  const isJoined = findAll(statements, 'call').some(
    ({ callee, args: [first, second] }) => lastName(callee) === 'join' && second && first && lastName(first) === field,
  );
  return !isDivided && !isJoined;
}

function plainGuard(
  module: PythonModule,
  settings: GuardSettings,
  assignments: readonly Span[],
  spelling: Spelling,
): Guard | undefined {
  const { text, statements } = module;
  const { constant, deployFlag, outFlag } = settings;
  const imports = importsIn(statements);
  if (findAll(statements, 'name').some(({ name }) => OTHER_PARSERS.test(imports.get(name) ?? ''))) return undefined;
  const literals = findAll(statements, 'string').map(literalText);
  const allowsOut = literals.includes(outFlag);
  // An argument that is taken by its position may be the destination, and then the guard would refuse every run.
  const takesPosition = findAll(statements, 'subscript').some(({ object, index }) => {
    const isScriptName = dottedName(object) === 'sys.argv' && textOf(text, index) === '0';
    return /^arg[vs]$/.test(lastName(object) ?? '') && index.kind !== 'slice' && !isScriptName;
  });
  if (takesPosition && !allowsOut) return undefined;
  const holder = statements.find((statement) => contains(statement, assignments.at(-1)?.start ?? -1));
  if (!holder || holder.kind === 'function' || holder.kind === 'class') return undefined;

  const destination = `sys.argv[sys.argv.index("${outFlag}") + 1] if "${outFlag}" in sys.argv[:-1] else ${constant}`;
  const conditions = [
    ...(text.includes('__main__') ? ['__name__ == "__main__"'] : []),
    ...[deployFlag, ...settings.dryRuns].map((flag) => `"${flag}" not in sys.argv[1:]`),
    ...(allowsOut ? [`${spelling.resolve(destination)} == ${spelling.live}`] : []),
  ];
  const lines = refusal(text, conditions.join(' and '), deployFlag, spelling);
  // Code that reads its own arguments would trip over a flag that it does not know.
  if (/\bargv\b/.test(text) && !literals.includes(deployFlag)) {
    lines.push(`sys.argv[1:] = [word for word in sys.argv[1:] if word != "${deployFlag}"]`);
  }
  return guardOf(
    [...importing(module, [...spelling.modules, 'sys']), linesAfter(text, holder, lines)],
    holder,
    allowsOut,
  );
}

function refusal(text: string, condition: string, deployFlag: string, { live }: Spelling): string[] {
  return [`if ${condition}:`, `${indentUnit(text, '    ')}raise SystemExit(f"pass ${deployFlag} to write {${live}}")`];
}

function fieldOf({ args, keywords }: NodeOf<'call'>): string {
  const names = args.map((name) => literalText(name) ?? '');
  return (
    literalText(keywords.get('dest')) ?? flagIdentifier(names.find((name) => name.startsWith('--')) ?? names[0] ?? '')
  );
}

/** Imports the modules that the file's opening imports lack, below its docstring and `__future__` imports. */
function importing({ text, statements }: PythonModule, modules: readonly string[]): (TextEdit | undefined)[] {
  const imported = topLevelImports(statements);
  const lines = modules.filter((name) => imported.get(name) !== name).map((name) => `import ${name}`);
  const first = statements.find((statement) =>
    statement.kind === 'import'
      ? ![...statement.names.values()].some((name) => name.startsWith('__future__.'))
      : statement.kind !== 'expression' || statement.value.kind !== 'string',
  );
  return lines.length === 0 ? [] : [first && linesBefore(text, first, lines)];
}

function topLevelImports(statements: PythonModule['statements']): Map<string, string> {
  const end = statements.findIndex(({ kind }) => kind !== 'import' && kind !== 'expression');
  return importsIn(end < 0 ? statements : statements.slice(0, end));
}
