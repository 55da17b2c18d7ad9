import { endianness } from 'node:os';
import { isLoopback, type TcpEndpoint } from '../../engine/services/names';
import { kernelText } from '../sandbox/machine';

const OPEN_STATE = { tcp: '0A', udp: '07' } as const;

/** Where something listens. `folder` is `/proc/PID/net` of a process in that network. */
export function listeningPorts(protocol: 'tcp' | 'udp', folder = '/proc/self/net'): TcpEndpoint[] {
  const table = kernelText(`${folder}/${protocol}`) + kernelText(`${folder}/${protocol}6`);
  const rows = table.matchAll(new RegExp(`: ([\\dA-F]+):([\\dA-F]{4}) 0+:0000 ${OPEN_STATE[protocol]} `, 'g'));
  return [...rows].map(([, address = '', port = '']) => ({ host: addressIn(address), port: parseInt(port, 16) }));
}

/** Those on loopback or on every address. */
export function openPorts(protocol: 'tcp' | 'udp', folder?: string): TcpEndpoint[] {
  return listeningPorts(protocol, folder).filter(({ host }) => isLoopback(host));
}

/** `name` starts with `@`, which the kernel also prints for each zero byte in it. */
export function isAbstractSocketBound(name: string): boolean {
  return kernelText('/proc/self/net/unix').includes(` ${name.replaceAll('\0', '@')}\n`);
}

/** Whether a connection to this address would reach one of them. One on `::` mostly takes IPv4 too. */
export function isOpen(ports: readonly TcpEndpoint[], { host, port }: TcpEndpoint): boolean {
  const reaching = host.includes(':') ? [host, '::'] : [host, '0.0.0.0', '::'];
  return ports.some((open) => open.port === port && reaching.includes(open.host));
}

/** Also those of connections that have just ended, which show that a server was there. */
export function portsInUse(folder: string): Set<number> {
  const table = kernelText(`${folder}/tcp`) + kernelText(`${folder}/tcp6`);
  return new Set([...table.matchAll(/[\dA-F]{8}:([\dA-F]{4}) /g)].map(([, port = '']) => parseInt(port, 16)));
}

function addressIn(hex: string): string {
  const bytes = Buffer.from(hex, 'hex');
  const text = (endianness() === 'LE' ? bytes.swap32() : bytes).toString('hex');
  if (/^(?:0{20}ffff)?.{8}$/.test(text)) return [...bytes.subarray(-4)].join('.');
  return /^0{31}[01]$/.test(text) ? `::${text.endsWith('1') ? 1 : ''}` : text;
}
