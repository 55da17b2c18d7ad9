import { scanSync } from 'libpg-query';
import type { Statement } from './statements';
import { listAt, textAt } from './tree';

/** How many rows a write touches, and which, as far as `MOST_ROW_IDS` of them. */
export interface Touched {
  readonly count: number;
  readonly rowIds?: readonly string[];
}

const MOST_ROW_IDS = 10_000;
/** The words that start a statement's clauses. */
const CLAUSES: Readonly<Record<string, readonly string[]>> = {
  DeleteStmt: ['delete', 'from', 'using', 'where', 'returning'],
  UpdateStmt: ['update', 'set', 'from', 'where', 'returning'],
  InsertStmt: ['insert', 'into', 'on conflict', 'returning'],
  CreateTableAsStmt: ['as'],
};

/** A query with the same parameters that finds the rows which a write would touch. The caller must judge it afresh. */
export function countQueryOf(write: Statement): string | undefined {
  const { type, node } = write;
  const names = listAt(node, 'withClause', 'ctes').map((each) => textAt(each, 'CommonTableExpr', 'ctename'));
  // A query would take that name for the WITH query, and a write for the table.
  if (!CLAUSES[type] || names.includes(textAt(node, 'relation', 'relname'))) return undefined;
  const clauses = clausesOf(write);
  const start = clauses.get('') ?? '';
  const counting = (rows: string): string => `SELECT count(*)::text FROM (${rows}) gateproof_rows`;
  if (type === 'CreateTableAsStmt') return `/* gateproof */ ${counting(clauses.get('as') ?? '')}`;
  if (type === 'InsertStmt') return `/* gateproof */ ${start} ${counting(sourceOf(clauses.get('into') ?? ''))}`;
  const rows = `SELECT tableoid::text || ctid::text AS id, row_number() OVER () AS n FROM ${touchedRows(clauses)}`;
  const ids = `string_agg(id, ' ') FILTER (WHERE n <= ${MOST_ROW_IDS})`;
  return `/* gateproof */ ${start} SELECT concat_ws(' ', count(*), ${ids}) FROM (${rows}) gateproof_rows`;
}

/** What follows FROM in a query of the rows that an UPDATE or DELETE would touch. */
export function touchedRows(clauses: ReadonlyMap<string, string>): string {
  const [table, joined] = (clauses.has('delete') ? ['from', 'using'] : ['update', 'from']).map((key) =>
    clauses.get(key),
  );
  const condition = clauses.get('where') ?? 'true';
  return `${table} WHERE ${joined ? `EXISTS (SELECT FROM ${joined} WHERE ${condition})` : condition}`;
}

export function touchedIn(answer: string): Touched {
  const [count, ...rowIds] = answer.split(' ');
  return { count: Number(count), ...(rowIds.length === Number(count) && { rowIds }) };
}

/** Counts the rows of a COPY in text or CSV as they pass. */
export class CopiedRows {
  private lines = 0;
  private lineStart = '';
  private isQuoted = false;

  constructor(private readonly isCsv: boolean) {}

  add(data: Buffer): void {
    for (const byte of data) {
      if (byte === 0x0a && !this.isQuoted) this.endLine();
      else if (this.lineStart.length < 4) this.lineStart += String.fromCharCode(byte);
      if (byte === 0x22 && this.isCsv) this.isQuoted = !this.isQuoted;
    }
  }

  total(): number {
    if (this.lineStart !== '') this.endLine();
    return this.lines;
  }

  private endLine(): void {
    if (!/^\\\.\r?$/.test(this.lineStart)) this.lines++;
    this.lineStart = '';
  }
}

/** The text after each keyword, up to the next. What comes before the first has an empty key. */
export function clausesOf({ type, text }: Statement): Map<string, string> {
  const words = outerWords(text);
  const clauses = new Map<string, string[]>();
  let [current, ahead]: [string[], readonly string[]] = [[], CLAUSES[type] ?? []];
  clauses.set('', current);
  for (const [index, word] of words.entries()) {
    const [before = '', own = '', after = ''] = [words[index - 1], word, words[index + 1]].map((each) =>
      each?.toLowerCase(),
    );
    const found = ahead.findIndex((keyword) => keyword === own || keyword === `${own} ${after}`);
    if (found < 0 || before === '.' || before === 'distinct') current.push(word);
    else [, ahead] = [clauses.set(ahead[found] ?? '', (current = [])), ahead.slice(found + 1)];
  }
  return new Map([...clauses].map(([keyword, parts]) => [keyword, parts.join(' ')]));
}

/** What follows the table and its columns in an INSERT. */
export function sourceOf(into: string): string {
  const words = outerWords(into);
  return words.slice(words.findIndex((word) => /^[(\s]*(?:select|with|table|values)\b/i.test(word))).join(' ');
}

/** The words of each item of a list. */
export function commaSeparated(text: string): string[][] {
  const items: string[][] = [[]];
  for (const word of outerWords(text)) {
    if (word === ',') items.push([]);
    else items.at(-1)?.push(word);
  }
  return items;
}

/** The tokens without comments. All that is in a pair of parentheses or brackets is one. */
export function outerWords(text: string): string[] {
  const words: string[] = [];
  let depth = 0;
  for (const { text: token, tokenName } of text === '' ? [] : scanSync(text).tokens) {
    if (tokenName.endsWith('_COMMENT') || token === ';') continue;
    words.push(depth > 0 ? `${words.pop()} ${token}` : token);
    depth += Number(token === '(' || token === '[') - Number(token === ')' || token === ']');
  }
  return words;
}
