import { createServer, request as send, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { HttpRequest } from '../../engine/services/http';
import { parseHost, type TcpEndpoint } from '../../engine/services/names';
import { errorCode } from '../files/paths';
import { authorityOf, proxyCredentials, tunnel, whyFailed } from './dial';
import { decide, Exchange, inLowerCase, pairsOf, type Head } from './http-exchange';
import { dialling, type Link, type Target } from './link';

/** Serves what a client sends through a tunnel that it asked for. */
export type ServeTunnel = (client: Socket, link: Link) => Promise<void>;

interface Connection {
  readonly link: Link;
  readonly serveTunnel: ServeTunnel;
  /** Requests are dealt with in turn, since they share one real connection. */
  turn: Promise<void>;
  real?: Socket;
}

const LONGEST_HEAD = 128 * 1024;
/** We frame each message ourselves, so that the server cannot find another end than we did. */
const FRAMING = /^(?:connection|keep-alive|transfer-encoding|content-length|expect|upgrade|http2-settings)$/i;
const OF_ONE_HOP = /^(?:connection|keep-alive|transfer-encoding)$/i;

const connections = new WeakMap<object, Connection>();
const server = createServer({ maxHeaderSize: LONGEST_HEAD, requireHostHeader: false, keepAliveTimeout: 0 });
server.maxHeadersCount = 0;
server.on('request', onRequest).on('checkExpectation', onRequest).on('connect', onConnect);
server.on('clientError', (error, socket) => {
  if (errorCode(error)?.startsWith('HPE_') && errorCode(error) !== 'HPE_INVALID_EOF_STATE')
    connections
      .get(socket)
      ?.link.log.blocked({ summary: `a connection that sent malformed HTTP (${error.message})` }, 'unknown');
  socket.destroy();
});

/** Resolves when the client has left and all that it sent is dealt with. */
export async function serveHttp1(client: Socket, link: Link, serveTunnel: ServeTunnel): Promise<void> {
  const connection: Connection = { link, serveTunnel, turn: Promise.resolve() };
  connections.set(client, connection);
  const closed = new Promise((resolve) => client.once('close', resolve));
  server.emit('connection', client);
  client.resume();
  await closed;
  await connection.turn;
}

function onRequest(incoming: IncomingMessage, response: ServerResponse): void {
  const { socket, method = '', url = '', rawHeaders, headers } = incoming;
  const connection = connections.get(socket);
  if (!connection) return;
  const { link } = connection;
  // A request to a proxy names its service.
  const [, scheme, authority = '', path = ''] = /^(\w+):\/\/(?:[^/]*@)?([^/?]*)(.*)$/s.exec(url) ?? [];
  const behind = scheme === undefined ? undefined : endpointOf(authority, scheme === 'https' ? 443 : 80);
  if (scheme !== undefined && !behind) return refuse(socket, link, `${method} to a malformed address`);
  const target = behind ? link.behind(behind) : link;
  const pairs = pairsOf(rawHeaders);
  const head = { method, target: behind ? path || '/' : url, headers: inLowerCase(pairs) };
  const hasBody = headers['content-length'] !== undefined || headers['transfer-encoding'] !== undefined;
  const decided = decide(head, hasBody ? incoming : undefined, target);
  connection.turn = Promise.all([decided, connection.turn])
    .then(async ([outcome]) => {
      if (!('status' in outcome)) return pass({ ...outcome, headers: pairs }, url, response, target, connection);
      const length = Buffer.byteLength(outcome.text);
      return void response
        .writeHead(outcome.status, { ...outcome.headers, 'content-length': length })
        .end(outcome.text);
    })
    .catch((error: unknown) => {
      target.log.failed(`could not be served: ${whyFailed(error)}`);
      socket.destroy();
    });
}

function onConnect({ url = '', headers }: IncomingMessage, client: Socket, early: Buffer): void {
  const connection = connections.get(client);
  const endpoint = endpointOf(url, 443);
  if (!connection) return;
  const { link, serveTunnel } = connection;
  if (!endpoint || connection.real) return refuse(client, link, 'CONNECT');
  const through = async (): Promise<Socket> => {
    const proxy = await link.dial();
    return tunnel(proxy, endpoint, headers['proxy-authorization']).catch((error: unknown) => {
      link.log.failed(`gave no way to ${authorityOf(endpoint)}: ${whyFailed(error)}`);
      throw error;
    });
  };
  const inner = dialling({ ...link, ...link.behind(endpoint), address: undefined, proxyFor: () => undefined }, through);
  if (early.length > 0) client.unshift(early);
  client.write('HTTP/1.1 200 Connection established\r\n\r\n');
  connection.turn = connection.turn.then(() => serveTunnel(client, inner));
}

/** `request.headers` are as the client spelled them, since it may have signed them. */
async function pass(
  request: HttpRequest,
  url: string,
  response: ServerResponse,
  { log }: Target,
  connection: Connection,
): Promise<void> {
  const { link } = connection;
  const client = response.req.socket;
  const exchange = new Exchange(request, log);
  const socket = await link.dial('plain').catch(() => undefined);
  if (!socket?.writable) {
    if (socket) exchange.broke('it closed the connection');
    else exchange.unreachable();
    return void client.destroy();
  }
  if (!connection.real) socket.once('close', () => void connection.turn.then(() => client.end()));
  connection.real = socket;
  const proxy = 'encrypted' in socket ? undefined : link.proxyFor('http');
  const credentials = proxy && proxyCredentials(proxy);
  const path =
    proxy && url.startsWith('/') && 'host' in link.endpoint ? `http://${authorityOf(link.endpoint)}${url}` : url;
  const framed = headersFor(request, response.shouldKeepAlive);
  const headers = [...framed, ...(credentials ? ['Proxy-Authorization', credentials] : [])];

  await new Promise<void>((done) => {
    const broke = (error: unknown): void => {
      exchange.broke(whyFailed(error));
      client.destroy();
      done();
    };
    const options = { method: request.method, path, headers, insecureHTTPParser: true, maxHeaderSize: LONGEST_HEAD };
    const outgoing = send({ ...options, createConnection: () => socket }, (reply) => {
      const { statusCode = 502, statusMessage, rawHeaders } = reply;
      exchange.answered(statusCode, reply);
      response.sendDate = false;
      response.shouldKeepAlive &&= outgoing.shouldKeepAlive;
      try {
        response.writeHead(
          statusCode,
          statusMessage,
          pairsOf(rawHeaders)
            .filter(([name]) => !OF_ONE_HOP.test(name))
            .flat(),
        );
      } catch (error) {
        return broke(error);
      }
      reply.on('error', broke).on('end', () => {
        exchange.completed();
        // Node frees the socket in a later tick.
        setImmediate(done);
      });
      if (reply.headers['content-length'] === undefined) response.flushHeaders();
      return void reply.pipe(response);
    });
    // Without an agent, Node would close the connection whatever the headers say.
    outgoing.shouldKeepAlive = framed.at(-1) === 'keep-alive';
    const onLeft = (): void => {
      if (response.writableEnded) return;
      exchange.clientLeft(response);
      socket.destroy();
      done();
    };
    outgoing.on('error', broke).end(request.bodyBytes > 0 ? request.body : undefined);
    if (client.destroyed) onLeft();
    else response.once('close', onLeft);
  });
}

function headersFor({ method, headers, body }: HttpRequest, keepAlive: boolean): string[] {
  const hadLength = headers.some(([name]) => /^content-length$/i.test(name));
  const length =
    hadLength || body.length > 0 || !/^(?:GET|HEAD|OPTIONS)$/.test(method) ? ['Content-Length', `${body.length}`] : [];
  // A server that expects no body would take this one for the next request.
  const mayPassForRequest = body.length > 0 && (method !== 'POST' || body.includes('HTTP/'));
  const kept: Head['headers'] = headers.filter(([name]) => !FRAMING.test(name));
  return [...kept.flat(), ...length, 'Connection', keepAlive && !mayPassForRequest ? 'keep-alive' : 'close'];
}

function endpointOf(authority: string, usualPort: number): TcpEndpoint | undefined {
  const parsed = parseHost(authority);
  return parsed.ok && !authority.includes('*')
    ? { host: parsed.value.host, port: parsed.value.port ?? usualPort }
    : undefined;
}

function refuse(client: Socket, { log }: Link, summary: string): void {
  log.blocked({ summary }, 'unknown');
  client.destroy();
}
