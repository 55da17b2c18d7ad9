import { analyse, type Use } from './analysis';
import type { Ask, Catalogue } from './catalogue';
import { countQueryOf } from './count-query';
import { returningQueryOf } from './returning';
import { READS } from './risk';
import { columnsOf, splitStatements, type Statement } from './statements';
import { at, listAt, namesAt, optionOf, textAt, walk } from './tree';

/** What a write would change, and what its row count depends on. Tables go by their bare names. */
export interface Footprint {
  readonly verb: Verb | 'other';
  readonly table: string | undefined;
  /** The other tables that change with it, through keys or inheritance. Absent where it could be any. */
  readonly spread: readonly string[] | undefined;
  readonly changedColumns: readonly string[];
  /** Its row count, or the query that tells it. Absent where its answer has none, or the rows are yet to come. */
  readonly count?: number | string;
  /** The query that gives the rows of its RETURNING. */
  readonly rowsQuery?: string;
  /** Those rows are as if nothing conflicted. The client expects some, and might fail without. */
  readonly areRowsGuessed?: boolean;
  /** The tables that its answer depends on, apart from the rows of its own. Absent where it could be any. */
  readonly readTables: readonly string[] | undefined;
  readonly readColumns: readonly string[];
}

type Verb = 'insert' | 'update' | 'delete';

interface TableFacts {
  /** Whether a query sees the very rows that a write would: no view, rule or row policy is in between. */
  readonly isPlain: boolean | null;
  readonly spread: readonly string[];
  readonly spreadsByRule: boolean;
  readonly generated: readonly string[];
  /** `before` is the source of one that may change or drop the row. */
  readonly triggers: readonly { readonly name: string; readonly before: string | null }[];
}

const VERBS: Readonly<Record<string, Verb>> = {
  InsertStmt: 'insert',
  CopyStmt: 'insert',
  UpdateStmt: 'update',
  DeleteStmt: 'delete',
};
/** As in `pg_trigger.tgtype`. An insert may turn into an update. */
const TRIGGER_EVENTS = { insert: 4 | 16, delete: 8, update: 16 };

// The parameter is the table's name, and then the columns that are set. Arrays keep the planner's estimates
// low, so that it does not compile the query.
const factsQuery = (verb: Verb): string => `/* gateproof */ with recursive reached (id, own) as (
  select oid, true from pg_class where relname = ($1::name[])[1]
  union select step.* from reached, lateral (
    select inhrelid, own from pg_inherits where inhparent = id
    union all select conrelid, false from pg_constraint where confrelid = id and (
      confdeltype not in ('a', 'r') and (${verb === 'delete'} or not own)
      or confupdtype not in ('a', 'r') and (not own or exists (
        select from pg_attribute where attrelid = id and attnum = any(confkey) and attname = any($1[2:]))))) step
), tables as (
  select oid as id, oid = any(array(select id from reached where own)) as own, relname, relkind, relhasrules
  from pg_class where oid = any(array(select id from reached))
), above (id) as (select id from tables union select inhparent from pg_inherits, above where inhrelid = id)
select json_build_object(
  'isPlain', (select bool_and(relkind in ('r', 'p') and not relhasrules and not row_security_active(id))
    and bool_or(${verb === 'insert'} or has_table_privilege(id, 'select')) from tables where own),
  'spread', array(select relname from pg_class where oid = any(array(select id from above))
    and (relname <> $1[1] or oid = any(array(select id from reached where not own)))),
  'spreadsByRule', exists (select from tables where relhasrules),
  'generated', array(select attname from tables join pg_attribute a on attrelid = id
    where own and to_jsonb(a) ->> 'attgenerated' <> ''),
  'triggers', array(select json_build_object('name', proname, 'before', case when own and tgtype & 3 = 3 then prosrc end)
    from tables join pg_trigger on tgrelid = id join pg_proc p on p.oid = tgfoid
    where not tgisinternal and (id = any(array(select id from reached where not own)) or tgtype & ${TRIGGER_EVENTS[verb]} > 0)))`;

const NO_TABLE: Footprint = {
  verb: 'insert',
  table: undefined,
  spread: [],
  changedColumns: [],
  readTables: [],
  readColumns: [],
};

const GIVES_ROW = `/* gateproof */ select exists (select from pg_proc where proname = $1 and prorettype <> 'void'::regtype)`;

