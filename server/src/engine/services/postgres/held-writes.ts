import type { Ends } from '../relay';
import type { HeldWrite } from '../traffic';
import { CHANGES_ROWS } from './analysis';
import type { Ask, Catalogue } from './catalogue';
import { CopiedRows, touchedIn, type Touched } from './count-query';
import { describe, passwordsIn } from './describe';
import { footprintOf, tableOf, type Footprint } from './footprint';
import { int16, message, type Message } from './frames';
import type { Judged } from './judge';
import { columnsOf, type Statement } from './statements';
import { Transaction } from './transaction';
import { at, listAt, optionOf, textAt } from './tree';

/** How a statement that is not sent gets its answer. */
export interface HeldPlan {
  /** A read to send in its place, whose value goes to `onCount`. */
  readonly countQuery?: string;
  readonly onCount?: (value: Buffer | undefined) => void;
  /** A read to send after that, whose rows are those of its RETURNING. `showsRow` tells whether the client gets each. */
  readonly rowsQuery?: string;
  readonly showsRow?: () => boolean;
  /** Called at the moment when the server would have run it. Gives the row count. */
  readonly answer: (onCopy?: () => void) => Promise<number>;
}

const KEEPS_DEFINITIONS = /^(?:Insert|Update|Delete|Merge|Copy|Lock|Notify|Prepare|Execute)Stmt$/;

/** The statements of one session that are not sent. In a transaction, the answer may decide whether it is committed. */
export class HeldWrites {
  readonly transaction = new Transaction(() => (this.catalogue.isOutdated = true));
  hasHeld = false;
  /** There while we take the rows of a COPY. */
  onCopyMessage: ((message: Message) => void) | undefined;
  // A client may send ahead of the replies, which `transaction` follows.
  private mayBeInBlock = false;
  /** The tables whose definition a held statement would have changed. An empty name stands for any. */
  private readonly altered = new Set<string>();
  /** So that no two rows get the same serial number. */
  private newRows = 0;

  constructor(
    private readonly ends: Ends,
    private readonly catalogue: Catalogue,
    private readonly ask: Ask,
  ) {}

  /** Takes every statement, in the order in which they are sent. Gives nothing for a read. */
  async plan({ type }: Statement, judged: Judged, bind?: Buffer): Promise<HeldPlan | undefined> {
    this.mayBeInBlock ||= type === 'TransactionStmt';
    if (judged.effect === 'reads') return undefined;
    const footprint = type === 'PrepareStmt' ? undefined : await this.footprintOf(judged);
    if (!KEEPS_DEFINITIONS.test(type)) this.altered.add(tableOf(judged.statement) ?? '');
    const count = footprint?.count ?? 0;
    let touched: Touched | undefined = typeof count === 'number' ? { count } : undefined;
    const isInsert = footprint?.verb === 'insert';
    if (isInsert) this.newRows += touched?.count ?? 0;
    let givenRows = 0;
    let areRowsTrue: boolean | undefined;
    const showsRow = (): boolean => {
      areRowsTrue ??= touched !== undefined && this.transaction.countOf(footprint, touched) === touched.count;
      givenRows += Number(areRowsTrue);
      return areRowsTrue;
    };
    const onCount: HeldPlan['onCount'] = (value) => {
      touched = value && touchedIn(value.toString());
      if (isInsert) this.newRows += touched?.count ?? 0;
    };
    const answer: HeldPlan['answer'] = async (onCopy) => {
      const write = await this.list(judged, bind);
      if (isCopyFromClient(judged.statement)) touched = { count: await this.takeRows(judged.statement, onCopy) };
      if (!write || judged.risk.lasts) return 0;
      return this.transaction.add(write, footprint, touched, givenRows) ?? this.guess(judged.statement, write);
    };
    this.hasHeld ||= hasQueries(footprint);
    const plan = { answer, rowsQuery: footprint?.rowsQuery, showsRow };
    return typeof count === 'number' ? plan : { ...plan, countQuery: count, onCount };
  }

  async list({ statement, effect, risk }: Judged, bind?: Buffer): Promise<HeldWrite | undefined> {
    const { log, toServer } = this.ends;
    for (const password of passwordsIn(statement.text)) log.secret(password);
    const described = describe(statement.text, bind);
    if (effect !== 'changes') {
      log.blocked(described, toServer ? 'unknown' : 'reads');
      return undefined;
    }
    this.hasHeld = true;
    return Object.assign(await log.held(described, bind ?? Buffer.from(statement.text)), { isRolledBack: !risk.lasts });
  }

  /** Whether the server might refuse it, since it has not seen a held change to its tables. */
  usesAltered({ uses }: Statement): boolean {
    return uses.some(({ kind, name }) => kind === 'relation' && this.altered.has(name));
  }

  /** `tag` is the body of its CommandComplete. */
  onRead(statement: Statement, tag: Buffer | undefined): void {
    const { transaction } = this;
    if (tag) transaction.onComplete(statement, tag.toString('latin1', 0, tag.length - 1));
    if (transaction.hasChanges) transaction.onRead(statement, this.catalogue.tablesBehind(statement));
  }

  /** The server has answered all that the client sent. */
  onReady(status: string): void {
    this.transaction.onReady(status);
    this.mayBeInBlock = this.transaction.isInBlock;
  }

  private async footprintOf({ statement, effect, risk }: Judged): Promise<Footprint | undefined> {
    const { catalogue, ask } = this;
    // After a commit the verdict stands, and a true count would keep a loop going for ever.
    const matters = this.mayBeInBlock && !catalogue.isOutdated && effect === 'changes' && !risk.lasts;
    const footprint =
      matters && this.ends.toServer ? await footprintOf(statement, catalogue, ask, this.newRows) : undefined;
    const mayFail = hasQueries(footprint) && (this.altered.has('') || this.usesAltered(statement));
    return mayFail ? undefined : footprint;
  }

  /** A script may commit only if rows were touched, or repeat a write until none are. */
  private guess(statement: Statement, { isNew }: HeldWrite): number {
    const hasCount = CHANGES_ROWS.test(statement.type) && columnsOf(statement).length === 0;
    return this.transaction.isInBlock && isNew && hasCount ? 1 : 0;
  }

  private async takeRows({ node }: Statement, onCopy: (() => void) | undefined): Promise<number> {
    const format = textAt(optionOf(node, 'options', 'format'), 'String', 'sval');
    const header = optionOf(node, 'options', 'header');
    const isOff = /^(?:false|off)$/i.test(textAt(header, 'String', 'sval') ?? '') || isZero(header);
    const code = format === 'binary' ? 1 : 0;
    const columns = listAt(node, 'attlist').map(() => int16(code));
    const rows = new CopiedRows(format === 'csv');
    await new Promise<void>((resolve) => {
      this.onCopyMessage = ({ type, body }) => {
        if (type === 'd') rows.add(body);
        if ('dHS'.includes(type)) return;
        this.onCopyMessage = undefined;
        resolve();
      };
      this.ends.toClient(message('G', Buffer.of(code), int16(columns.length), ...columns));
      onCopy?.();
    });
    return code === 1 ? 0 : Math.max(0, rows.total() - (header && !isOff ? 1 : 0));
  }
}

export function isCopyFromClient({ type, node }: Statement): boolean {
  return type === 'CopyStmt' && node['is_from'] === true && node['filename'] === undefined;
}

function hasQueries(footprint: Footprint | undefined): boolean {
  return typeof footprint?.count === 'string' || footprint?.rowsQuery !== undefined;
}

function isZero(option: unknown): boolean {
  return at(option, 'Integer') !== undefined && !at(option, 'Integer', 'ival');
}
