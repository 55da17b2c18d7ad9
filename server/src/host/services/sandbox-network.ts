import type { SandboxFault, ServiceRequest } from '../../engine/run/effects';
import { spell, type Endpoint } from '../../engine/services/names';
import type { SandboxCommand } from '../sandbox/runner';
import type { CallReader } from '../sandbox/strace';
import { watchAttempts } from './attempts';
import type { Gateway, Served } from './gateway';
import { namedServices } from './named';
import type { NetworkNamespace } from './namespace';
import { NetworkWatch } from './network-watch';

export interface NetworkResult {
  readonly requests: readonly ServiceRequest[];
  readonly secrets: readonly string[];
  readonly faults: readonly SandboxFault[];
  /** Whether another run would find the sandbox's network as this one did. */
  readonly isAsNew: boolean;
}

export interface NetworkRun {
  /** The command's variables. */
  readonly env: NodeJS.ProcessEnv | undefined;
  readonly finish: () => Promise<NetworkResult>;
}

export interface RunPlace {
  /** Absent for a set-up, which has the real network. */
  readonly namespace: NetworkNamespace | undefined;
  /** Where we reach the sandbox's own folder. */
  readonly own: string;
  readonly reader: CallReader;
  readonly stop: () => void;
}

export type ServiceUse = Pick<SandboxCommand, 'cwd' | 'env' | 'services' | 'network'>;

const NOTHING = { requests: [], secrets: [], faults: [], isAsNew: true };

/** The services of one sandbox. The gateway is loaded only once a service is named, or a run has tried to reach one. */
export class SandboxNetwork {
  /** The last run tried an address where we did not listen, and was ended for that. The next one will be served. */
  wantsRepeat = false;
  private gateway: Gateway | undefined;
  private isWanted = false;
  private readonly learned = new Map<string, Endpoint>();

  /** `folder` is a temporary one of ours. */
  constructor(private readonly folder: string) {}

  /** Bubblewrap's options for a sandbox in which this command is to run. */
  async mountsFor(command: ServiceUse): Promise<string[]> {
    const served = this.served(command);
    const { read, connect, network } = served.named;
    if (command.network || !(this.isWanted ||= network || read.length + connect.length > 0)) return [];
    this.gateway ??= new (await import('./gateway')).Gateway(this.folder);
    return this.gateway.mountsFor(served);
  }

  async begin(command: SandboxCommand, { namespace, own, reader, stop }: RunPlace): Promise<NetworkRun> {
    this.wantsRepeat = false;
    if (!namespace) return { env: command.env, finish: () => Promise.resolve(NOTHING) };
    const { gateway } = this;
    const served = this.served(command);
    // A test may try a closed port on purpose, and is judged by its own result.
    const isSuite = command.mergeStreams === true;
    const watch: NetworkWatch = new NetworkWatch(namespace, served.named, isSuite, gateway, (service) => {
      const isNew = !gateway || (service !== undefined && !this.learned.has(spell(service)));
      if (service) this.learned.set(spell(service), service);
      this.isWanted = true;
      // A client may go on retrying for minutes. What was really sent must not be sent again.
      if (!isNew || !command.onRepeat || watch.traffic.hasUnchecked) return;
      this.wantsRepeat = true;
      stop();
    });
    watchAttempts(reader, watch.onAttempt);
    const env = gateway ? await gateway.begin(served, watch, namespace, own) : command.env;
    const finish = async (): Promise<NetworkResult> => {
      await gateway?.finish();
      if (!isSuite) watch.addClosedPorts();
      if (command.needsItsSockets) watch.addClosedSockets();
      const result = watch.result();
      // A sandbox that was told to stop may not have ended yet.
      return { ...result, isAsNew: !watch.hasUsedOwnPorts && !this.wantsRepeat };
    };
    return { env, finish };
  }

  close(): void {
    this.gateway?.close();
    this.gateway = undefined;
  }

  private served(command: ServiceUse): Served {
    return { command, named: namedServices(command.services ?? {}, command.cwd), learned: [...this.learned.values()] };
  }
}
