import type { SandboxFault } from '../../../engine/run/effects';
import { statIfPresent } from '../../files/paths';
import { destinationOf } from '../../services/attempts';
import { isAbstractSocketBound, listeningPorts } from '../../services/ports';
import { kernelText } from '../machine';
import type { CallReader } from '../strace';
import { SUSPECTED, type Comparison } from './question';

/** Every query of a database client is one, so they are traced only in a closer look. */
export const SENDING_CALLS = ['sendto', 'sendmsg'];
const SYSTEM_V_TABLES: Readonly<Record<string, string>> = { shmget: 'shm', msgget: 'msg', semget: 'sem' };
export const CHANNEL_CALLS = ['socket', 'connect', 'bind', ...Object.keys(SYSTEM_V_TABLES)];

/** Ways to other programs that are no connections: datagrams, named pipes, System V objects and ports in use. */
export function watchChannels(reader: CallReader): Comparison {
  const [sentTo, bound, keys] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const ports = new Set<number>();
  // A socket that is connected first shows its address then.
  const unconnected = new Set<string>();
  reader.on(['socket'], ({ args, result }) => args.startsWith('AF_UNIX, SOCK_DGRAM') && unconnected.add(result));
  reader.on(['connect'], ({ args }) => unconnected.delete(args.slice(0, args.indexOf(', {'))));
  reader.on(SENDING_CALLS, (call) => {
    const to = call.error && destinationOf(call);
    if (to && 'socket' in to) sentTo.add(to.socket);
  });
  reader.on(['bind'], (call) => {
    const at = call.error ? undefined : destinationOf(call);
    if (at && 'port' in at) ports.add(at.port);
    else if (at?.socket.startsWith('@')) bound.add(at.socket);
  });
  reader.on(Object.keys(SYSTEM_V_TABLES), ({ name, args }) => {
    const key = /^0x[\da-f]+/.exec(args)?.[0];
    if (key) keys.add(`${SYSTEM_V_TABLES[name]} ${Number(key) | 0}`);
  });

  return ({ opened, lookedClosely }) => {
    const pipes = [...opened.data()].filter(([, stats]) => stats.isFIFO()).map(([file]) => file);
    // Port 0 asks for any free one, and the machine's table takes some milliseconds to read.
    ports.delete(0);
    const taken = new Set(ports.size > 0 ? listeningPorts('tcp').map(({ port }) => port) : []);
    const detail = 'It made a datagram socket, and the sandbox passes no message on to the machine.';
    return [
      ...(unconnected.size > 0 && !lookedClosely ? [{ code: SUSPECTED, detail }] : []),
      ...[...sentTo].filter(isBoundOutside).map((socket) => cutOff(`It sent a message to the socket ${socket}`)),
      ...pipes.map((pipe) => cutOff(`It opened the named pipe ${pipe}`)),
      ...[...keys].filter(hasKeyOutside).map((key) => cutOff(`It asked for the System V object \`${key}\``)),
      ...[...bound].filter(isBoundOutside).map((socket) => inUse(`the socket ${socket}`)),
      ...[...ports].filter((port) => taken.has(port)).map((port) => inUse(`port ${port}`)),
    ];
  };
}

function isBoundOutside(socket: string): boolean {
  return socket.startsWith('@') ? isAbstractSocketBound(socket) : statIfPresent(socket)?.isSocket() === true;
}

function hasKeyOutside(object: string): boolean {
  const [table, key] = object.split(' ');
  return new RegExp(`^ *${key} `, 'm').test(kernelText(`/proc/sysvipc/${table}`));
}

function cutOff(action: string): SandboxFault {
  return { code: 'EPIPE', detail: `${action}, and the sandbox cuts it off from the program behind that.` };
}

function inUse(address: string): SandboxFault {
  return { code: 'EADDRINUSE', detail: `It took ${address}, which is free in the sandbox and in use outside.` };
}
