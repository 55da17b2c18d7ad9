import type { Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { chmodSync, closeSync, mkdtempSync, openSync, writeFileSync } from 'node:fs';
import { createServer, isIP, type Server, type Socket } from 'node:net';
import path from 'node:path';
import { namedPorts, namesHost, permissionFor, type NamedServices } from '../../engine/services/access';
import { isLoopback, type Endpoint, type TcpEndpoint } from '../../engine/services/names';
import type { Traffic } from '../../engine/services/traffic';
import { resolveLinks, statIfPresent } from '../files/paths';
import { OWN_FOLDER } from '../sandbox/mounts';
import type { SandboxCommand } from '../sandbox/runner';
import { keyOf, plainAddress, type Attempt } from './attempts';
import type { Authority } from './authority';
import { PROXY_VARIABLE } from './dial';
import type { Wanted } from './listener-main';
import { findIp, Listeners } from './listeners';
import { NAME_SERVER, NameServer, RESOLVER_SETTINGS, type LookUps } from './name-server';
import type { NetworkNamespace } from './namespace';
import { openPorts } from './ports';
import type { Reception } from './reception';
import type { TlsMirror } from './tls';
import { certificatesIn, trustedFiles, trustedInFolders, trustVariables } from './trust';

/** One run, as the gateway serves it. */
export interface Served {
  readonly command: Pick<SandboxCommand, 'cwd' | 'env' | 'onHeld'>;
  readonly named: NamedServices;
  /** Where earlier runs tried to connect, and we did not listen. */
  readonly learned: readonly Endpoint[];
}

/** What the gateway tells of a run, and asks about it. */
export interface Watcher {
  readonly traffic: Traffic;
  readonly latestAttempt: (key: string) => Attempt | undefined;
  readonly onArrival: (key: string) => void;
  readonly onLookUp: (name: string, type: string) => void;
}

const USUAL_PORTS = [80, 443, 5432, 6379];
const RESOLVER_FILE = '/etc/resolv.conf';

/** Stands between one sandbox and the services: it listens inside, and connects outside. */
export class Gateway {
  private readonly folder: string;
  private readonly heldFolder: number;
  private readonly names = new NameServer();
  private readonly sockets = new Map<string, Server>();
  /** For a real path, the file of ours that is shown in its place. */
  private readonly shown = new Map<string, string>();
  private authority: Authority | undefined;
  /** Files of ours that still lack the authority, with the text that they stand in for. */
  private readonly unsigned = new Map<string, string>();
  private trusted = new Map<string, string>();
  private mirror: Promise<TlsMirror> | undefined;
  private inside: { readonly namespace: NetworkNamespace; readonly listeners: Listeners } | undefined;
  private run: (Served & { readonly watcher: Watcher; readonly reception: Reception }) | undefined;

  /** `parent` is a temporary folder of ours. */
  constructor(parent: string) {
    this.folder = mkdtempSync(path.join(parent, 'services-'));
    this.heldFolder = openSync(this.folder, 'r');
  }

  /** Bubblewrap's options for the files that the run must see otherwise. */
  async mountsFor({ command: { env = process.env, cwd }, named, learned }: Served): Promise<string[]> {
    const trusted = trustedFiles(env, cwd);
    if ([...trusted.keys()].join() !== [...this.trusted.keys()].join()) this.mirror = undefined;
    this.trusted = trusted;
    for (const [real, text] of trusted) {
      if (this.shown.has(real)) continue;
      const ours = this.standInFor(real);
      writeFileSync(ours, '');
      this.unsigned.set(ours, text);
    }
    const resolver = statIfPresent(RESOLVER_FILE)?.isFile() && resolveLinks(RESOLVER_FILE);
    if (resolver && !this.shown.has(resolver)) writeFileSync(this.standInFor(resolver), RESOLVER_SETTINGS);
    for (const each of [...named.read, ...named.connect, ...learned])
      if ('socket' in each && !this.shown.has(each.socket) && statIfPresent(each.socket)?.isSocket())
        await this.listenFor(each.socket);
    return [...this.shown].flatMap(([real, ours]) => ['--ro-bind', ours, real]);
  }

  /** Gives the variables for the command. `own` is where we reach the sandbox's own folder. */
  async begin(served: Served, watcher: Watcher, namespace: NetworkNamespace, own: string): Promise<NodeJS.ProcessEnv> {
    const { env = process.env, onHeld } = served.command;
    // Starting the helper takes longest, so all else is loaded and made meanwhile.
    const listening = this.listenAtAddresses(served, this.listenersIn(namespace));
    const [{ Authority }, { Reception }] = await Promise.all([import('./authority'), import('./reception')]);
    const authority = (this.authority ??= new Authority());
    const mirror = (): Promise<TlsMirror> =>
      (this.mirror ??= import('./tls').then(
        ({ TlsMirror }) => new TlsMirror(authority, () => [...this.trusted.values(), ...trustedInFolders(env)]),
      ));
    const reception = new Reception(watcher.traffic, { named: served.named, env, onHeld, mirror });
    this.run = { ...served, watcher, reception };
    const { certificate } = authority;
    for (const [file, text] of this.unsigned) writeFileSync(file, `${text}\n${certificate}`, 'latin1');
    this.unsigned.clear();
    writeFileSync(`${own}/authority.pem`, certificate);
    writeFileSync(`${own}/authorities.pem`, [...certificatesIn(this.trusted.values()), certificate].join('\n'));
    await listening;
    // We go through the user's proxy. The command must come to us.
    const direct = Object.entries(env).filter(([name]) => !PROXY_VARIABLE.test(name));
    return {
      ...Object.fromEntries(direct),
      // Otherwise PostgreSQL would see that its offer to bind to the channel was taken out on the way.
      PGCHANNELBINDING: env['PGCHANNELBINDING'] === 'require' ? 'require' : 'disable',
      ...trustVariables(env, `${OWN_FOLDER}/authorities.pem`, `${OWN_FOLDER}/authority.pem`),
    };
  }

  async finish(): Promise<void> {
    await this.run?.reception.finish();
    this.run = undefined;
  }

  /** Whether a connection to this address comes to us. */
  takes(to: Endpoint): boolean {
    return 'socket' in to
      ? this.sockets.has(to.socket)
      : (this.inside?.listeners.isListening(to.host, to.port) ?? false);
  }

  /** Words that can follow "since". */
  whyNotListening(to: Endpoint): string | undefined {
    const needsIp = 'host' in to && !isLoopback(to.host) && !findIp();
    return (
      this.inside?.listeners.failure ??
      (needsIp ? 'an address of another machine takes `ip`, which comes with iproute2' : undefined)
    );
  }

  isMadeUp(address: string): boolean {
    return this.names.nameOf(address) !== undefined;
  }

  /** The service at an address in the sandbox. Of the names that /etc/hosts gives it, one that the user named wins. */
  serviceAt({ host, port }: TcpEndpoint, named: NamedServices): TcpEndpoint {
    const aliases = this.names.inHostsFile.flatMap(({ name, address }) => (address === host ? name : []));
    const usual = this.names.nameOf(host) ?? (/^(?:127\.0\.0\.1|::1)$/.test(host) ? 'localhost' : (aliases[0] ?? host));
    const candidates = [usual, ...(this.isMadeUp(host) ? [] : [host, ...aliases])].map((name) => ({
      host: name,
      port,
    }));
    const withPermission = (wanted: string): TcpEndpoint | undefined =>
      candidates.find((each) => permissionFor(named, each) === wanted);
    return withPermission('connect') ?? withPermission('read') ?? { host: usual, port };
  }

  close(): void {
    this.run?.reception.close();
    this.inside?.listeners.close();
    for (const server of this.sockets.values()) server.close();
    closeSync(this.heldFolder);
  }

  private standInFor(real: string): string {
    const ours = path.join(this.folder, `${this.shown.size}`);
    this.shown.set(real, ours);
    return ours;
  }

  private async listenFor(socket: string): Promise<void> {
    const ours = this.standInFor(socket);
    const server = createServer((client) => this.accept(client, { socket }));
    this.sockets.set(socket, server);
    // A socket's path has room for about a hundred bytes.
    await once(server.listen(`/proc/self/fd/${this.heldFolder}/${path.basename(ours)}`), 'listening');
    chmodSync(ours, 0o666);
  }

  private listenersIn(namespace: NetworkNamespace): Listeners {
    if (this.inside?.namespace === namespace) return this.inside.listeners;
    this.inside?.listeners.close();
    const listeners: Listeners = new Listeners(namespace.entering(), {
      onConnection: (client) =>
        this.accept(client, { host: plainAddress(client.localAddress ?? ''), port: client.localPort ?? 0 }),
      onUdp: (socket) => this.answerLookUps(socket, listeners),
    });
    this.inside = { namespace, listeners };
    return listeners;
  }

  /** On loopback we take just the ports that are really open, which the command could not have bound anyway. */
  private async listenAtAddresses(served: Served, listeners: Listeners): Promise<void> {
    const { named, learned } = served;
    const local = openPorts('tcp').flatMap(({ host, port }) =>
      (host === '::' ? [host, '0.0.0.0'] : [host]).map((address) => ({ address, port })),
    );
    const literal = [...named.read, ...named.connect, ...learned].flatMap((each) =>
      'host' in each && isIP(each.host) ? { name: each.host, address: each.host } : [],
    );
    const isWanted = (name: string): boolean =>
      namesHost({ ...named, network: false }, name) || learned.some((each) => 'host' in each && each.host === name);
    const remote = [...literal, ...this.names.inHostsFile.filter(({ name }) => isWanted(name))].filter(
      ({ address }) => !isLoopback(address),
    );
    for (const { address } of remote) await listeners.addAddress(address);
    await listeners.listen([
      NAME_SERVER,
      ...local,
      ...remote.flatMap(({ name, address }) => portsFor(name, address, served)),
    ]);
  }

  private answerLookUps(socket: UdpSocket, listeners: Listeners): void {
    const lookUps: LookUps = {
      onAddress: async (name, address) => {
        this.run?.watcher.onLookUp(name, 'A');
        if (this.run) await listeners.listen(portsFor(name, address, this.run));
      },
      onOther: (name, type) => this.run?.watcher.onLookUp(name, type),
    };
    socket.on('message', (packet, { address, port }) => {
      const reply = async (): Promise<void> => {
        const answer = await this.names.answer(packet, lookUps);
        if (answer) socket.send(answer, port, address);
      };
      // The packet may be malformed, or the sandbox have ended meanwhile.
      reply().catch(() => undefined);
    });
  }

  private accept(client: Socket, to: Endpoint): void {
    if (!this.run) return void client.destroy();
    const { watcher, reception, named } = this.run;
    const key = keyOf(to);
    watcher.onArrival(key);
    reception.accept(client, {
      endpoint: 'socket' in to ? to : this.serviceAt(to, named),
      address: 'host' in to && !this.isMadeUp(to.host) ? to.host : undefined,
      attempt: () => watcher.latestAttempt(key),
    });
  }
}

/** A port that one host was tried on is likely for the others too. */
function portsFor(name: string, address: string, { named, learned }: Served): Wanted[] {
  const tried = learned.flatMap((each) => ('host' in each && !isLoopback(each.host) ? each.port : []));
  return [...namedPorts(named, name), ...tried, ...USUAL_PORTS].map((port) => ({ address, port }));
}
