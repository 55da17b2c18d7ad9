import type { SandboxFault, ServiceRequest } from '../../engine/run/effects';
import { CONNECTION, LOOK_UP, UNKNOWN_SERVICE } from '../../engine/run/outside';
import { namesHost, permissionFor, type NamedServices } from '../../engine/services/access';
import { connectionSummary, otherProtocol } from '../../engine/services/greeting';
import { isLoopback, spell, type Endpoint, type TcpEndpoint } from '../../engine/services/names';
import { Traffic } from '../../engine/services/traffic';
import { statIfPresent } from '../files/paths';
import { keyOf, programOf, type Attempt } from './attempts';
import type { Gateway, Watcher } from './gateway';
import type { NetworkNamespace, Undelivered } from './namespace';
import { isAbstractSocketBound, isOpen, openPorts, portsInUse } from './ports';

const DNS_PORT = 53;
/** DNS, DHCP, time and multicast names, which most machines have open and no script sends to. */
const SYSTEM_UDP_PORTS = new Set([DNS_PORT, 68, 123, 323, 546, 5353, 5355]);
const MOST_ADDRESSES = 10_000;

/** Accounts for every address that one run tried: the gateway took it, it is no service, or the run is hindered. */
export class NetworkWatch implements Watcher {
  readonly traffic = new Traffic();
  /** A server of the command's own may have left ports in use. */
  hasUsedOwnPorts = false;
  private readonly latest = new Map<string, Attempt>();
  /** Attempts that would have reached something on the real machine. */
  private readonly outward = new Map<string, Attempt>();
  private readonly arrived = new Set<string>();
  private readonly down = new Map<string, Endpoint>();
  /** Ports of this machine that nobody named, and where nothing really listens. */
  private readonly closed = new Map<number, Endpoint>();
  private readonly lookedUp = new Set<string>();
  private readonly undeliveredBefore: Undelivered;
  private readonly startedAt = Date.now();
  private realPorts: TcpEndpoint[] | undefined;

  /** `onMissed` gets a service that the gateway could have stood in for. Nothing stands for a look-up of a name. */
  constructor(
    private readonly namespace: NetworkNamespace,
    private readonly named: NamedServices,
    private readonly isSuite: boolean,
    private readonly gateway: Gateway | undefined,
    private readonly onMissed: (service: Endpoint | undefined) => void,
  ) {
    this.undeliveredBefore = namespace.undelivered();
  }

  readonly latestAttempt = (key: string): Attempt | undefined => this.latest.get(key);
  readonly onArrival = (key: string): void => void this.arrived.add(key);

  readonly onLookUp = (name: string, type: string): void => {
    if (type === 'A') this.lookedUp.add(name);
    else this.fault('needs-outside', `It looked up the ${type} record of ${name}, which the sandbox cannot answer.`);
  };

  readonly onAttempt = (attempt: Attempt): void => {
    const { to } = attempt;
    const key = keyOf(to);
    if (this.latest.size < MOST_ADDRESSES || this.latest.has(key)) this.latest.set(key, attempt);
    if (this.outward.has(key) || this.outward.size > MOST_ADDRESSES) return;
    if (!('socket' in to ? this.isRealSocket(to, attempt) : this.isOutward(to, attempt))) return;
    this.outward.set(key, attempt);
    if (this.isLookUp(to)) this.onMissed(undefined);
    else if (!attempt.isDatagram && !this.gateway?.takes(to)) this.onMissed(this.serviceAt(to));
  };

  /** Call it once, after the gateway has finished. */
  result(): { readonly requests: ServiceRequest[]; readonly secrets: string[]; readonly faults: SandboxFault[] } {
    const { traffic } = this;
    const missed = [...this.outward].flatMap(([key, attempt]) => (this.arrived.has(key) ? [] : attempt));
    for (const attempt of missed) this.addMissed(attempt);
    if (missed.length === 0) this.addUndelivered();
    for (const service of this.down.values())
      this.fault('service', `${spell(service)} could not be reached: nothing listens there.`, spell(service));
    const tried = new Set(
      [...this.outward.values()].map(({ to }) => this.serviceAt(to)).map((each) => 'host' in each && each.host),
    );
    for (const name of [...this.lookedUp].filter((each) => !tried.has(each))) {
      if (namesHost(this.named, name))
        this.fault('sandbox', `It only looked up ${name}, and the sandbox made its address up.`);
      else traffic.add({ service: name, summary: LOOK_UP, effect: 'reads' });
    }
    return { requests: traffic.requests(), secrets: [...traffic.secrets], faults: traffic.faults() };
  }

  /** The connection would really have failed too. But we did not see what it would send once that service is up. */
  addClosedPorts(): void {
    if (this.closed.size === 0 || this.namespace.undelivered().refused === this.undeliveredBefore.refused) return;
    const served = portsInUse(this.namespace.folder);
    for (const [port, service] of this.closed)
      if (!served.has(port))
        this.fault(
          'needs-outside',
          `It tried to connect to ${spell(service)}, where nothing listens, so what it would send there is not known.`,
          spell(service),
        );
  }

