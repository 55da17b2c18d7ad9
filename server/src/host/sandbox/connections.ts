import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import { statIfPresent } from '../files/paths';
import { kernelText } from './machine';
import { stringsIn, type CallReader } from './strace';

/** The C library asks these for names and logs to them, and does as well without. */
export const OPTIONAL_SOCKET = /^\/dev\/log$|\/(?:nscd|sss|systemd\/(?:journal|userdb|resolve))\//;

export interface FailedConnections {
  readonly ports: Set<number>;
  /** Attempts to reach a Unix socket of the real machine. */
  sockets: number;
}

export function watchConnections(reader: CallReader): FailedConnections {
  const failed = { ports: new Set<number>(), sockets: 0 };
  reader.on(['connect'], ({ args, error, cwd }) => {
    if (!error) return;
    const port = /_port=htons\((\d+)\)/.exec(args)?.[1];
    if (port) failed.ports.add(Number(port));
    const socket = args.includes('sun_path="') && path.resolve(cwd, stringsIn(args)[0] ?? '');
    if (socket && !OPTIONAL_SOCKET.test(socket) && statIfPresent(socket)?.isSocket()) failed.sockets++;
  });
  return failed;
}

interface Counts {
  /** No route, or a datagram that nobody took, as when a name is looked up at 127.0.0.53. */
  readonly unreachable: number;
  readonly refused: number;
  readonly opened: number;
}

/** The kernel counts failed connections for the sandbox's own network, however quiet the command keeps about them. */
export class ConnectionCounter {
  private readonly descriptors: number[];
  private readonly atStart: Counts;

  /** `folder` is `/proc/PID/net` of a process in there. The open files outlive it. */
  constructor(private readonly folder: string) {
    const files = [`${folder}/snmp`, ...[`${folder}/snmp6`].filter(existsSync)];
    this.descriptors = files.map((file) => openSync(file, 'r'));
    this.atStart = this.read();
  }

  isUnused(): boolean {
    return JSON.stringify(this.read()) === JSON.stringify(this.atStart);
  }

  /**
   * `triedPorts` are those of all connections, where they are known. Knocking at the command's own server before it
   * is up, or on the other IP version, is no attempt to get out: that port shows a connection afterwards.
   */
  blocked(triedPorts: ReadonlySet<number>): number {
    const now = this.read();
    const refused = now.refused - this.atStart.refused;
    const isOwnServer = refused > 0 && triedPorts.size > 0 && this.wereServed(triedPorts);
    return now.unreachable - this.atStart.unreachable + (isOwnServer ? 0 : refused);
  }

  close(): void {
    for (const descriptor of this.descriptors.splice(0)) closeSync(descriptor);
  }

  private wereServed(ports: ReadonlySet<number>): boolean {
    const table = kernelText(`${this.folder}/tcp`) + kernelText(`${this.folder}/tcp6`);
    const served = [...table.matchAll(/[\dA-F]{8}:([\dA-F]{4}) /g)].map(([, port = '']) => parseInt(port, 16));
    return [...ports].every((port) => served.includes(port));
  }

  private read(): Counts {
    const buffer = Buffer.allocUnsafe(16 * 1024);
    const [four = '', six = ''] = this.descriptors.map((descriptor) =>
      buffer.toString('latin1', 0, readSync(descriptor, buffer, 0, buffer.length, 0)),
    );
    const inTable = (table: string, name: string): number => {
      const rows = four.split('\n').filter((line) => line.startsWith(`${table}:`));
      const [names = [], values = []] = rows.map((row) => row.split(' '));
      return Number(values[names.indexOf(name)] ?? 0);
    };
    const inList = (name: string): number => Number(new RegExp(`^${name}\\s+(\\d+)`, 'm').exec(six)?.[1] ?? 0);
    return {
      unreachable:
        inTable('Ip', 'OutNoRoutes') + inTable('Udp', 'NoPorts') + inList('Ip6OutNoRoutes') + inList('Udp6NoPorts'),
      refused: inTable('Tcp', 'AttemptFails'),
      opened: inTable('Tcp', 'ActiveOpens'),
    };
  }
}
