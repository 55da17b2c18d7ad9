import path from 'node:path';
import type { SandboxFault } from '../../../engine/run/effects';
import { statIfPresent } from '../../files/paths';
import { kernelText } from '../machine';
import { stringsIn, type CallReader } from '../strace';
import { SUSPECTED, type Comparison } from './question';

/** Every query of a database client is one, so they are traced only in a closer look. */
export const SENDING_CALLS = ['sendto', 'sendmsg'];
const SYSTEM_V_TABLES: Readonly<Record<string, string>> = { shmget: 'shm', msgget: 'msg', semget: 'sem' };
export const CHANNEL_CALLS = ['socket', 'connect', 'bind', ...Object.keys(SYSTEM_V_TABLES)];

/** The C library logs to these, and a service tells systemd how it is. Both do as well without. */
const LOG_SOCKET = /^\/dev\/log$|\/systemd\/(?:journal\/|notify)/;

/** Ways to other programs that are no connections: datagrams, named pipes, System V objects and ports in use. */
export function watchChannels(reader: CallReader): Comparison {
  const [sentTo, bound, keys] = [new Set<string>(), new Set<string>(), new Set<string>()];
  // A socket that is connected first shows its address then.
  const unconnected = new Set<string>();
  reader.on(['socket'], ({ args, result }) => args.startsWith('AF_UNIX, SOCK_DGRAM') && unconnected.add(result));
  reader.on(['connect'], ({ args }) => unconnected.delete(args.slice(0, args.indexOf(', {'))));
  reader.on(SENDING_CALLS, ({ args, error, cwd }) => {
    const socket = error && socketIn(args, cwd);
    if (socket && !LOG_SOCKET.test(socket)) sentTo.add(socket);
  });
  reader.on(['bind'], ({ args, error, cwd }) => {
    const address = /_port=htons\(([1-9]\d*)\)/.exec(args)?.[1] ?? socketIn(args, cwd);
    if (!error && address && !address.startsWith('/')) bound.add(address);
  });
  reader.on(Object.keys(SYSTEM_V_TABLES), ({ name, args }) => {
    const key = /^0x[\da-f]+/.exec(args)?.[0];
    if (key) keys.add(`${SYSTEM_V_TABLES[name]} ${Number(key) | 0}`);
  });

  return ({ opened, lookedClosely }) => {
    const pipes = [...opened.data()].filter(([, stats]) => stats.isFIFO()).map(([file]) => file);
    const detail = 'It made a datagram socket, and the sandbox passes no message on to the machine.';
    return [
      ...(unconnected.size > 0 && !lookedClosely ? [{ code: SUSPECTED, detail }] : []),
      ...[...sentTo].filter(isBoundOutside).map((socket) => cutOff(`It sent a message to the socket ${socket}`)),
      ...pipes.map((pipe) => cutOff(`It opened the named pipe ${pipe}`)),
      ...[...keys].filter(hasKeyOutside).map((key) => cutOff(`It asked for the System V object \`${key}\``)),
      ...[...bound].filter(isBoundOutside).map((address) => ({
        code: 'EADDRINUSE',
        detail: `It took ${address.startsWith('@') ? 'the socket' : 'port'} ${address}, which is free in the sandbox and in use outside.`,
      })),
    ];
  };
}

/** A path, or an abstract name with `@` before it. */
function socketIn(args: string, cwd: string): string | undefined {
  const [, abstract, quoted = ''] = /sa_family=AF_UNIX, sun_path=(@?)("(?:[^"\\]|\\.)*")/.exec(args) ?? [];
  const [name] = stringsIn(quoted);
  return name && (abstract ? `@${name.replaceAll('\0', '@')}` : path.resolve(cwd, name));
}

function isBoundOutside(address: string): boolean {
  if (address.startsWith('/')) return statIfPresent(address)?.isSocket() === true;
  if (address.startsWith('@')) return kernelText('/proc/net/unix').includes(` ${address}\n`);
  const port = Number(address).toString(16).toUpperCase().padStart(4, '0');
  return new RegExp(`: \\w+:${port} \\w+:0000 0A `).test(kernelText('/proc/net/tcp') + kernelText('/proc/net/tcp6'));
}

function hasKeyOutside(object: string): boolean {
  const [table, key] = object.split(' ');
  return new RegExp(`^ *${key} `, 'm').test(kernelText(`/proc/sysvipc/${table}`));
}

function cutOff(action: string): SandboxFault {
  return { code: 'EPIPE', detail: `${action}, and the sandbox cuts it off from the program behind that.` };
}
