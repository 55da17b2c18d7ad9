import { parseSync } from 'libpg-query';
import { analyse, liftsReadOnly, type Analysis } from './analysis';
import { READ_ONLY_SETTING } from './builtins';
import type { Created } from './catalogue';
import { LASTING_WRITE, READS, UNKNOWN } from './risk';
import { at, constantOf, listAt, optionOf, textAt, unwrap, type Tree } from './tree';

/** One statement of a message, as far as its text tells. */
export interface Statement extends Analysis {
  readonly text: string;
  /** The parser's name for it, such as `DeleteStmt`, or nothing where it could not be parsed. */
  readonly type: string;
  readonly node: Tree;
  /** A read that is sent in its place, so that the session stays read-only without the client noticing. */
  readonly sendAs?: string;
}

/** It reads nothing and changes nothing, and fails in a failed transaction as any statement does. */
export const NO_OPERATION = 'UNLISTEN gateproof_held';

const ROW_LOCK =
  /\bfor\s+(?:(?:no\s+key\s+)?update|(?:key\s+)?share)\b(?:\s+of\s+[\w".]+(?:\s*,\s*[\w".]+)*)?(?:\s+nowait|\s+skip\s+locked)?/gi;

/** A text that cannot be parsed is one statement, whose effect is unknown. */
export function splitStatements(text: string): Statement[] {
  let parsed: readonly unknown[];
  try {
    parsed = /^[\t\n\f\r ]*$/.test(text) ? [] : listAt(parseSync(text), 'stmts');
  } catch {
    return [unreadable(text)];
  }
  const bytes = parsed.length > 1 ? Buffer.from(text) : undefined;
  return parsed.map((each) => {
    const [start, length] = [Number(at(each, 'stmt_location') ?? 0), Number(at(each, 'stmt_len') ?? Infinity)];
    return statementOf((bytes ?? Buffer.from(text)).subarray(start, start + length).toString(), at(each, 'stmt'));
  });
}

export function unreadable(text: string): Statement {
  return { text, type: '', node: {}, risk: UNKNOWN, uses: [] };
}

function statementOf(text: string, tree: unknown): Statement {
  const [type, node] = unwrap(tree);
  const plain = { text, type, node, risk: READS, uses: [] };
  if (type === 'TransactionStmt') {
    if (/PREPARE/.test(textAt(node, 'kind') ?? '')) return { ...plain, risk: LASTING_WRITE };
    const level = constantOf(optionOf(node, 'options', 'transaction_isolation'));
    return liftsReadOnly(node) ? { ...plain, sendAs: level ? `BEGIN ISOLATION LEVEL ${level}` : 'BEGIN' } : plain;
  }
  if (type === 'VariableSetStmt' && liftsReadOnly(node)) return { ...plain, sendAs: NO_OPERATION };
  const shown = type === 'VariableShowStmt' && READ_ONLY_SETTING.exec(textAt(node, 'name') ?? '')?.[0];
  if (shown) return { ...plain, sendAs: `SELECT CASE WHEN pg_is_in_recovery() THEN 'on' ELSE 'off' END AS ${shown}` };
  return (node['lockingClause'] ? withoutRowLock(text) : undefined) ?? { ...plain, ...analyse(tree) };
}

/** `FOR UPDATE` changes no data, but a read-only session refuses it. What is left is judged afresh. */
function withoutRowLock(text: string): Statement | undefined {
  const last = [...text.matchAll(ROW_LOCK)].at(-1);
  const [rest, ...more] = last
    ? splitStatements(text.slice(0, last.index) + text.slice(last.index + last[0].length))
    : [];
  return rest?.type === 'SelectStmt' && more.length === 0
    ? { ...rest, text, sendAs: rest.sendAs ?? rest.text }
    : undefined;
}

/** For `CREATE … IF NOT EXISTS`, with which migration tools start even a dry run. */
export function createdIfAbsent({ type, node }: Statement): Created | undefined {
  if (!node['if_not_exists']) return undefined;
  if (type === 'CreateSchemaStmt') return { kind: 'schema', name: textAt(node, 'schemaname') ?? '' };
  if (type === 'CreateExtensionStmt') return { kind: 'extension', name: textAt(node, 'extname') ?? '' };
  if (type !== 'CreateStmt' && type !== 'IndexStmt') return undefined;
  const parts = [
    textAt(node, 'relation', 'schemaname'),
    textAt(node, 'idxname') ?? textAt(node, 'relation', 'relname'),
  ];
  return { kind: 'table', name: parts.flatMap((part) => (part === undefined ? [] : quoted(part))).join('.') };
}

/** What the server does in place of a statement that is not sent. It has that statement's columns, and no rows. */
export function standInFor(statement: Statement, parameters = 0): string {
  const { type, node } = statement;
  if (type === 'PrepareStmt') return `PREPARE ${quoted(textAt(node, 'name') ?? '')} AS SELECT WHERE false`;
  const targets = columnsOf(statement);
  if (targets.length === 0 && parameters === 0) return NO_OPERATION;
  const columns = targets.map((target) => {
    const column = listAt(target, 'ResTarget', 'val', 'ColumnRef', 'fields').at(-1);
    return `NULL AS ${quoted(textAt(target, 'ResTarget', 'name') ?? textAt(column, 'String', 'sval') ?? '?column?')}`;
  });
  const typed = Array.from({ length: parameters }, (_, index) => ` AND $${index + 1}::text IS NULL`);
  return `SELECT ${columns.join(', ')} WHERE false${typed.join('')}`;
}

/** The columns of the rows that a statement gives back. */
export function columnsOf({ type, node }: Statement): readonly unknown[] {
  return type === 'SelectStmt' && !node['intoClause']
    ? listAt(node, 'targetList')
    : listAt(node, 'returningClause', 'exprs');
}

/** What the server says of a statement that touched so many rows. */
export function tagOf({ type, text }: Statement, rows = 0): string {
  const verb = /^(Insert|Update|Delete|Merge|Select|Copy)Stmt$/.exec(type)?.[1]?.toUpperCase();
  if (type === 'CreateTableAsStmt') return `SELECT ${rows}`;
  if (verb) return verb === 'INSERT' ? `INSERT 0 ${rows}` : `${verb} ${rows}`;
  const words = /^(?:create|alter|drop)(?:\s+(?:unique|or\s+replace))?\s+\w+|^\w+/i.exec(text)?.[0] ?? 'DO';
  return words.toUpperCase().replace(/\s+(?:.*\s)?/s, ' ');
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
