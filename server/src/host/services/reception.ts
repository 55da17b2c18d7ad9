import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { permissionFor, postGlobs, type NamedServices, type Permission } from '../../engine/services/access';
import { spell, type Endpoint } from '../../engine/services/names';
import type { ConnectionLog, Traffic } from '../../engine/services/traffic';
import type { OnHeld } from '../sandbox/runner';
import { programOf, type Attempt } from './attempts';
import { isRefusal, openProxy, openSocket, proxyCredentials, proxyIn, tunnel, whyFailed } from './dial';
import { dialling, type Link, type Target } from './link';
import { Protocols } from './protocols';
import type { TlsMirror } from './tls';

export interface RunSetting {
  readonly named: NamedServices;
  /** The command's own, with the user's proxy variables. */
  readonly env: NodeJS.ProcessEnv;
  readonly onHeld: OnHeld | undefined;
  readonly mirror: () => Promise<TlsMirror>;
}

/** A connection that one of our listeners took. */
export interface Arrival {
  readonly endpoint: Endpoint;
  readonly address: string | undefined;
  /** The command's call that made it, as far as strace has told by now. */
  readonly attempt: () => Attempt | undefined;
}

/** Once the command has ended, this long is left for what it sent last. */
const LAST_WORDS_MS = 3000;

/** Strace shows the first 400 bytes of a call. */
const TELLING_BYTES = 300;

/** Takes the connections of one run, and keeps the record of them. */
export class Reception {
  private readonly protocols: Protocols;
  private readonly sockets = new Set<Socket>();
  private readonly serving = new Set<Promise<void>>();
  private isClosed = false;

  constructor(
    private readonly traffic: Traffic,
    private readonly setting: RunSetting,
  ) {
    this.protocols = new Protocols(setting.mirror);
  }

  accept(client: Socket, arrival: Arrival): void {
    const own: Socket[] = [];
    const link = this.linkFor(client, arrival, (socket) => {
      own.push(socket);
      this.sockets.add(socket.on('error', () => undefined).once('close', () => this.sockets.delete(socket)));
      if (this.isClosed) socket.destroy();
      return socket;
    });
    link.own(client).setNoDelay().allowHalfOpen = true;
    const served = this.protocols
      .serve(client, link)
      .catch((error: unknown) => link.log.failed(`could not be served: ${whyFailed(error)}`))
      .finally(() => {
        // What is written already still goes out.
        for (const socket of own) socket.destroySoon();
        this.serving.delete(served);
      });
    this.serving.add(served);
  }

  /** Waits for what is under way. Nothing is recorded after that. */
  async finish(): Promise<void> {
    const giveUp = new AbortController();
    await Promise.race([Promise.all(this.serving), sleep(LAST_WORDS_MS, undefined, giveUp).catch(() => undefined)]);
    giveUp.abort();
    this.close();
  }

  close(): void {
    this.isClosed = true;
    for (const socket of this.sockets) socket.destroy();
  }

  private linkFor(client: Socket, { endpoint, address, attempt }: Arrival, own: Link['own']): Link {
    const { named, env } = this.setting;
    const { remotePort } = client;
    let maker: Attempt | undefined;
    // By its first bytes, strace has reported the call.
    const makerOf = (): Attempt | undefined => (maker ??= attempt());
    const targetOf = (service: Endpoint, permission = permissionFor(named, service)): Target => ({
      endpoint: service,
      permission,
      postGlobs: postGlobs(named, service),
      log: this.logFor(spell(service), permission, makerOf, remotePort),
    });
    const target = targetOf(endpoint);
    const proxyFor: Link['proxyFor'] = (scheme) => proxyIn(env, scheme, endpoint);
    const behind = (service: Endpoint): Target => {
      const inner = targetOf(service);
      if (target.permission !== 'none') return inner;
      // Nothing goes to a proxy that was not named either.
      const { log } = targetOf(service, 'none');
      target.log.blocked({ summary: `CONNECT ${spell(service)}` }, 'reads');
      return { ...inner, permission: 'none', log };
    };
    const open: Link['dial'] = async (way) => {
      const proxy = way && proxyFor(way === 'plain' ? 'http' : 'https');
      try {
        if (target.permission === 'none' || this.isClosed) throw new Error('it was not named');
        target.log.failed('did not take the connection in time', 'connection');
        const direct = address && 'port' in endpoint ? { host: address, port: endpoint.port } : endpoint;
        let socket = await (proxy ? openProxy(proxy, own) : openSocket(direct, own));
        if (proxy && way === 'tunnel' && 'host' in endpoint)
          socket = await tunnel(socket, endpoint, proxyCredentials(proxy));
        target.log.recovered('connection');
        return socket;
      } catch (error) {
        if (!proxy && isRefusal(error)) target.log.refused();
        else
          target.log.failed(
            `could not be reached${proxy ? ' through your proxy' : ''}: ${whyFailed(error)}`,
            'connection',
          );
        throw error;
      }
    };
    return dialling({ ...target, address, proxyFor, behind, own, dial: open }, open);
  }

  private logFor(
    service: string,
    permission: Permission,
    maker: () => Attempt | undefined,
    port: number | undefined,
  ): ConnectionLog {
    const { traffic, setting } = this;
    const fault = (kind: 'service' | 'sandbox', detail: string, key: string, closedService?: string): void => {
      if (!this.isClosed) traffic.addFault(`${service} ${key}`, { code: 'ESERVICE', kind, detail, closedService });
    };
    return {
      sent: () => {
        maker();
        traffic.countSent(service, permission === 'connect' ? 'connections' : 'reads');
      },
      held: async (request, sent) => {
        const write = traffic.add({ service, ...request, effect: 'changes', ...programOf(maker()) });
        await setting.onHeld?.(
          { service, summary: request.summary },
          { port, process: maker()?.processId, bytes: sent.toString('latin1', 0, TELLING_BYTES) },
        );
        return write;
      },
      blocked: (request, effect) => void traffic.add({ service, ...request, effect, ...programOf(maker()) }),
      failed: (what, key = what) => fault('service', `${service} ${what}.`, key),
      refused: () => fault('service', `${service} could not be reached: nothing listens there.`, 'connection', service),
      differed: (detail, key = detail) => fault('sandbox', detail, key),
      recovered: (key) => traffic.removeFault(`${service} ${key}`),
      secret: (value) => traffic.addSecret(value),
    };
  }
}