  addClosedSockets(): void {
    for (const [key, { to, error }] of this.latest)
      if ('socket' in to && !this.outward.has(key) && (error === 'ENOENT' || error === 'ECONNREFUSED'))
        this.down.set(key, to);
  }

  private isRealSocket(to: { readonly socket: string }, { error }: Attempt): boolean {
    if (!error) this.down.delete(to.socket);
    else if (to.socket.startsWith('@')) {
      if (isAbstractSocketBound(to.socket))
        this.fault(
          'needs-outside',
          `It tried to connect to the abstract socket ${to.socket}, which the sandbox cannot reach.`,
        );
    } else if (this.existsOutside(to.socket)) return true;
    else if (permissionFor({ ...this.named, network: false }, to) !== 'none') this.down.set(to.socket, to);
    return false;
  }

  /** Tests write straight to their checkout, so a socket that they wait for may be there before we hear of the attempt. */
  private existsOutside(socket: string): boolean {
    const found = statIfPresent(socket);
    return found?.isSocket() === true && !(this.isSuite && found.mtimeMs > this.startedAt);
  }

  private isOutward(to: TcpEndpoint, { error, isDatagram }: Attempt): boolean {
    const { gateway } = this;
    if (to.port === 0) return false;
    if (this.isLookUp(to) || !isLoopback(to.host) || gateway?.isMadeUp(to.host)) return true;
    if (isDatagram || to.port === DNS_PORT || gateway?.takes(to)) return false;
    this.hasUsedOwnPorts = true;
    const service = this.serviceAt(to);
    const isReal = isOpen((this.realPorts ??= openPorts('tcp')), to);
    // `--network` does not promise that every port which a test tries is open.
    const named = this.isSuite ? { ...this.named, network: false } : this.named;
    if (!isReal && permissionFor(named, service) === 'none') {
      if (error) this.closed.set(to.port, service);
      return false;
    }
    const key = spell(service);
    if (!error || isOpen(openPorts('tcp', this.namespace.folder), to)) this.down.delete(key);
    else if (isReal) return true;
    // A client tries both versions of IP, and a server may listen on one.
    else if (!this.realPorts.some(({ port }) => port === to.port)) this.down.set(key, service);
    return false;
  }

  private isLookUp(to: Endpoint): boolean {
    return !this.gateway && 'port' in to && to.port === DNS_PORT;
  }

  private serviceAt(to: Endpoint): Endpoint {
    return 'host' in to && this.gateway ? this.gateway.serviceAt(to, this.named) : to;
  }

  private addMissed(attempt: Attempt): void {
    const { to, isDatagram, error } = attempt;
    const endpoint = this.serviceAt(to);
    const service = this.isLookUp(to) ? UNKNOWN_SERVICE : spell(endpoint);
    // A stream's `connect` that succeeds would have come to us.
    if (isDatagram || (!error && !this.isLookUp(to))) {
      this.fault('needs-outside', `It used UDP towards ${service}, which the sandbox does not pass on.`);
    } else if (permissionFor(this.named, endpoint) !== 'none' && !this.isLookUp(to)) {
      const why = this.gateway?.whyNotListening(to) ?? `it was not expected there. Name it as ${service}`;
      this.fault('sandbox', `The sandbox did not let it reach ${service}, since ${why}.`);
    } else {
      const protocol = otherProtocol('port' in to ? to.port : undefined);
      const summary = protocol ? connectionSummary(protocol) : CONNECTION;
      this.traffic.add({
        service,
        summary,
        effect: protocol ? 'unknown' : 'reads',
        ...programOf(attempt),
      });
    }
  }

  /** Strace does not see where a datagram went. One to a closed port of this machine would be lost there too. */
  private addUndelivered(): void {
    const [now, before] = [this.namespace.undelivered(), this.undeliveredBefore];
    const hadNoRoute = now.noRoute > before.noRoute;
    if (!hadNoRoute && now.noPort === before.noPort) return;
    // It may have been a look-up.
    if (!this.gateway) this.onMissed(undefined);
    const real = openPorts('udp').filter(({ port }) => !this.gateway || !SYSTEM_UDP_PORTS.has(port));
    if (!hadNoRoute && real.length === 0 && this.gateway) return;
    const known = [...this.latest.values()].find(({ to }) => 'port' in to && isOpen(real, to));
    this.fault(
      'needs-outside',
      `It sent a datagram to ${known ? spell(known.to) : UNKNOWN_SERVICE}, which the sandbox blocked.`,
    );
  }

  private fault(kind: SandboxFault['kind'], detail: string, closedService?: string): void {
    this.traffic.addFault(detail, { code: 'ESERVICE', kind, detail, closedService });
  }
}
