import { parsePlPgSQLSync, parseSync } from 'libpg-query';
import { keepsSyntax, READ_ONLY_SETTING } from './builtins';
import {
  allOf,
  LASTING_WRITE,
  perhaps,
  READS,
  STOPPED_WRITE,
  TEMPORARY,
  UNKNOWN,
  UNSTOPPED_WRITE,
  type Risk,
} from './risk';
import { at, constantOf, listAt, namesAt, optionOf, textAt, unwrap, walk, type Tree } from './tree';

/** A name behind which there may be code, which only the server's catalogue can tell. `t.name` may call a function. */
export interface Use {
  readonly kind: 'function' | 'relation' | 'operator' | 'type' | 'field';
  readonly name: string;
  readonly schema?: string;
  readonly isConditional?: boolean;
}

/** What a piece of SQL does by itself, and the names that it uses. */
export interface Analysis {
  readonly risk: Risk;
  readonly uses: readonly Use[];
}

export const CHANGES_ROWS = /^(?:Insert|Update|Delete|Merge)Stmt$/;
/** They only wrap another statement, or change nothing but the session. */
const READING =
  /^(?:Select|Return|Call|Execute|Prepare|Deallocate|DeclareCursor|Fetch|ClosePortal|VariableShow|Discard|Listen|Unlisten|ConstraintsSet)Stmt$/;
/** These cannot run in a transaction. */
const LASTING = /^(?:Vacuum|AlterSystem|CheckPoint|Createdb|Dropdb|(?:Create|Drop)TableSpace)Stmt$/;
const STOPPED = /^(?:Create\w*|Drop|Truncate|AlterTable|AlterSeq|Index|View|Grant|Rename|Comment|RefreshMatView)Stmt$/;
const NOTHING: Analysis = { risk: READS, uses: [] };
const UNREADABLE: Analysis = { risk: UNKNOWN, uses: [] };

/** For any part of a parsed statement. With `isPlanOnly`, as under a plain EXPLAIN, no rows are changed. */
export function analyse(tree: unknown, isPlanOnly = false): Analysis {
  const risks: Risk[] = [];
  const uses: Use[] = [];
  const use = (kind: Use['kind'], parts: readonly string[]): void => {
    const name = parts.at(-1);
    if (name !== undefined) uses.push({ kind, name, schema: parts.at(-2) });
  };
  const include = (inner: Analysis): false => {
    risks.push(inner.risk);
    for (const each of inner.uses) uses.push(each);
    return false;
  };
  walk(tree, (key, node) => {
    if (key === 'ExplainStmt') return include(analyse(node['query'], isPlanOnly || !runsExplained(node)));
    if (key === 'DoStmt') return include(analyseBlock(node));
    if (/^[A-Z]\w*Stmt$/.test(key)) risks.push(isPlanOnly ? READS : riskOfStatement(key, node));
    else if (key === 'intoClause' && !isPlanOnly)
      risks.push(at(node, 'rel', 'relpersistence') === 't' ? TEMPORARY : STOPPED_WRITE);
    else if (key === 'FuncCall' || key === 'funccall')
      use('function', isHarmlessSetting(node) ? [] : namesAt(node, 'funcname'));
    else if (key === 'RangeVar' || key === 'relation')
      use(
        'relation',
        ['schemaname', 'relname'].flatMap((part) => textAt(node, part) ?? []),
      );
    else if (key === 'A_Expr' || key === 'SubLink')
      use('operator', namesAt(node, key === 'A_Expr' ? 'name' : 'operName'));
    else if (key === 'typeName') use('type', namesAt(node, 'names'));
    else if (key === 'ColumnRef') use('field', namesAt(node, 'fields').slice(1).slice(-1));
    else if (key === 'A_Indirection') for (const name of namesAt(node, 'indirection')) use('function', [name]);
    return true;
  });
  const isRun = ({ kind, name }: Use): boolean => !(isPlanOnly && kind === 'function' && name === 'nextval');
  const analysis = { risk: allOf(risks), uses: uses.filter(isRun) };
  return isPlanOnly ? conditional(analysis) : analysis;
}

