import type { Framer } from './framing';
import type { ConnectionLog } from './traffic';

/** The two ends of a connection, as a relay writes to them. */
export interface Ends {
  readonly toClient: (bytes: Buffer) => void;
  /** Absent where the service was not named. */
  readonly toServer: ((bytes: Buffer) => void) | undefined;
  readonly close: () => void;
  readonly log: ConnectionLog;
}

/** One direction of a connection. The next message is handed over only when this one has been dealt with. */
export interface Direction<Message> {
  readonly framer: Framer<Message>;
  readonly handle: (message: Message) => void | Promise<void>;
  /** A short cut for the usual chunk. With `true` it is accounted for, and goes to the other end as it is. */
  readonly passes?: (chunk: Buffer) => boolean;
}

/** Stands between a client and a database, and passes on only what reads. */
export interface Relay<Request, Reply> {
  readonly fromClient: Direction<Request>;
  readonly fromServer: Direction<Reply>;
  /** Whether the server owes an answer. */
  readonly isWaiting: boolean;
}

/** A promise, and the means to fulfil it. */
export function deferred<Value = void>(): {
  readonly promise: Promise<Value>;
  readonly resolve: (value: Value) => void;
} {
  let resolve: (value: Value) => void = () => undefined;
  const promise = new Promise<Value>((fulfil) => (resolve = fulfil));
  return { promise, resolve };
}
