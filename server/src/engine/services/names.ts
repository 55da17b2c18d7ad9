import { problem, success, type Result } from '../result';

/** Where a connection goes. A host is in lower case, and an IPv6 address has no brackets. */
export type Endpoint = TcpEndpoint | { readonly socket: string };

export interface TcpEndpoint {
  readonly host: string;
  readonly port: number;
}

/** What the user wrote after `--read` or `--connect`. Without a port, it stands for every port. */
export type ServiceName =
  | { readonly socket: string }
  | { readonly host: string; readonly port: number | undefined; readonly postGlob?: string };

const PORTS: Readonly<Record<string, number>> = {
  http: 80,
  https: 443,
  ws: 80,
  wss: 443,
  postgres: 5432,
  postgresql: 5432,
  redis: 6379,
  rediss: 6379,
  mysql: 3306,
};
const HOST_AND_PORT = /^(?:\[([^\]]*)\]|([^:]*))(?::(.*))?$/s;
const FORMS = "Write HOST, HOST:PORT, *.example.com, a URL, a socket's path or 'POST HOST/PATH-GLOB'.";

/** The problem never repeats the text, which may be a URL with a password. */
export function parseService(text: string, flag: 'read' | 'connect' = 'read'): Result<ServiceName> {
  const socket = /^(?:unix:(?:\/\/)?(.+)|(\.{0,2}\/.*))$/s.exec(text);
  if (socket) return success({ socket: socket[1] ?? socket[2] ?? '' });
  const [, method, rest = text] = /^([A-Za-z]+) +(\S+)$/.exec(text) ?? [];
  if (/\s/.test(rest)) return problem(`It holds white space. ${FORMS}`);
  if (method !== undefined && flag === 'connect') return problem('Only --read takes a method.');
  if (method !== undefined && method !== 'POST') return problem(`Only a POST can be declared a read, not ${method}.`);

  const [, scheme, authority = '', path = ''] =
    /^(?:([a-z][\w+.-]*):\/\/(?:[^/]*@)?)?([^/?#]*)(.*)$/is.exec(rest) ?? [];
  if (method !== undefined && !path.startsWith('/')) return problem("It names no path, as 'POST HOST/search/**' does.");
  if (method === undefined && scheme === undefined && path.length > 1)
    return problem('A service has no path. Name its host alone, or start the path of a socket with / or ./.');
  const place = parseHost(authority);
  if (!place.ok) return place;
  const { host, port = PORTS[scheme?.toLowerCase().replace(/\+.*/, '') ?? ''] } = place.value;
  return success({ host, port, ...(method !== undefined && { postGlob: path }) });
}

/** Reads `HOST` or `HOST:PORT`. */
export function parseHost(text: string): Result<{ readonly host: string; readonly port: number | undefined }> {
  const isBareAddress = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(text);
  const [, address, name = '', port] = HOST_AND_PORT.exec(isBareAddress ? `[${text}]` : text) ?? [];
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65_535))
    return problem('Its port must be a number from 1 to 65535.');
  if (address === undefined && name === '') return problem(`It names no host. ${FORMS}`);
  if (/^\d+$/.test(name)) return problem(`It is only a number. For a port of this machine, write localhost:${name}.`);
  const [, wildcard = '', plain = ''] = /^(\*\.)?(.*?)\.?$/s.exec(name) ?? [];
  if (plain.includes('*'))
    return problem('A star stands only at the start, as in *.example.com. For every service, use --network.');
  const url = `http://${address === undefined ? plain : `[${address}]`}`;
  const host = !url.includes('@') && URL.canParse(url) ? new URL(url).hostname : '';
  if (!/^(?:[\w-]+(?:\.[\w-]+)*|\[.+\])$/.test(host)) return problem(`Its host is no name or address. ${FORMS}`);
  return success({ host: wildcard + host.replace(/^\[|\]$/g, ''), port: port === undefined ? port : Number(port) });
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?)$/.test(host);
}

/** As `--read` takes it. */
export function spell(endpoint: Endpoint): string {
  if ('socket' in endpoint) return endpoint.socket;
  const host = /^(?:127\.0\.0\.1|0\.0\.0\.0|::1?)$/.test(endpoint.host) ? 'localhost' : endpoint.host;
  return `${host.includes(':') ? `[${host}]` : host}:${endpoint.port}`;
}

export function hostMatches(pattern: string, host: string): boolean {
  if (pattern.startsWith('*.')) return host.endsWith(pattern.slice(1));
  return spell({ host: pattern, port: 0 }) === spell({ host, port: 0 });
}

export function matches(name: ServiceName, endpoint: Endpoint): boolean {
  if ('socket' in name) return 'socket' in endpoint && name.socket === endpoint.socket;
  return 'host' in endpoint && hostMatches(name.host, endpoint.host) && (name.port ?? endpoint.port) === endpoint.port;
}
