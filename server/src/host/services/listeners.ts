import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { Socket as UdpSocket } from 'node:dgram';
import { isIPv6, Server, type Socket } from 'node:net';
import { assetPath } from '../files/assets';
import { findProgram } from '../process/programs';
import type { Wanted } from './listener-main';

export interface Handlers {
  readonly onConnection: (client: Socket) => void;
  readonly onUdp: (socket: UdpSocket) => void;
}

/** Our sockets in the network of one sandbox. We accept in there, and connect out here. */
export class Listeners {
  private readonly helper: ChildProcess;
  private readonly open: (Server | UdpSocket)[] = [];
  private readonly asked = new Set<string>();
  private readonly listening = new Set<string>();
  private turn = Promise.resolve();
  private onDone: (() => void) | undefined;
  private hasEnded = false;
  /** Why no socket can be opened. */
  failure: string | undefined;

  /** `entering` starts a command that runs in that network, with the right to manage it. */
  constructor(
    private readonly entering: readonly string[],
    { onConnection, onUdp }: Handlers,
  ) {
    const [program = '', ...args] = entering;
    // In VS Code, our own program is Electron.
    const env = { ELECTRON_RUN_AS_NODE: '1', LD_LIBRARY_PATH: process.env['LD_LIBRARY_PATH'] };
    const stdio = ['ignore', 'ignore', 'pipe', 'ipc'] as const;
    this.helper = spawn(program, [...args, process.execPath, assetPath('listener.js')], {
      cwd: '/',
      env,
      detached: true,
      stdio: [...stdio],
    });
    let said = '';
    const end = (why: string): void => {
      this.failure ??= why;
      this.onDone?.();
    };
    this.helper.stderr?.on('data', (chunk: Buffer) => (said += chunk.toString()));
    this.helper.on(
      'error',
      (error) => error.message.includes('ENOENT') && end(`${program} is missing. It comes with util-linux`),
    );
    this.helper.on('close', (code) => end(said.trim().split('\n')[0] || `its helper exited with ${code}`));
    this.helper.on('message', (wanted: Wanted | 'done', handle) => {
      if (wanted === 'done') return this.onDone?.();
      if (!(handle instanceof Server || handle instanceof UdpSocket)) return;
      if (this.hasEnded) return void handle.close();
      this.open.push(handle.on('error', () => undefined));
      if (handle instanceof UdpSocket) return onUdp(handle);
      this.listening.add(keyOf(wanted));
      handle.on('connection', onConnection);
    });
  }

  isListening(address: string, port: number): boolean {
    return [address, isIPv6(address) ? '::' : '0.0.0.0'].some((each) =>
      this.listening.has(keyOf({ address: each, port })),
    );
  }

  /** What cannot be opened is passed over. A connection to it then fails, which strace reports. */
  listen(all: readonly Wanted[]): Promise<void> {
    const fresh = all.filter((wanted) => !this.asked.has(keyOf(wanted)) && this.asked.add(keyOf(wanted)));
    const ask = (): Promise<void> =>
      new Promise((resolve) => {
        this.onDone = resolve;
        if (this.failure === undefined) this.helper.send(fresh, () => undefined);
        else resolve();
      });
    if (fresh.length > 0) this.turn = this.turn.then(ask);
    return this.turn;
  }

  /** Makes an address of another machine one of the sandbox's own. Node cannot, so this takes `ip`. */
  async addAddress(address: string): Promise<void> {
    const [program = '', ...args] = this.entering;
    const ip = findIp();
    if (!ip || this.asked.has(address)) return;
    this.asked.add(address);
    await new Promise((resolve) =>
      execFile(
        program,
        [...args, ip, 'address', 'add', address, 'dev', 'lo', ...(isIPv6(address) ? ['nodad'] : [])],
        resolve,
      ),
    );
  }

  close(): void {
    this.hasEnded = true;
    for (const socket of this.open.splice(0)) socket.close();
    this.helper.kill('SIGKILL');
  }
}

export function findIp(): string | undefined {
  return ['ip', '/usr/sbin/ip', '/usr/bin/ip', '/sbin/ip'].map((name) => findProgram(name, '/')).find(Boolean);
}

function keyOf({ address, port, isUdp }: Wanted): string {
  return `${address} ${port} ${isUdp ?? false}`;
}
