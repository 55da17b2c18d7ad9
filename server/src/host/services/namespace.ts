import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { findProgram } from '../process/programs';

/** Counts of packets with no route, of datagrams that nobody took, and of connections that were refused. */
export interface Undelivered {
  readonly noRoute: number;
  readonly noPort: number;
  readonly refused: number;
}

/** The network of one running sandbox. It has no way out. */
export class NetworkNamespace {
  /** Where the kernel describes it, while the sandbox lives. */
  readonly folder: string;
  private readonly descriptors: number[];

  /** `member` is a process in it. `owner` is one in the user namespace that may manage it, unless we may ourselves. */
  constructor(
    private readonly member: string,
    private readonly owner: string | undefined,
  ) {
    this.folder = `/proc/${member}/net`;
    // The open files outlive the process.
    const files = [`${this.folder}/snmp`, ...[`${this.folder}/snmp6`].filter(existsSync)];
    this.descriptors = files.map((file) => openSync(file, 'r'));
  }

  /** The start of a command that runs in this network, and otherwise on the real machine. */
  entering(): string[] {
    const user = this.owner === undefined ? [] : [`--user=/proc/${this.owner}/ns/user`, '--preserve-credentials'];
    return [findProgram('nsenter', '/') ?? '/usr/bin/nsenter', `--net=/proc/${this.member}/ns/net`, ...user];
  }

  /** The kernel counts them, however they were sent. */
  undelivered(): Undelivered {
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
      noRoute: inTable('Ip', 'OutNoRoutes') + inList('Ip6OutNoRoutes'),
      refused: inTable('Tcp', 'AttemptFails'),
      noPort: inTable('Udp', 'NoPorts') + inList('Udp6NoPorts'),
    };
  }

  close(): void {
    for (const descriptor of this.descriptors.splice(0)) closeSync(descriptor);
  }
}
