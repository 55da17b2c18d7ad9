import { writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { MalformedError } from '../../engine/services/framing';
import type { Direction, Ends, Relay } from '../../engine/services/relay';
import { nowMs } from '../clock';
import { whyFailed } from './dial';
import { STALLED_MS } from './http-exchange';
import type { Link } from './link';

const MOST_UNHANDLED_BYTES = 1024 * 1024;

/** Runs a database's relay between two sockets. Resolves when the client has left and all that it sent is dealt with. */
export async function runRelay<Request, Reply>(
  client: Socket,
  link: Link,
  relayFor: (ends: Ends) => Relay<Request, Reply>,
): Promise<void> {
  const { log } = link;
  const server = link.permission === 'none' ? undefined : await link.dial().catch(() => 'down' as const);
  if (server === 'down') return;
  const [requests, replies] = [new Pump(client), server && new Pump(server)];
  const [toClient, toServer] = [new Outbox(client, replies ?? requests), server && new Outbox(server, requests)];
  const close = (): void => {
    for (const part of [requests, replies, toClient, toServer]) part?.close();
  };
  const relay = relayFor({ toClient: toClient.add, toServer: toServer?.add, close, log });
  const failing = (onMalformed: (what: string) => void) => (error: unknown) => {
    if (error instanceof MalformedError) onMalformed(error.message);
    else log.failed(`could not be served: ${whyFailed(error)}`);
    close();
  };

  void replies
    ?.run(relay.fromServer, toClient)
    .then(() => {
      if (relay.isWaiting && !requests.isClosed) log.failed('closed the connection before it had answered');
      close();
    })
    .catch(failing((what) => log.failed(`sent ${what}`)));
  const handled = requests
    .run(relay.fromClient, toServer)
    .catch(failing((what) => log.blocked({ summary: `a connection that sent ${what}` }, 'unknown')));
  await Promise.race([handled, requests.ended]);
  // It may have sent a write and left without waiting.
  let isHandled = false;
  void handled.then(() => (isHandled = true));
  const isSilent = (): boolean =>
    relay.isWaiting && nowMs() - Math.max(toServer?.lastUsedAt ?? 0, toClient.lastUsedAt) > STALLED_MS;
  while (!requests.isClosed && (!isHandled || relay.isWaiting) && !isSilent()) await sleep(1);
  if (!requests.isClosed && isSilent()) log.failed('did not answer in time');
  close();
}

/** Hands a socket's messages over one at a time. */
class Pump {
  isClosed = false;
  readonly ended: Promise<void>;
  private readonly holds = new Set<string>();

  constructor(private readonly socket: Socket) {
    const isOver = socket.destroyed || socket.readableEnded;
    this.ended = isOver
      ? Promise.resolve()
      : new Promise((resolve) => socket.once('end', resolve).once('close', () => resolve()));
  }

  run<Message>({ framer, handle, passes }: Direction<Message>, onward: Outbox | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      let [isBusy, hasEnded, unhandled] = [false, false, 0];
      const work = (): void => {
        isBusy = true;
        try {
          for (let next = framer.next(); next !== undefined && !this.isClosed; next = framer.next()) {
            const handling = handle(next);
            if (handling instanceof Promise) return void handling.then(work, reject);
          }
        } catch (error) {
          return reject(error);
        }
        [isBusy, unhandled] = [false, 0];
        this.hold('busy', false);
        if (hasEnded || this.isClosed) resolve();
      };
      this.socket.on('data', (chunk: Buffer) => {
        if (this.isClosed) return;
        try {
          if (!isBusy && onward && passes?.(chunk)) return onward.addNow(chunk);
        } catch (error) {
          return reject(error);
        }
        framer.add(chunk);
        if (!isBusy) work();
        else if ((unhandled += chunk.length) > MOST_UNHANDLED_BYTES) this.hold('busy', true);
      });
      this.socket.resume();
      void this.ended.then(() => {
        hasEnded = true;
        if (!isBusy) work();
      });
    });
  }

  /** Stops reading while there is any reason to. */
  hold(reason: 'busy' | 'full', isHeld: boolean): void {
    if (isHeld) this.holds.add(reason);
    else if (!this.holds.delete(reason)) return;
    if (this.holds.size > 0) this.socket.pause();
    else this.socket.resume();
  }

  close(): void {
    this.isClosed = true;
  }
}

/** Writes all that one turn produced in one go. */
class Outbox {
  lastUsedAt = 0;
  private waiting: Buffer[] = [];

  constructor(
    private readonly socket: Socket,
    private readonly source: Pump,
  ) {
    for (const event of ['drain', 'close']) socket.on(event, () => source.hold('full', false));
  }

  readonly add = (bytes: Buffer): void => {
    if (this.waiting.push(bytes) === 1) process.nextTick(this.flush);
  };

  addNow(bytes: Buffer): void {
    if (this.waiting.length > 0) this.add(bytes);
    else this.write(bytes);
  }

  close(): void {
    this.flush();
    this.socket.end();
  }

  private readonly flush = (): void => {
    const { waiting } = this;
    const [first] = waiting;
    this.waiting = [];
    if (first) this.write(waiting.length > 1 ? Buffer.concat(waiting) : first);
  };

  private write(bytes: Buffer): void {
    this.lastUsedAt = nowMs();
    if (!this.socket.writable) return;
    const written = writeAtOnce(this.socket, bytes);
    if (written < bytes.length && !this.socket.write(bytes.subarray(written))) this.source.hold('full', true);
  }
}

/** Gives how much the kernel took. For a small message, Node's stream costs more than all our own work. */
function writeAtOnce(socket: Socket & { readonly _handle?: { readonly fd?: number } }, bytes: Buffer): number {
  const descriptor = socket['_handle']?.fd ?? -1;
  if (descriptor < 0 || socket.writableLength > 0 || 'encrypted' in socket) return 0;
  try {
    return writeSync(descriptor, bytes);
  } catch {
    // The stream waits for room, or reports the error.
    return 0;
  }
}
