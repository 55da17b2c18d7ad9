import { deferred, type Ends } from '../relay';
import { MalformedError } from '../framing';
import { CHANGES_ROWS } from './analysis';
import { FUNCTIONS_BY_NUMBER, riskByName } from './builtins';
import type { Catalogue } from './catalogue';
import { bodiesIn, boundValues, fatalError, Fields, int16, int32, message, type Message } from './frames';
import { HeldWrites, isCopyFromClient, type HeldPlan } from './held-writes';
import { isPlainRead, Judge, type Judged } from './judge';
import { CLOSE_NOTHING, FLUSH, type Expected, type Replies } from './replies';
import { effectOf, READS, UNKNOWN } from './risk';
import { columnsOf, NO_OPERATION, standInFor, tagOf, unreadable, type Statement } from './statements';
import { textAt, unwrap, walk } from './tree';

const NOT_NAMED = 'gateproof did not send this statement, since the service was not named with --read';
const EXECUTED = 'CIs';
const MOST_PARAMETERS = 65_535;
const EMPTY_QUERY: Judged = { statement: unreadable(''), effect: 'reads', risk: READS };

/** What a client sends once it has signed in. The server gets each read as it is, and a stand-in for all else. */
export class Session {
  readonly writes: HeldWrites;
  encoding: 'utf8' | 'latin1' = 'utf8';
  /** Settings under which the server may split a text otherwise than our parser, by what it must not hold. */
  readonly unsafeCharacters = new Map<string, RegExp>();
  private readonly judge: Judge;
  private readonly portals = new Map<string, { readonly judged: Judged | undefined; readonly bind: Buffer }>();
  /** For each prepared write, as the server gave them. */
  private readonly parameterTypes = new WeakMap<Judged, Buffer>();

  constructor(
    private readonly ends: Ends,
    private readonly replies: Replies,
    catalogue: Catalogue,
  ) {
    const ask = async (query: string, parameter: string): Promise<string | undefined> =>
      (await replies.ask(this.encoded(query), Buffer.from(parameter, this.encoding)))?.toString(this.encoding);
    this.judge = new Judge(catalogue, ends.toServer && ask);
    this.writes = new HeldWrites(ends, catalogue, ask);
  }

  async handle({ type, bytes, body }: Message): Promise<void> {
    const { replies } = this;
    const fields = new Fields(body);
    if (type === 'S') return replies.send(bytes, { until: 'Z' });
    if (type === 'X') return this.ends.close();
    if ('QF'.includes(type) && replies.isInBatch && !replies.isSkipping) await replies.settle();
    // The server ignores stray rows of a COPY, too.
    if (replies.isSkipping || 'dcf'.includes(type)) return;
    if (type === 'Q') return this.query(fields, bytes);
    if (type === 'F') return this.callByNumber(fields.integer(), bytes);
    if (type === 'P') await this.parse(fields);
    else if (type === 'E') await this.execute(fields.text(), bytes);
    else if (type === 'B') {
      this.portals.set(fields.text(), { judged: this.judge.prepared.get(fields.text(this.encoding)), bind: body });
      replies.send(bytes, { until: '2' });
    } else if ('CDH'.includes(type)) replies.send(bytes, ...(type === 'C' ? [{ until: '3' }] : []));
    else throw new MalformedError('a message of an unknown type');
    replies.isInBatch ||= type !== 'H';
  }

  /** Accounts for a chunk that is one whole request for a plain read, or leaves all as it was. `types` are its messages'. */
  passes(types: string, chunk: Buffer): boolean {
    const { replies, judge, encoding } = this;
    if (replies.first || replies.isInBatch || this.unsafeCharacters.size > 0) return false;
    if (this.writes.transaction.hasChanges || !this.ends.toServer) return false;
    if (types === 'Q') {
      const end = chunk.length - 1;
      const judged = chunk.indexOf(0, 5) === end && judge.plainRead(chunk.toString(encoding, 5, end));
      if (judged) replies.expect({ until: 'Z', judged, isPlain: true });
      return Boolean(judged);
    }
    if (!/^P?BD?ES$/.test(types)) return false;
    const bodies = bodiesIn(chunk);
    const parse = types.startsWith('P') ? new Fields(bodies.shift() ?? chunk) : undefined;
    const [bind = chunk, execute = chunk] = [bodies[0], bodies.at(-2)];
    const bound = new Fields(bind);
    const [portal, name] = [bound.text(), bound.text(encoding)];
    if (new Fields(execute).text() !== portal || (parse && parse.text(encoding) !== name)) return false;
    const judged = parse ? judge.plainRead(parse.text(encoding)) : judge.prepared.get(name);
    // The server would refuse to bind a portal again, and keep the old one.
    if (!judged || !isPlainRead(judged) || portal !== '') return false;
    if (parse) replies.expect({ until: '1', onSkipped: judge.prepare(name, judged), isPlain: true });
    this.portals.set(portal, { judged, bind });
    replies.expect({ until: 'Z', judged, isPlain: true });
    return true;
  }

