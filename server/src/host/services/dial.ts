import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { messageOf } from '../../engine/errors';
import { isLoopback, type Endpoint, type TcpEndpoint } from '../../engine/services/names';
import { errorCode } from '../files/paths';
import type { Link } from './link';

export const PROXY_VARIABLE = /^(?:https?|all)_proxy$/i;

const CAUSES: Readonly<Record<string, string>> = {
  ENOTFOUND: 'its name is not known',
  EAI_AGAIN: 'its name could not be looked up',
  ETIMEDOUT: 'the connection timed out',
  ECONNRESET: 'the connection was reset',
  EACCES: 'permission was denied',
};
const LONGEST_PROXY_REPLY = 64 * 1024;

export function isRefusal(error: unknown): boolean {
  return ['ECONNREFUSED', 'ENOENT'].includes(errorCode(error) ?? '');
}

export function whyFailed(error: unknown): string {
  if (isRefusal(error)) return 'nothing listens there';
  return CAUSES[errorCode(error) ?? ''] ?? messageOf(error).split('\n', 1).join().replace(/\.$/, '');
}

export async function openSocket(endpoint: Endpoint, own: Link['own']): Promise<Socket> {
  const socket = own('socket' in endpoint ? connect(endpoint.socket) : connect({ ...endpoint, noDelay: true }));
  await once(socket, 'connect');
  return socket;
}

/** As curl reads the variables. A proxy has no way to this machine's own ports. */
export function proxyIn(env: NodeJS.ProcessEnv, scheme: 'http' | 'https', endpoint: Endpoint): URL | undefined {
  if ('socket' in endpoint || isLoopback(endpoint.host)) return undefined;
  const valueOf = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const given = valueOf(`${scheme}_proxy`) ?? valueOf('all_proxy');
  const isExempt = (entry: string): boolean =>
    entry === '*' ||
    [endpoint.host, `${endpoint.host}:${endpoint.port}`].some((name) =>
      `.${name}`.endsWith(`.${entry.replace(/^\*?\./, '')}`),
    );
  if (
    !given ||
    (valueOf('no_proxy') ?? '')
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean)
      .some(isExempt)
  )
    return undefined;
  const url = given.includes('://') ? given : `http://${given}`;
  return URL.canParse(url) ? new URL(url) : undefined;
}

export function openProxy({ protocol, hostname, port }: URL, own: Link['own']): Promise<Socket> {
  if (protocol !== 'http:')
    return Promise.reject(new Error(`only an http:// proxy can be used, and yours is ${protocol}//`));
  return openSocket({ host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || 80) }, own);
}

export function proxyCredentials({ username, password }: URL): string | undefined {
  const pair = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return username ? `Basic ${Buffer.from(pair).toString('base64')}` : undefined;
}

export function authorityOf({ host, port }: TcpEndpoint): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Asks a proxy for a way through to a service. */
export async function tunnel(proxy: Socket, endpoint: TcpEndpoint, credentials: string | undefined): Promise<Socket> {
  const authority = authorityOf(endpoint);
  const lines = [
    `CONNECT ${authority} HTTP/1.1`,
    `Host: ${authority}`,
    credentials && `Proxy-Authorization: ${credentials}`,
  ];
  proxy.write(`${lines.filter(Boolean).join('\r\n')}\r\n\r\n`);
  const head = await peek(proxy, (bytes) => {
    const end = bytes.indexOf('\r\n\r\n');
    return end >= 0 || bytes.length > LONGEST_PROXY_REPLY ? bytes.toString('latin1', 0, end + 4) : undefined;
  });
  if (!/^HTTP\/1\.[01] 200\b/.test(head ?? ''))
    throw new Error(`the proxy answered "${head?.split('\r', 1)[0] ?? ''}"`);
  proxy.read(head?.length);
  return proxy;
}

/** Waits until `read` makes something of a socket's first bytes, or it ends. The bytes stay unread. */
export function peek<Value>(socket: Socket, read: (bytes: Buffer) => Value | undefined): Promise<Value | undefined> {
  if (socket.destroyed || socket.readableEnded) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    let bytes: Buffer = Buffer.alloc(0);
    const finish = (value?: Value): void => {
      socket.off('data', onData).off('end', onEnd).off('close', onEnd).pause();
      if (value !== undefined) socket.unshift(bytes);
      resolve(value);
    };
    const onEnd = (): void => finish();
    const onData = (chunk: Buffer): void => {
      bytes = bytes.length > 0 ? Buffer.concat([bytes, chunk]) : chunk;
      const value = read(bytes);
      if (value !== undefined) finish(value);
    };
    socket.on('data', onData).on('end', onEnd).on('close', onEnd).resume();
  });
}
