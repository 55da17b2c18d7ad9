import { createHook, executionAsyncResource } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import { Socket } from 'node:net';
import { field, mark, ownFrames, wrap, type Frame } from './node-stack';

/** The user's lines that set some work going. */
interface Origin {
  readonly frames: readonly Frame[];
  /** It came by way of a connection, whose callbacks also do the work of later lines. */
  readonly isShared: boolean;
}

/** Not an Immediate, in which a client sends all that several lines gave it. */
const SERVES_ONE_CALLER = /^(?:PROMISE|TickObject|Microtask|Timeout)$/;

/** A client sends long after the line that called it has returned, so that line is handed on from step to step. */
export function markSends(): void {
  const origins = new WeakMap<object, Origin>();
  const senders = new WeakMap<object, readonly Frame[]>();
  const usedByFetch = new WeakSet<object>();
  let newest: readonly Frame[] = [];

  const origin = (): Origin | undefined => {
    const frames = ownFrames();
    if (frames.length === 0) return origins.get(executionAsyncResource());
    newest = frames;
    return { frames, isShared: false };
  };
  const sender = (): readonly Frame[] => {
    const { frames = [], isShared } = origin() ?? {};
    return !isShared || (frames[0]?.line === newest[0]?.line && frames[0]?.file === newest[0]?.file) ? frames : [];
  };
  createHook({
    init(_id, type, _trigger, resource: object) {
      const found = origin();
      if (found) origins.set(resource, SERVES_ONE_CALLER.test(type) ? found : { ...found, isShared: true });
    },
  }).enable();

  // `fetch` queues its requests, and says when each is made and sent.
  subscribe('undici:request:create', (message) => senders.set(field(message, 'request') as object, sender()));
  subscribe('undici:client:sendHeaders', (message) => {
    const socket = field(message, 'socket') as object;
    usedByFetch.add(socket);
    senders.set(socket, senders.get(field(message, 'request') as object) ?? []);
  });
  wrap(Socket.prototype, 'write', (_args, socket) => {
    if (socket instanceof Socket && !usedByFetch.has(socket)) senders.set(socket, sender());
  });
  // A socket that is still connecting has no descriptor, and calls this again once it has.
  wrap(Socket.prototype, '_writeGeneric', (_args, socket) => {
    const descriptor = field(field(socket, '_handle'), 'fd');
    if (socket instanceof Socket && typeof descriptor === 'number' && descriptor > 2) {
      mark('socket', String(descriptor), senders.get(socket) ?? []);
    }
  });
}