  private async query(fields: Fields, bytes: Buffer): Promise<void> {
    const text = fields.text(this.encoding);
    const statements = this.split(text);
    if (!fields.isAtEnd) throw new MalformedError('a query with bytes after its end');
    const texts: string[] = [];
    const expected: Expected[] = [];
    let isChanged = false;
    for (const statement of statements) {
      const judged = await this.judge.judge(statement);
      if (statements.length === 1) this.judge.remember(text, judged);
      if (this.needsAbsentServer(judged)) return this.refuse(judged, texts, expected);
      const held = await this.writes.plan(statement, judged);
      if (held?.countQuery !== undefined) {
        texts.push(held.countQuery);
        expected.push({ until: 'C', isOurs: true, judged, onValue: held.onCount });
      }
      const sent = held ? (held.rowsQuery ?? standInFor(judged.statement)) : judged.statement.sendAs;
      isChanged ||= sent !== undefined;
      texts.push(sent ?? statement.text);
      expected.push({ ...this.expectation(statement, judged, 'C', held), showsRow: held?.showsRow });
    }
    // Our question about a statement failed, and with it the client's batch.
    if (this.replies.isSkipping) return;
    // A comment may run to the end of a statement's last line.
    this.replies.send(isChanged ? message('Q', this.encoded(texts.join('\n;'))) : bytes, ...expected, { until: 'Z' });
  }

  private async parse(fields: Fields): Promise<void> {
    const [name, text, types] = [fields.text(this.encoding), fields.text(this.encoding), fields.rest()];
    const [first, ...more] = this.split(text);
    const statement = more.length > 0 ? unreadable(text) : first;
    const judged = statement && (await this.judge.judge(statement));
    if (this.replies.isSkipping) return;
    if (judged) this.judge.remember(text, judged);
    if (judged && this.needsAbsentServer(judged)) return this.refuse(judged, [], []);
    const sent = statement && judged ? this.textToPrepare(statement, judged) : text;
    const onSkipped = this.judge.prepare(name, judged ?? EMPTY_QUERY);
    this.replies.send(message('P', this.encoded(name), this.encoded(sent), types), { until: '1', onSkipped });
    if (judged?.effect !== 'changes' || sent !== judged.statement.text) return;
    const onDone = ({ body }: Message): void => void this.parameterTypes.set(judged, body);
    const [described, columns] = [
      { until: 't', isOurs: true, onDone },
      { until: 'nT', isOurs: true },
    ];
    this.replies.send(message('D', Buffer.from('S'), this.encoded(name)), described, columns);
  }

  /** Only the server can tell the types of a write's parameters and columns. It gets just such writes as its session would stop. */
  private textToPrepare(statement: Statement, judged: Judged): string {
    if (judged.effect === 'reads') return judged.statement.sendAs ?? statement.text;
    const parameters = highestParameter(statement);
    const isStopped = CHANGES_ROWS.test(statement.type) && !judged.risk.escapes && judged.effect === 'changes';
    const hasTypes = parameters > 0 || columnsOf(statement).length > 0;
    if (isStopped && hasTypes && this.ends.toServer && !this.writes.usesAltered(statement)) return statement.text;
    return standInFor(judged.statement, parameters);
  }

