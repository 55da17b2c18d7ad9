import type { HeldWrite } from '../traffic';
import type { Statement } from './statements';
import { textAt } from './tree';

/** Follows a session's transactions as the server reports them. A held write is rolled back until it is committed. */
export class Transaction {
  /** As in ReadyForQuery: idle, in a block, or in a failed one. */
  status = 'I';
  /** Whether BEGIN was given. `status` only tells between messages. */
  isInBlock = false;
  private writes: { readonly write: HeldWrite; readonly table: string | undefined }[] = [];
  private savepoints: { readonly name: string | undefined; readonly writes: number }[] = [];

  add(write: HeldWrite, { node }: Statement): void {
    write.isRolledBack = true;
    this.writes.push({ write, table: textAt(node, 'relation', 'relname') });
  }

  /** A script may check what it wrote, and commit only if that looks right. */
  onRead({ uses }: Statement): void {
    for (const { write, table } of this.writes)
      write.hasMisled ||= uses.some(({ kind, name }) => kind === 'relation' && name === table);
  }

  /** In a failed block, the server's tag for COMMIT is ROLLBACK. */
  onComplete({ type, node }: Statement, tag: string): void {
    if (type !== 'TransactionStmt') return;
    const [kind = '', name] = [textAt(node, 'kind'), textAt(node, 'savepoint_name')];
    const index = this.savepoints.findLastIndex((savepoint) => savepoint.name === name);
    if (kind.endsWith('_SAVEPOINT')) this.savepoints.push({ name, writes: this.writes.length });
    else if (kind.endsWith('_RELEASE')) this.savepoints.splice(index);
    else if (kind.endsWith('_ROLLBACK_TO')) {
      this.writes.splice(this.savepoints[index]?.writes ?? 0);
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

  onReady(status: string): void {
    this.status = status;
    this.isInBlock = status !== 'I';
    if (!this.isInBlock) this.end(true);
  }

  private end(isCommitted: boolean): void {
    for (const { write } of this.writes.splice(0)) write.isRolledBack = !isCommitted;
    this.savepoints = [];
  }
}