/** Gives nothing where we cannot work out the server's answer to this write. `newRows` were inserted before it. */
export async function footprintOf(
  write: Statement,
  catalogue: Catalogue,
  ask: Ask,
  newRows: number,
): Promise<Footprint | undefined> {
  const { type, node } = write;
  if (/^(?:Merge|Select|Explain|Execute)Stmt$|^$/.test(type)) return undefined;
  const procedure = namesAt(at(node, 'funccall'), 'funcname').at(-1);
  if (procedure && (await catalogue.answerTo(GIVES_ROW, procedure, ask)) !== 'f') return undefined;
  if (type === 'LockStmt' || type === 'NotifyStmt') return NO_TABLE;
  const verb = VERBS[type];
  const table = tableOf(write);
  const other = { ...NO_TABLE, verb: 'other', table, spread: table ? [] : undefined } as const;
  if (!verb && type !== 'CreateTableAsStmt') return other;

  const changes = verb ? await changesOf(write, verb, table ?? '', catalogue, ask) : { ...other, computed: [] };
  if (!changes || hasUntoldCount(write)) return undefined;
  const { withClause, usingClause, fromClause, whereClause, selectStmt, query } = node;
  const givesRows = columnsOf(write).length > 0;
  const values = givesRows ? [node['targetList'], node['returningClause']] : [];
  const read = analyse({ withClause, usingClause, fromClause, whereClause, selectStmt, query, values });
  const count = type === 'CopyStmt' ? undefined : (listedRows(write) ?? countQueryOf(write));
  if (count === undefined && type !== 'CopyStmt') return undefined;
  if (typeof count !== 'string' && !givesRows) return { ...changes, count, readTables: [], readColumns: [] };
  if (typeof count === 'string' && !(await isRead(count, catalogue, ask))) return undefined;
  const rowsQuery = givesRows ? await returningQueryOf(write, changes.computed, newRows, ask) : undefined;
  if (givesRows && !(rowsQuery && (await isRead(rowsQuery, catalogue, ask)))) return undefined;
  const readColumns = columnsIn(write, { whereClause, values });
  const areRowsGuessed = givesRows && node['onConflictClause'] !== undefined;
  return { ...changes, count, rowsQuery, areRowsGuessed, readTables: catalogue.tablesBehind(read), readColumns };
}

async function isRead(query: string, catalogue: Catalogue, ask: Ask): Promise<boolean> {
  const [first, ...more] = splitStatements(query);
  return first?.type === 'SelectStmt' && more.length === 0 && (await catalogue.riskOf(first, ask)).writes === 'no';
}

export function tableOf({ node }: Statement): string | undefined {
  return textAt(node['relation'] ?? at(node, 'into', 'rel'), 'relname');
}

async function changesOf(
  { node, uses, risk }: Statement,
  verb: Verb,
  table: string,
  catalogue: Catalogue,
  ask: Ask,
): Promise<(Pick<Footprint, 'verb' | 'table' | 'spread' | 'changedColumns'> & { computed: string[] }) | undefined> {
  const targets = listAt(node['onConflictClause'] ?? node, 'targetList');
  const assigned = targets.flatMap((target) => textAt(target, 'ResTarget', 'name') ?? []);
  const answer = await catalogue.answerTo(factsQuery(verb), [table, ...assigned], ask);
  const facts = answer === undefined ? undefined : (JSON.parse(answer) as TableFacts);
  const sources = facts?.triggers.flatMap(({ before }) => before?.toLowerCase() ?? []) ?? [];
  if (!facts?.isPlain || !sources.every((source) => keepsRow(source, verb))) return undefined;
  const triggers = facts.triggers.map(({ name }): Use => ({ kind: 'function', name }));
  const called = { risk: READS, uses: [...uses.filter(({ name }) => name !== 'nextval'), ...triggers] };
  const calledRisk = await catalogue.riskOf(called, ask);
  const writesMore =
    calledRisk.writes !== 'no' || analyse({ with: node['withClause'] }).risk.writes !== 'no' || risk.escapes;
  const computed = [...facts.generated, ...sources.flatMap((source) => source.match(/\w+/g) ?? [])];
  return {
    verb,
    table,
    spread: writesMore || facts.spreadsByRule ? undefined : facts.spread,
    changedColumns: [...assigned, ...computed],
    computed: verb === 'delete' ? [] : computed,
  };
}

/** Whether a trigger always lets its row through, and changes only columns that it names. */
function keepsRow(source: string, verb: Verb): boolean {
  const returned = [...source.matchAll(/\breturn\b\s*([^;]*)/g)].map(([, value = '']) => value.trim());
  const row = verb === 'delete' ? 'old' : 'new';
  return returned.length > 0 && returned.every((value) => value === row) && !/\bnew\s*:?=|\binto\s+new\b/.test(source);
}

function hasUntoldCount({ type, node }: Statement): boolean {
  const conflict = node['onConflictClause'];
  if (conflict) return textAt(conflict, 'action') !== 'ONCONFLICT_UPDATE' || at(conflict, 'whereClause') !== undefined;
  if (type === 'CopyStmt') {
    const isBinary = textAt(optionOf(node, 'options', 'format'), 'String', 'sval') === 'binary';
    const hasOption = ['quote', 'escape', 'on_error'].some((name) => optionOf(node, 'options', name) !== undefined);
    return isBinary || hasOption || node['filename'] !== undefined || node['whereClause'] !== undefined;
  }
  let locksRows = false;
  walk(node, (key) => void (locksRows ||= key === 'lockingClause'));
  return locksRows;
}

function listedRows({ type, node }: Statement): number | undefined {
  if (type !== 'InsertStmt') return undefined;
  const source = at(node, 'selectStmt', 'SelectStmt');
  if (source === undefined) return 1;
  const isLimited = at(source, 'limitCount') ?? at(source, 'limitOffset');
  return isLimited ? undefined : listAt(source, 'valuesLists').length || undefined;
}

/** `*` stands for a whole row. */
function columnsIn({ node }: Statement, parts: unknown): string[] {
  const rowNames = [textAt(node, 'relation', 'relname'), textAt(node, 'relation', 'alias', 'aliasname')];
  const columns: string[] = [];
  walk(parts, (key, value) => {
    const name = key === 'ColumnRef' && textAt(listAt(value, 'fields').at(-1), 'String', 'sval');
    if (name !== false) columns.push(name === undefined || rowNames.includes(name) ? '*' : name);
  });
  return columns;
}