  private async execute(portal: string, bytes: Buffer): Promise<void> {
    const { judged, bind } = this.portals.get(portal) ?? {};
    if (!judged) return this.replies.send(bytes, { until: EXECUTED });
    const { statement } = judged;
    const { replies } = this;
    const held = await this.writes.plan(statement, judged, bind);
    const hasParameters = held?.countQuery !== undefined && highestParameter(statement) > 0;
    const needsTypes = hasParameters || held?.rowsQuery !== undefined;
    if (needsTypes && !this.parameterTypes.has(judged) && !replies.isSkipping) await replies.settle();
    if (replies.isSkipping) return;
    if (!held || statement.type === 'PrepareStmt')
      return replies.send(bytes, this.expectation(statement, judged, EXECUTED, held));
    // The server ignores a Sync during a COPY, so we must know that it began before we read on.
    const began = isCopyFromClient(statement) ? deferred() : undefined;
    const expected = this.expectation(statement, judged, '3', held, began?.resolve);
    const types = this.parameterTypes.get(judged);
    if (held.countQuery !== undefined && bind) {
      const parameters = hasParameters
        ? { types: types ?? int16(0), values: boundValues(bind).bytes }
        : { types: int16(0), values: int32(0) };
      replies.sendOurs(
        this.encoded(held.countQuery),
        parameters,
        { onValue: held.onCount },
        { until: '3', isOurs: true, judged },
      );
    }
    // Without `types`, the client was told a stand-in's columns.
    if (held.rowsQuery !== undefined && bind && types) {
      const { bytes: values, resultFormats } = boundValues(bind);
      return replies.sendOurs(
        this.encoded(held.rowsQuery),
        { types, values, resultFormats },
        { showsRow: held.showsRow },
        expected,
      );
    }
    replies.send(began ? Buffer.concat([CLOSE_NOTHING, FLUSH]) : CLOSE_NOTHING, expected);
    await began?.promise;
  }

  private expectation(
    statement: Statement,
    judged: Judged,
    until: string,
    held: HeldPlan | undefined,
    onCopy?: () => void,
  ): Expected {
    const name = statement.type === 'PrepareStmt' && textAt(statement.node, 'name');
    // Preparing a write is none. Its stand-in takes the name.
    if (name) return { until, onSkipped: this.judge.prepare(name, asPrepared(judged)) };
    const done = (rows = 0): Buffer => message('C', tagOf(judged.statement, rows));
    if (held) return { until, judged, onDone: () => held.answer(onCopy).then(done), onSkipped: onCopy };
    const onDone = ({ type, body }: Message): Buffer | undefined => {
      this.writes.onRead(judged.statement, type === 'C' ? body : undefined);
      if (this.ends.toServer && !isSessionOnly(statement)) this.ends.log.sent();
      return judged.statement.sendAs === NO_OPERATION ? done() : undefined;
    };
    return { until, judged, onDone };
  }

  private async callByNumber(number: number, bytes: Buffer): Promise<void> {
    const name = FUNCTIONS_BY_NUMBER[number];
    const risk = name ? riskByName(name, true, 'server') : UNKNOWN;
    const judged = { statement: unreadable(name ?? `function number ${number}`), risk, effect: effectOf(risk) };
    if (judged.effect === 'reads' && this.ends.toServer) return this.replies.send(bytes, { until: 'Z' });
    await this.writes.list(judged);
    this.ends.toClient(message('V', int32(4), int32(1)));
    this.replies.send(message('S'), { until: 'Z' });
  }

  private split(text: string): Statement[] {
    for (const unsafe of this.unsafeCharacters.values()) if (unsafe.test(text)) return [unreadable(text)];
    const known = this.judge.plainRead(text);
    return known ? [known.statement] : this.judge.split(text);
  }

  private needsAbsentServer({ statement, effect }: Judged): boolean {
    return !this.ends.toServer && effect === 'reads' && !isSessionOnly(statement);
  }

  /** No answer to a read can be made up. The writes before it still show. */
  private async refuse(judged: Judged, texts: readonly string[], expected: readonly Expected[]): Promise<void> {
    const last: Expected = { until: 'Z', isOurs: true };
    this.replies.send(message('Q', this.encoded(texts.join('\n;'))), ...expected, last);
    await this.replies.whenReady;
    await this.writes.list(judged);
    this.ends.toClient(fatalError(NOT_NAMED));
    this.ends.close();
  }

  private encoded(text: string): Buffer {
    return Buffer.from(`${text}\0`, this.encoding);
  }
}

function isSessionOnly({ type }: Statement): boolean {
  return /^(?:(?:Transaction|VariableSet|Discard|Deallocate)Stmt)?$/.test(type);
}

function highestParameter({ type, node }: Statement): number {
  let highest = 0;
  walk(node, (key, value) => void (highest = Math.max(highest, key === 'ParamRef' ? Number(value['number'] ?? 0) : 0)));
  return type === 'PrepareStmt' ? 0 : Math.min(highest, MOST_PARAMETERS);
}

/** The statement that PREPARE gives a name, which EXECUTE is then judged as. */
function asPrepared(judged: Judged): Judged {
  const [type, node] = unwrap(judged.statement.node['query']);
  return { ...judged, statement: { ...judged.statement, type, node, sendAs: undefined } };
}
