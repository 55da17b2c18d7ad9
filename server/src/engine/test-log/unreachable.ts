import { anyOf } from '../text/matches';

/** A connection that was not made, or a port that could not be opened. */
export interface Unreachable {
  readonly kind: 'no-connection' | 'port-in-use';
  /** `HOST:PORT`, a host or a socket's path, where the error names one. */
  readonly service: string | undefined;
}

const NO_CONNECTION = anyOf([
  /[Cc]onnection ?[Rr]efused|actively refused it|\bE(?:CONNREFUSED|NETUNREACH|HOSTUNREACH|AI_AGAIN|NOTFOUND)\b/,
  /[Nn]etwork is unreachable|[Nn]o route to host|failure in name resolution|Name or service not known|: no such host\b/,
  // These clients keep the system's words to themselves.
  /\b(?:Can't|[Cc]ould not|Couldn't) connect to (?:\w{1,12} ){0,2}server|Could not resolve host|\bUnknownHostException\b/,
  /connection to server (?:at|on socket) .{1,300} failed: No such file|All connection attempts failed|Connect call failed/,
  /^TypeError(?: \[Error\])?: fetch failed$|\bEndpointConnectionError\b|\bERR_CONNECTION_REFUSED\b/,
]);
const PORT_IN_USE = /[Aa]ddress already in use|\bEADDRINUSE\b|\bAddrInUse\b|Only one usage of each socket address/;

const HOST = String.raw`[A-Za-z\d][\w.-]{0,200}`;
/** As clients word an address. The first group is the host and the second the port. */
const ADDRESSES = [
  String.raw`\bhost='(${HOST})', port=(\d{1,5})`,
  String.raw`\bserver at "(${HOST})"(?: \([^)]{1,60}\))?, port (\d{1,5})`,
  String.raw`\('(${HOST})', (\d{1,5})\)`,
  String.raw`\bconnect to (${HOST}) port (\d{1,5})`,
  String.raw`(?:\bE[A-Z]{7,12}|\btcp[46]?|\bconnect(?:ing)? to|\bin use|://) ?'?(${HOST}|\[?::1\]?):(\d{2,5})\b`,
  String.raw`(?:\b(?:ENOTFOUND|EAI_AGAIN|lookup|resolve host:) )(${HOST})`,
  String.raw`(?:\bon socket "|\bECONNREFUSED |\bdial unix )(/[\w./-]{1,200})`,
].map((source) => new RegExp(source));

/** What a line of an error shows of a service. The caller rules out an assertion that only quotes such words. */
export function unreachableIn(text: string): Unreachable | undefined {
  const kind = NO_CONNECTION.test(text) ? 'no-connection' : PORT_IN_USE.test(text) ? 'port-in-use' : undefined;
  if (!kind) return undefined;
  const [, host, port] = ADDRESSES.map((pattern) => pattern.exec(text)).find(Boolean) ?? [];
  const name = host?.includes('::') ? 'localhost' : host;
  return { kind, service: name && (port ? `${name}:${port}` : name) };
}

/** Of several lines, the one that names the service says most. */
export function unreachableAmong(texts: readonly string[]): Unreachable | undefined {
  const found = texts.flatMap((text) => unreachableIn(text) ?? []);
  return found.find(({ service }) => service) ?? found[0];
}

export function unreachableAdvice({ kind, service }: Unreachable): string {
  if (kind === 'port-in-use') return `${service ?? 'A port'} is in use. Stop what listens there, or use a free port.`;
  const name = service ?? 'HOST:PORT';
  return (
    `${service ?? 'A service'} could not be reached. Start it; in the sandbox, also give --read ${name}, ` +
    `or --connect ${name} if the tests write to it.`
  );
}
