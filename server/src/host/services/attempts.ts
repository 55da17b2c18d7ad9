import path from 'node:path';
import type { Endpoint } from '../../engine/services/names';
import { resolveLinks } from '../files/paths';
import { stringsIn, type CallReader, type SystemCall } from '../sandbox/strace';

/** The C library asks these for names and logs to them, and does as well without. */
export const OPTIONAL_SOCKET = /^\/dev\/log$|\/(?:nscd|sss|avahi-daemon|systemd\/(?:journal|userdb|resolve))\//;

/** A call that named an address. The path of an abstract socket starts with `@`. */
export interface Attempt {
  readonly to: Endpoint;
  /** `EINPROGRESS` does not tell how it ended. */
  readonly error: string | undefined;
  readonly isDatagram: boolean;
  readonly command: readonly string[];
  readonly processId: number;
}

export function watchAttempts(reader: CallReader, listener: (attempt: Attempt) => void): void {
  reader.on(['connect', 'sendto', 'sendmsg'], (call) => {
    const isDatagram = call.name !== 'connect';
    const to = destinationOf(call);
    if (to && !(isDatagram && 'socket' in to))
      listener({ to, isDatagram, error: call.error, command: call.command, processId: call.process.id });
  });
}

/** Its arguments may hold secrets that no mask knows. */
export function programOf(attempt: Attempt | undefined): { readonly program?: readonly string[] } {
  const [name] = attempt?.command ?? [];
  return name ? { program: [path.basename(name)] } : {};
}

export function keyOf(to: Endpoint): string {
  return 'socket' in to ? to.socket : `${to.host} ${to.port}`;
}

/** A connection to no address in particular goes to loopback. */
export function plainAddress(address: string): string {
  return address
    .replace(/^::ffff:(?=\d+\.)/, '')
    .replace(/^0\.0\.0\.0$/, '127.0.0.1')
    .replace(/^::$/, '::1');
}

export function destinationOf({ args, cwd }: SystemCall): Endpoint | undefined {
  // What was sent is quoted, so its own quotes are escaped.
  const inet = /\{sa_family=AF_INET6?, sin6?_port=htons\((\d+)\),[^"]*"([\da-f.:]+)"/.exec(args);
  if (inet) return { host: plainAddress(inet[2] ?? ''), port: Number(inet[1]) };
  const [, abstract, quoted] = /\{sa_family=AF_UNIX, sun_path=(@?)(".*)/.exec(args) ?? [];
  const [name] = quoted === undefined ? [] : stringsIn(quoted);
  if (!name || OPTIONAL_SOCKET.test(name)) return undefined;
  return { socket: abstract ? `@${name}` : resolveLinks(path.resolve(cwd, name)) };
}
