import type { Socket } from 'node:net';
import { CONNECTION } from '../../engine/run/outside';
import { connectionSummary, otherProtocol, readGreeting, type Greeting } from '../../engine/services/greeting';
import { spell } from '../../engine/services/names';
import type { Catalogue } from '../../engine/services/postgres/catalogue';
import { specialRequest } from '../../engine/services/postgres/frames';
import { RedisRelay, RedisServer } from '../../engine/services/redis/relay';
import { tuneForWebAssembly } from '../v8-tuning';
import { peek } from './dial';
import { portOf, type Link } from './link';
import { runRelay } from './pump';
import type { Hello, TlsMirror } from './tls';

/** In some protocols the server speaks first. After this much silence we look whether this is one. */
const SILENCE_MS = 300;

/** Tells each connection's protocol by its first bytes, and hands it on. It lasts for one run. */
export class Protocols {
  private readonly redis = new Map<string, RedisServer>();
  private readonly postgres = new Map<string, Map<string, Catalogue>>();
  private readonly trustedUs = new Set<string>();

  constructor(private readonly mirror: () => Promise<TlsMirror>) {}

  /** Resolves when the client has left and all that it sent is dealt with. */
  readonly serve = async (client: Socket, link: Link): Promise<void> => {
    if (link.permission === 'connect') return passThrough(client, link);
    const greeting = await greetingOf(client, link);
    if (greeting) return this.speak(greeting, client, link);
    // It only looked whether the port is open.
    if (link.permission === 'none') link.log.blocked({ summary: CONNECTION }, 'reads');
    else await link.dial().catch(() => undefined);
  };

  private async speak(greeting: Greeting, client: Socket, link: Link): Promise<void> {
    const service = spell(link.endpoint);
    switch (greeting.protocol) {
      case 'tls':
        return this.secure(greeting, client, link);
      case 'http':
        return (await import('./http1')).serveHttp1(client, link, this.serve);
      case 'http2':
        return (await import('./http2')).serveHttp2(client, link);
      case 'postgres':
        return this.startPostgres(client, link);
      case 'redis': {
        const server = this.redis.get(service) ?? new RedisServer();
        this.redis.set(service, server);
        return runRelay(client, link, (ends) => new RedisRelay(ends, server));
      }
      case 'other':
        link.log.blocked({ summary: connectionSummary(greeting.name) }, 'unknown');
        client.destroy();
    }
  }

  private async secure(hello: Hello, socket: Socket, outer: Link): Promise<void> {
    const { client, link, flaw } = await (await this.mirror()).secure(socket, outer, hello);
    const { log, permission } = link;
    const service = spell(link.endpoint);
    const greeting = await greetingOf(client, link);
    if (greeting) {
      this.trustedUs.add(service);
      log.recovered('authority');
      return this.speak(greeting, client, link);
    }
    if (permission === 'none') log.blocked({ summary: connectionSummary('TLS') }, 'reads');
    else if (flaw) log.failed(`has a certificate that ${flaw}`);
    else if (!this.trustedUs.has(service)) log.failed(REJECTED_US, 'authority');
  }

  /** A client may first ask for encryption, in eight bytes that get an answer of one. */
  private async startPostgres(client: Socket, link: Link): Promise<void> {
    const special = await peek(client, (bytes) => (bytes.length < 8 ? undefined : (specialRequest(bytes) ?? 'none')));
    const isNamed = link.permission !== 'none';
    if (special === 'none') {
      const service = spell(link.endpoint);
      const catalogues = this.postgres.get(service) ?? new Map<string, Catalogue>();
      this.postgres.set(service, catalogues);
      tuneForWebAssembly();
      const { PostgresRelay } = await import('../../engine/services/postgres/relay');
      return runRelay(client, link, (ends) => new PostgresRelay(ends, catalogues));
    }
    const length = await peek(client, (bytes) =>
      bytes.length >= bytes.readUInt32BE() ? bytes.readUInt32BE() : undefined,
    );
    const request = length === undefined ? undefined : (client.read(length) as Buffer | null);
    const server = request && isNamed && special !== 'gss' ? await link.dial().catch(() => 'down' as const) : undefined;
    if (!request || server === 'down') return;
    server?.write(request);
    // A cancel holds the secret key of one of the command's own sessions.
    if (special === 'cancel') {
      if (server) await peek(server, () => true);
      return;
    }
    let answer = special === 'tls' ? 'S' : 'N';
    if (server) {
      link.log.failed('did not answer in time', 'encryption');
      answer = (await peek(server, (bytes) => bytes.toString('latin1', 0, 1))) ?? '';
      if (!/^[SN]$/.test(answer)) return link.log.failed('does not answer as PostgreSQL does', 'encryption');
      link.log.recovered('encryption');
      server.read(1);
    }
    client.write(answer);
    return this.serve(client, link);
  }
}

const REJECTED_US =
  "was not read, since the program did not accept the sandbox's certificate authority. " +
  'If it has its own file of authorities, name that file in SSL_CERT_FILE';

/** Gives nothing for a client that leaves without a word. */
async function greetingOf(client: Socket, link: Link): Promise<Greeting | undefined> {
  const port = portOf(link);
  let [hasSpoken, isOver] = [false, false];
  let timer: NodeJS.Timeout | undefined;
  const spokenTo = new Promise<Greeting>((resolve) => {
    const look = async (): Promise<void> => {
      const name = otherProtocol(port);
      if (hasSpoken || name) return resolve({ protocol: 'other', name });
      if (link.permission === 'none' || link.proxyFor('http') || link.proxyFor('https')) return;
      const server = await link.dial().catch(() => void client.destroy());
      // An HTTP/2 server sends its settings unasked.
      if (!server || ('alpnProtocol' in server && server.alpnProtocol === 'h2')) return;
      const poll = (): void => {
        const words = isOver ? null : (server.read() as Buffer | null);
        if (words) resolve({ protocol: 'other', name: otherProtocol(port, words.toString('latin1')) });
        else if (!isOver) timer = setTimeout(poll, SILENCE_MS);
      };
      poll();
    };
    // Half a greeting gets longer.
    timer = setTimeout(() => (timer = setTimeout(() => void look(), hasSpoken ? 10 * SILENCE_MS : 0)), SILENCE_MS);
  });
  const spoken = peek(client, (bytes) => {
    hasSpoken = true;
    return readGreeting(bytes, port);
  });
  const greeting = await Promise.race([spoken, spokenTo]);
  isOver = true;
  clearTimeout(timer);
  return greeting ?? (hasSpoken ? { protocol: 'other', name: otherProtocol(port) } : undefined);
}

async function passThrough(client: Socket, link: Link): Promise<void> {
  const server = await link.dial(portOf(link) === 443 ? 'tunnel' : undefined).catch(() => undefined);
  if (!server) return;
  link.log.sent();
  server.allowHalfOpen = true;
  client.pipe(server).pipe(client);
  server.once('error', () => client.destroy());
  if (!client.destroyed) await new Promise((resolve) => client.once('close', resolve));
}