/** For a query, or for a function's whole definition. With `isBelieved`, the SQL that it builds is taken to read. */
export function analyseSource(source: string, isBelieved: boolean): Analysis {
  return orUnreadable(() => {
    const statements = listAt(parseSync(source), 'stmts').map((each) => at(each, 'stmt'));
    const definition = at(statements[0], 'CreateFunctionStmt');
    if (!definition) return together(statements.map(analyseNested));
    const defaults = conditional(analyse(at(definition, 'parameters')));
    const body = namesAt(at(optionOf(definition, 'options', 'as'), 'List'), 'items')[0];
    const language = textAt(optionOf(definition, 'options', 'language'), 'String', 'sval');
    if (language === 'plpgsql') return together([defaults, analyseProcedural(source, isBelieved)]);
    if (body === undefined) return together([defaults, analyse(at(definition, 'sql_body'))]);
    return together([defaults, body.trim() === '' ? NOTHING : analyseSql(body)]);
  });
}

function analyseSql(text: string): Analysis {
  return together(listAt(parseSync(text), 'stmts').map((each) => analyseNested(at(each, 'stmt'))));
}

/** Inside a function we cannot take a statement's place, or know what a name was prepared as. */
function analyseNested(statement: unknown): Analysis {
  return /^(?:Transaction|Prepare|Execute)Stmt$/.test(unwrap(statement)[0]) ? UNREADABLE : analyse(statement);
}

function riskOfStatement(type: string, node: Tree): Risk {
  // Its rule calls `set_config`.
  if (type === 'UpdateStmt' && at(node, 'relation', 'relname') === 'pg_settings') return UNKNOWN;
  if (CHANGES_ROWS.test(type)) return STOPPED_WRITE;
  if (READING.test(type)) return READS;
  if (type === 'VariableSetStmt') return isHarmlessSet(node) ? READS : UNKNOWN;
  if (type === 'LockStmt') return node['mode'] === 1 ? READS : UNSTOPPED_WRITE;
  if (type === 'CopyStmt') return riskOfCopy(node);
  if (type === 'LoadStmt') return UNKNOWN;
  if (LASTING.test(type) || node['concurrent']) return LASTING_WRITE;
  const made = at(node, 'into', 'rel') ?? node['relation'] ?? node['view'];
  if (at(made, 'relpersistence') === 't') return TEMPORARY;
  return STOPPED.test(type) ? STOPPED_WRITE : UNSTOPPED_WRITE;
}

function riskOfCopy(node: Tree): Risk {
  if (node['is_from']) return node['is_program'] ? LASTING_WRITE : STOPPED_WRITE;
  return node['filename'] === undefined ? READS : LASTING_WRITE;
}

function runsExplained(node: Tree): boolean {
  const option = optionOf(node, 'options', 'analyze');
  const isOff = /^(?:off|false)$/i.test(textAt(option, 'String', 'sval') ?? '');
  // The arguments of EXECUTE are worked out in any case.
  return (option !== undefined && !isOff) || unwrap(node['query'])[0] === 'ExecuteStmt';
}

/** Whether a SET or RESET would make the session writable. */
export function liftsReadOnly(node: Tree): boolean {
  const mode = optionOf(node, 'args', 'transaction_read_only') ?? optionOf(node, 'options', 'transaction_read_only');
  if (mode !== undefined) return constantOf(mode) !== '1';
  const value = constantOf(listAt(node, 'args')[0]) ?? '';
  return READ_ONLY_SETTING.test(textAt(node, 'name') ?? '') && !/^(?:on|true|1)$/i.test(value);
}

function isHarmlessSet(node: Tree): boolean {
  const [value] = listAt(node, 'args');
  return !liftsReadOnly(node) && (!value || keepsSyntax(textAt(node, 'name') ?? '', constantOf(value) ?? ''));
}

