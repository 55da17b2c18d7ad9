import {
  connect,
  constants,
  createServer,
  type ClientHttp2Session,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import type { Socket } from 'node:net';
import type { HttpRequest } from '../../engine/services/http';
import { whyFailed } from './dial';
import { decide, Exchange, pairsOf } from './http-exchange';
import type { Link } from './link';

const { NGHTTP2_CANCEL, NGHTTP2_INTERNAL_ERROR, NGHTTP2_NO_ERROR } = constants;

/** Resolves when the client has left and all that it sent is dealt with. */
export async function serveHttp2(client: Socket, link: Link): Promise<void> {
  const server = createServer();
  const working = new Set<Promise<void>>();
  let real: Promise<ClientHttp2Session> | undefined;
  let stopTaking = (): void => undefined;
  const open = async (): Promise<ClientHttp2Session> => {
    const socket = await link.dial('tunnel');
    const session = connect('http://localhost', { createConnection: () => socket, settings: { enablePush: false } });
    return session
      .on('error', () => undefined)
      .on('goaway', stopTaking)
      .on('close', stopTaking);
  };
  server.on('session', (session) => (stopTaking = () => session.close()));
  server.on('sessionError', (error) => {
    if (/protocol error/i.test(error.message))
      link.log.blocked({ summary: 'a connection that sent malformed HTTP/2' }, 'unknown');
  });
  server.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders, _: number, raw: string[] = []) => {
    stream.on('error', () => undefined);
    const work = serveStream(stream, headers, raw, link, () => (real ??= open()))
      .catch((error: unknown) => {
        link.log.failed(`could not be served: ${whyFailed(error)}`);
        stream.destroy();
      })
      .finally(() => working.delete(work));
    working.add(work);
  });
  const closed = new Promise((resolve) => client.once('close', resolve));
  server.emit('connection', client);
  await closed;
  await Promise.all(working);
}

async function serveStream(
  stream: ServerHttp2Stream,
  headers: IncomingHttpHeaders,
  raw: readonly string[],
  link: Link,
  open: () => Promise<ClientHttp2Session>,
): Promise<void> {
  const head = { method: headers[':method'] ?? '', target: headers[':path'] ?? '', headers: pairsOf(raw) };
  // The body of a gRPC stream ends only after its answer.
  const isStream = headers['content-type']?.startsWith('application/grpc');
  if (head.method === 'CONNECT') {
    link.log.blocked({ summary: `CONNECT ${headers[':authority']}` }, 'unknown');
    return stream.close(NGHTTP2_CANCEL);
  }
  const outcome = await decide(head, isStream || stream.endAfterHeaders ? undefined : stream, link);
  if (!('status' in outcome)) return pass(outcome, headers, stream, link, open);
  if (stream.destroyed) return;
  stream.respond({ ':status': outcome.status, ...outcome.headers }, { endStream: head.method === 'HEAD' });
  if (head.method !== 'HEAD') stream.end(outcome.text);
}

async function pass(
  request: HttpRequest,
  headers: IncomingHttpHeaders,
  stream: ServerHttp2Stream,
  { log }: Link,
  open: () => Promise<ClientHttp2Session>,
): Promise<void> {
  const exchange = new Exchange(request, log);
  const session = await open().catch(() => undefined);
  if (!session || session.closed || session.destroyed) {
    if (session) exchange.broke('it closed the connection');
    else exchange.unreachable();
    return stream.close(NGHTTP2_INTERNAL_ERROR);
  }
  if (stream.destroyed) return;
  const outgoing = session.request({ ...headers, expect: undefined }, { endStream: request.bodyBytes === 0 });
  if (request.bodyBytes > 0) outgoing.end(request.body);
  let [why, missing] = ['it closed the stream', NaN];
  outgoing.on('error', (error) => (why = whyFailed(error)));
  outgoing.on('response', (reply) => {
    exchange.answered(reply[':status'] ?? 502, outgoing);
    const hasBody = request.method !== 'HEAD' && reply[':status'] !== 304;
    missing = hasBody ? Number(reply['content-length'] ?? 0) : 0;
    if (stream.destroyed) return;
    stream.respond(reply);
    outgoing.on('data', (chunk: Buffer) => (missing -= chunk.length));
    if (stream.writableEnded) exchange.completed();
    else outgoing.pipe(stream, { end: false });
  });
  stream.once('close', () => {
    exchange.clientLeft(stream);
    outgoing.resume().close(NGHTTP2_CANCEL);
  });
  await new Promise((resolve) => outgoing.once('close', resolve));
  if (outgoing.rstCode === NGHTTP2_NO_ERROR && missing <= 0) {
    exchange.completed();
    stream.end();
  } else {
    exchange.broke(why);
    stream.destroy(new Error(why));
  }
}
