import { deferred } from '../relay';
import { int16, int32, message, type Message } from './frames';
import type { Judged } from './judge';

/** A reply that the server owes. It answers in order, and after an error skips all until the next Sync. */
export interface Expected {
  /** The types of message that end it. */
  readonly until: string;
  /** The client did not ask for it, and must not see it. */
  readonly isOurs?: boolean;
  readonly judged?: Judged;
  /** All that comes before it is the answer to a plain read, and needs no look unless it is an error. */
  readonly isPlain?: boolean;
  /** Takes the one value of a query of ours, which the client then does not see. */
  readonly onValue?: (value: Buffer | undefined) => void;
  /** Tells for each row of a query of ours whether the client gets it. */
  readonly showsRow?: () => boolean;
  /** Gives what the client gets in place of the last message. */
  readonly onDone?: (last: Message) => Buffer | void | Promise<Buffer>;
  readonly onSkipped?: () => void;
}

/** As Parse and Bind spell them. */
export interface Parameters {
  readonly types: Buffer;
  readonly values: Buffer;
  readonly resultFormats?: Buffer;
}

const SYNC = message('S');
export const FLUSH = message('H');
/** Closing a portal that is not there does nothing, and has one reply, as Execute does. */
export const CLOSE_NOTHING = message('C', 'Pgateproof_held');
const OUR_NAME = 'gateproof';

/** Our half of the conversation with the server. */
export class Replies {
  /** The client has sent part of an extended query, and no Sync yet. */
  isInBatch = false;
  /** That batch has failed, so the server ignores the rest of it. */
  isSkipping = false;
  private readonly expected: Expected[] = [];
  private ready: ReturnType<typeof deferred<void>> | undefined;
  private owesReady = false;
  private questions = 0;

  constructor(private readonly toServer: (bytes: Buffer) => void) {}

  get first(): Expected | undefined {
    return this.expected[0];
  }

  get second(): Expected | undefined {
    return this.expected[1];
  }

  /** There while a ReadyForQuery is owed. Until then, the state of the session is not known. */
  get whenReady(): Promise<void> | undefined {
    return this.owesReady ? (this.ready ??= deferred()).promise : undefined;
  }

  send(bytes: Buffer, ...expected: readonly Expected[]): void {
    for (const each of expected) this.expect(each);
    this.toServer(bytes);
  }

  expect(reply: Expected): void {
    this.expected.push(reply);
    if (reply.until !== 'Z') return;
    this.owesReady = true;
    this.isInBatch = this.isSkipping = false;
  }

  /** Gives what this message ends, if anything. */
  take(type: string): Expected | undefined {
    if (type === 'Z') this.skip();
    if (!this.first?.until.includes(type)) return undefined;
    if (type === 'Z') {
      this.ready?.resolve();
      this.ready = undefined;
      this.owesReady = false;
    }
    return this.expected.shift();
  }

  /** After an error. Tells whether it is the client's to see. */
  fail(): boolean {
    this.skip();
    this.isSkipping = this.first === undefined;
    return !this.first?.isOurs;
  }

  /** Waits for the replies to an open batch, so that `isSkipping` tells. */
  settle(): Promise<void> {
    return new Promise((resolve) => {
      this.send(Buffer.concat([CLOSE_NOTHING, FLUSH]), {
        until: '3',
        isOurs: true,
        onDone: () => resolve(),
        onSkipped: resolve,
      });
    });
  }

  /** In the client's own session, so that it needs no second sign-in. */
  readonly ask = async (query: Buffer, parameter: Buffer): Promise<Buffer | undefined> => {
    if (this.isSkipping) return undefined;
    const answered = deferred();
    let value: Buffer | undefined;
    const values = Buffer.concat([int16(0), int16(1), int32(parameter.length), parameter]);
    const last = { until: '3', isOurs: true, onDone: () => answered.resolve(), onSkipped: answered.resolve };
    this.sendOurs(query, { types: int16(0), values }, { onValue: (given) => (value = given) }, last);
    // A Sync would commit the client's batch.
    if (this.isInBatch) this.send(FLUSH);
    else this.send(SYNC, { until: 'Z', isOurs: true });
    await answered.promise;
    await this.whenReady;
    return value;
  };

  /** Adds a query of ours to the batch. `last` takes its last reply, a CloseComplete. Unnamed statements are kept. */
  sendOurs(
    query: Buffer,
    { types, values, resultFormats = int16(0) }: Parameters,
    rows: Pick<Expected, 'onValue' | 'showsRow'>,
    last: Expected,
  ): void {
    const name = `${OUR_NAME}_${this.questions++}`;
    const ours = (until: string): Expected => ({ until, isOurs: true, judged: last.judged });
    const messages = [
      message('P', name, query, types),
      message('B', name, name, values, resultFormats),
      message('E', name, int32(0)),
      message('C', `P${name}`),
      message('C', `S${name}`),
    ];
    this.send(Buffer.concat(messages), ours('1'), ours('2'), { ...ours('C'), ...rows }, ours('3'), last);
  }

  private skip(): void {
    if (this.first?.until === 'Z') return;
    const end = this.expected.findIndex(({ until }) => until === 'Z');
    for (const { onSkipped } of this.expected.splice(0, end < 0 ? Infinity : end).reverse()) onSkipped?.();
  }
}