function isHarmlessSetting(call: Tree): boolean {
  if (!/^(?:pg_catalog\.)?set_config$/.test(namesAt(call, 'funcname').join('.'))) return false;
  const [name, value = ''] = listAt(call, 'args').map(constantOf);
  // pg_dump takes the name from a column. No setting of ours accepts its value.
  if (name === undefined) return value === 'view, foreign-table';
  return !READ_ONLY_SETTING.test(name) && keepsSyntax(name, value);
}

function analyseBlock(node: Tree): Analysis {
  const language = textAt(optionOf(node, 'args', 'language'), 'String', 'sval') ?? 'plpgsql';
  const body = textAt(optionOf(node, 'args', 'as'), 'String', 'sval') ?? '';
  if (language !== 'plpgsql') return UNREADABLE;
  return orUnreadable(() => analyseProcedural(`DO '${body.replaceAll("'", "''")}'`, false));
}

/** PL/pgSQL. A statement is sure to run if it is in no branch or loop, and nothing before it can leave. */
function analyseProcedural(source: string, isBelieved: boolean): Analysis {
  const routine = at(listAt(parsePlPgSQLSync(source), 'plpgsql_funcs')[0], 'PLpgSQL_function');
  if (!routine) return UNREADABLE;
  const parts: Analysis[] = [];
  const state = { catches: false, mayHaveLeft: false };
  const collect = (tree: unknown, isSure: boolean): void =>
    walk(tree, (key, node) => {
      if (key === 'PLpgSQL_expr') parts.push(isSure ? analyseExpression(node) : conditional(analyseExpression(node)));
      if (/^PLpgSQL_stmt_(?:commit|rollback)$/.test(key)) parts.push(UNREADABLE);
      if (!isBelieved && /^(?:PLpgSQL_stmt_dyn\w+|dynquery)$/.test(key))
        parts.push(conditional(analyseDynamic(textAt(node['query'] ?? node, 'PLpgSQL_expr', 'query') ?? '')));
      state.catches ||= key === 'exceptions';
      state.mayHaveLeft ||= /^PLpgSQL_stmt_(?:return|exit)$/.test(key);
    });
  const inOrder = (statement: unknown): void => {
    const [type, node] = unwrap(statement);
    if (type !== 'PLpgSQL_stmt_block')
      return collect(statement, !state.mayHaveLeft && /_(?:execsql|perform|assign|call|return\w*)$/.test(type));
    listAt(node, 'body').forEach(inOrder);
    collect({ exceptions: node['exceptions'] }, false);
  };
  collect(at(routine, 'datums'), false);
  inOrder(at(routine, 'action'));
  const { risk, uses } = together(parts);
  return { risk: { ...risk, catches: state.catches }, uses };
}

/** Mode 0 is a statement, 2 an expression, and those above an assignment. */
function analyseExpression(node: Tree): Analysis {
  const [query, mode] = [textAt(node, 'query') ?? '', Number(node['parseMode'] ?? 0)];
  return analyseSql(mode === 0 ? query : `SELECT ${mode > 2 ? query.replace(/^([^=]*?):?=/, '$1,') : query}`);
}

/** EXECUTE can be read only if its text is a literal. */
function analyseDynamic(expression: string): Analysis {
  const literal = /^(?:'((?:[^']|'')*)'|(\$\w*\$)((?:(?!\2).)*)\2)$/s.exec(expression.trim());
  return literal ? analyseSql(literal[3] ?? literal[1]?.replaceAll("''", "'") ?? '') : UNREADABLE;
}

function conditional({ risk, uses }: Analysis): Analysis {
  return { risk: perhaps(risk), uses: uses.map((use) => ({ ...use, isConditional: true })) };
}

function together(parts: readonly Analysis[]): Analysis {
  return { risk: allOf(parts.map(({ risk }) => risk)), uses: parts.flatMap(({ uses }) => uses) };
}

function orUnreadable(work: () => Analysis): Analysis {
  try {
    return work();
  } catch {
    return UNREADABLE;
  }
}
