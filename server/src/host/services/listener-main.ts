// Runs in a sandbox's network namespace, and nowhere else of it. It opens sockets there and hands them to its parent.
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';

export interface Wanted {
  readonly address: string;
  readonly port: number;
  readonly isUdp?: boolean;
}

async function open({ address, port, isUdp }: Wanted): Promise<Server | Socket> {
  const socket = isUdp
    ? createSocket('udp4').bind(port, address)
    : createServer().listen({ port, host: address, ipv6Only: true });
  await once(socket, 'listening');
  return socket;
}

async function handOver(all: readonly Wanted[]): Promise<void> {
  for (const wanted of all) {
    // A port that is taken is the command's own, or ours already.
    const socket = await open(wanted).catch(() => undefined);
    if (!socket) continue;
    await new Promise((resolve) => process.send?.(wanted, socket, resolve));
    socket.close();
  }
  process.send?.('done');
}

process.on('message', (all: Wanted[]) => void handOver(all));
