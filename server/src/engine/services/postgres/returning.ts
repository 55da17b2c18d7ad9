import type { Ask } from './catalogue';
import { clausesOf, commaSeparated, outerWords, sourceOf, touchedRows } from './count-query';
import { columnsOf, quoted, type Statement } from './statements';
import { at, listAt, namesAt, textAt, walk } from './tree';

interface Column {
  readonly name: string;
  readonly type: string;
  readonly default: string;
  readonly isSerial: boolean;
}

// Not remembered, since the search path decides which table is meant.
const COLUMNS = `/* gateproof */ select coalesce(json_agg(json_build_object(
  'name', attname, 'type', format_type(atttypid, atttypmod),
  'default', coalesce(pg_get_expr(adbin, adrelid), (select typdefault from pg_type where oid = atttypid), 'NULL'),
  'isSerial', atttypid in (20, 21, 23) and (attidentity <> '' or pg_get_expr(adbin, adrelid) ~ '^nextval[(][^()]*[)]$')
  ) order by attnum), '[]') from pg_attribute left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
  where attrelid = to_regclass($1) and attnum > 0 and not attisdropped`;

/**
 * A query with the same parameters that gives the rows of a write's RETURNING. The caller must judge it afresh.
 * The server alone can fill the `computed` columns. Serial ones count on from their highest value and `newRows`.
 */
export async function returningQueryOf(
  write: Statement,
  computed: readonly string[],
  newRows: number,
  ask: Ask,
): Promise<string | undefined> {
  const { type, node } = write;
  if (at(node, 'returningClause', 'options')) return undefined;
  const [schema, name = ''] = ['schemaname', 'relname'].map((key) => textAt(node, 'relation', key));
  const table = (schema === undefined ? [name] : [schema, name]).map(quoted).join('.');
  const alias = textAt(node, 'relation', 'alias', 'aliasname') ?? name;
  const columns = JSON.parse((await ask(COLUMNS, table)) ?? '[]') as Column[];
  const wanted = returnedColumns(write, columns, alias);
  if (!wanted?.length || wanted.some((column) => computed.includes(column.name))) return undefined;
  const clauses = clausesOf(write);
  const rows =
    type === 'InsertStmt'
      ? insertedRows(
          write,
          clauses,
          columns,
          wanted,
          (column) => `(SELECT coalesce(max(${column}), 0) FROM ${table}) + ${newRows}`,
        )
      : changedRows(write, clauses, wanted);
  // A subquery has no schema.
  const returned = outerWords(clauses.get('returning') ?? '').filter(
    (word, index, words) =>
      !(words[index + 1] === '.' && words[index + 3] === '.') && !(word === '.' && words[index + 2] === '.'),
  );
  const names = wanted.map((column) => quoted(column.name)).join();
  return (
    rows && `/* gateproof */ ${clauses.get('')} SELECT ${returned.join(' ')} FROM (${rows}) ${quoted(alias)} (${names})`
  );
}

/** Gives nothing if RETURNING uses more than the table's own columns. */
function returnedColumns(write: Statement, columns: readonly Column[], alias: string): Column[] | undefined {
  const isJoined = write.node['usingClause'] ?? write.node['fromClause'];
  const names = new Set<string | undefined>();
  walk(columnsOf(write), (key, value) => {
    if (key === 'SubLink') names.add(undefined);
    if (key !== 'ColumnRef') return;
    const parts = namesAt(value, 'fields');
    const name = parts.length < listAt(value, 'fields').length ? '*' : parts.pop();
    const isOwn = parts.length > 0 ? parts.at(-1) === alias : !(isJoined && name === '*');
    names.add(isOwn ? name : undefined);
  });
  const isKnown = [...names].every((name) => name === '*' || columns.some((column) => column.name === name));
  return isKnown ? columns.filter(({ name }) => names.has('*') || names.has(name)) : undefined;
}

function changedRows(
  { node }: Statement,
  clauses: ReadonlyMap<string, string>,
  wanted: readonly Column[],
): string | undefined {
  const targets = listAt(node, 'targetList').map((target) => at(target, 'ResTarget'));
  if (targets.some((target) => at(target, 'indirection') ?? at(target, 'val', 'MultiAssignRef'))) return undefined;
  const assignments = commaSeparated(clauses.get('set') ?? '');
  const values = wanted.map((column) => {
    const words = assignments[targets.findIndex((target) => textAt(target, 'name') === column.name)];
    if (!words) return quoted(column.name);
    return node['fromClause'] ? undefined : valueOf(column, words.slice(2).join(' '));
  });
  return values.includes(undefined) ? undefined : `SELECT ${values.join()} FROM ${touchedRows(clauses)}`;
}

function insertedRows(
  { node }: Statement,
  clauses: ReadonlyMap<string, string>,
  columns: readonly Column[],
  wanted: readonly Column[],
  lastSerial: (column: string) => string,
): string | undefined {
  const targets = listAt(node, 'cols').map((target) => at(target, 'ResTarget'));
  if (targets.some((target) => at(target, 'indirection')) || node['override'] === 'OVERRIDING_USER_VALUE')
    return undefined;
  const names = (targets.length > 0 ? targets : columns).map((each) => textAt(each, 'name'));
  const row = (given: readonly string[], number: string | number): string =>
    wanted
      .map((column) => {
        const serial = column.isSerial ? `${lastSerial(quoted(column.name))} + ${number}` : undefined;
        return valueOf(column, given[names.indexOf(column.name)], serial);
      })
      .join();
  if (!node['selectStmt']) return `SELECT ${row([], 1)}`;
  const source = sourceOf(clauses.get('into') ?? '');
  const lists = outerWords(source).filter((word) => word.startsWith('('));
  if (/^values\b/i.test(source) && lists.length === listAt(node, 'selectStmt', 'SelectStmt', 'valuesLists').length) {
    const given = lists.map((list) => commaSeparated(list.slice(1, -1)).map((words) => words.join(' ')));
    return `VALUES ${given.map((values, index) => `(${row(values, index + 1)})`).join()}`;
  }
  const given = targets.map((_, index) => `gateproof_${index}`);
  if (given.length === 0) return undefined;
  return `SELECT ${row(given, 'row_number() OVER ()')} FROM (${source}) gateproof_rows (${given.join()})`;
}

function valueOf(column: Column, given = 'default', byDefault = column.default): string {
  return `CAST((${/^default$/i.test(given) ? byDefault : given}) AS ${column.type})`;
}
