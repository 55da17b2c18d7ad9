import type { HeldWrite } from '../traffic';
import type { Touched } from './count-query';
import type { Footprint } from './footprint';
import type { Statement } from './statements';
import { textAt } from './tree';

interface Pending {
  readonly write: HeldWrite;
  readonly footprint: Footprint | undefined;
  readonly touched: Touched | undefined;
}

/**
 * Follows a session's transactions as the server reports them. A held write is rolled back until it is committed.
 * That rollback is in doubt once the client may have got another answer than it really would.
 */
export class Transaction {
  /** Whether BEGIN was given. */
  isInBlock = false;
  private writes: Pending[] = [];
  private savepoints: { readonly name: string | undefined; readonly writes: number }[] = [];
  /** The first of each kind of write that would have changed something. A loop makes many of one kind. */
  private readonly kinds = new Map<string, Pending>();
  private readonly deletedRows = new Set<string>();

  constructor(private readonly onCommit: () => void) {}

  get hasChanges(): boolean {
    return this.kinds.size > 0;
  }

  /** `touched` is by the real tables. Gives the row count after the earlier writes too, if that can be told. */
  countOf(footprint: Footprint | undefined, touched: Touched | undefined): number | undefined {
    const isTold = footprint && touched && ![...this.kinds.values()].some((each) => sways(each, footprint, touched));
    return isTold ? (touched.rowIds?.filter((id) => !this.deletedRows.has(id)).length ?? touched.count) : undefined;
  }

  /** As `countOf`. `givenRows` is how many the client got for its RETURNING. */
  add(
    write: HeldWrite,
    footprint: Footprint | undefined,
    touched: Touched | undefined,
    givenRows: number,
  ): number | undefined {
    const count = this.countOf(footprint, touched);
    const isTold = count !== undefined && (footprint?.rowsQuery === undefined || givenRows === count);
    write.hasMisled = !isTold || footprint?.areRowsGuessed === true;
    this.writes.push({ write, footprint, touched });
    this.remember({ write, footprint, touched });
    return isTold ? count : undefined;
  }

  /** A script may check what it wrote, and commit only if that looks right. Without `tables`, it may read any. */
  onRead({ uses }: Statement, tables: readonly string[] | undefined): void {
    const maySeeSchema = uses.some(({ kind }) => kind !== 'operator');
    for (const { write, footprint } of this.kinds.values())
      write.hasMisled ||= footprint?.verb === 'other' ? maySeeSchema : changesAny(footprint, tables);
  }

  /** In a failed block, the server's tag for COMMIT is ROLLBACK. */
  onComplete({ type, node }: Statement, tag: string): void {
    if (type !== 'TransactionStmt') return;
    const [kind = '', name] = [textAt(node, 'kind'), textAt(node, 'savepoint_name')];
    const index = this.savepoints.findLastIndex((savepoint) => savepoint.name === name);
    if (kind.endsWith('_SAVEPOINT')) this.savepoints.push({ name, writes: this.writes.length });
    else if (kind.endsWith('_RELEASE')) this.savepoints.splice(index);
    else if (kind.endsWith('_ROLLBACK_TO')) {
      this.keepFirst(this.savepoints[index]?.writes ?? 0);
      this.savepoints.splice(index + 1);
    } else if (/_(?:BEGIN|START)$/.test(kind)) this.isInBlock = true;
    else {
      this.end(tag !== 'ROLLBACK');
      this.isInBlock = node['chain'] === true;
    }
  }

  onError(): void {
    if (!this.isInBlock) this.end(false);
  }

  /** `status` is as in ReadyForQuery. */
  onReady(status: string): void {
    this.isInBlock = status !== 'I';
    if (!this.isInBlock) this.end(true);
  }

  private end(isCommitted: boolean): void {
    this.savepoints = [];
    if (this.writes.length === 0) return;
    for (const { write } of this.writes) write.isRolledBack = !isCommitted;
    if (isCommitted) this.onCommit();
    this.keepFirst(0);
  }

  private keepFirst(count: number): void {
    if (this.writes.splice(count).length === 0) return;
    this.kinds.clear();
    this.deletedRows.clear();
    for (const pending of this.writes) this.remember(pending);
  }

  private remember(pending: Pending): void {
    const { footprint, touched } = pending;
    const { verb, table, spread, changedColumns } = footprint ?? {};
    if (verb !== 'other' && touched?.count === 0 && spread) return;
    const kind = JSON.stringify([verb, table, spread, changedColumns, !touched?.rowIds]);
    if (!this.kinds.has(kind)) this.kinds.set(kind, pending);
    if (verb === 'delete') for (const id of touched?.rowIds ?? []) this.deletedRows.add(id);
  }
}

function changesAny(footprint: Footprint | undefined, tables: readonly string[] | undefined): boolean {
  if (tables?.length === 0) return false;
  const { table, spread } = footprint ?? {};
  return !tables || !spread || tables.some((name) => name === table || spread.includes(name));
}

/** Whether an earlier write may have changed the row count of a later one, other than by rows known to be gone. */
function sways({ footprint: earlier, touched }: Pending, later: Footprint, { rowIds }: Touched): boolean {
  const { table = '', verb, readTables, readColumns } = later;
  if (changesAny(earlier, readTables)) return true;
  if (verb !== 'update' && verb !== 'delete') return false;
  if (!earlier?.spread || earlier.spread.includes(table)) return true;
  if (earlier.table !== table) return false;
  if (earlier.verb === 'delete') return !touched?.rowIds || !rowIds;
  return earlier.verb !== 'update' || readColumns.some((name) => name === '*' || earlier.changedColumns.includes(name));
}
