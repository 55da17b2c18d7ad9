import { createServer } from 'node:net';
import { Traffic } from '../../../server/src/engine/services/traffic';
import { Reception } from '../../../server/src/host/services/reception';
import { listen } from '../../support/services';

/** The gateway without a sandbox round its client: a port of its own that stands for a server on loopback. */
export async function gatewayTo(port: number, isNamed = true) {
  const [traffic, endpoint] = [new Traffic(), { host: '127.0.0.1', port }];
  const named = { read: isNamed ? [endpoint] : [], connect: [], network: false };
  const reception = new Reception(traffic, {
    named,
    env: {},
    onHeld: undefined,
    mirror: () => Promise.reject(new Error('no TLS')),
  });
  const server = createServer((client) =>
    reception.accept(client, { endpoint, address: undefined, attempt: () => undefined }),
  );
  const finish = async () => {
    server.close();
    await reception.finish();
    return {
      listed: traffic.requests().flatMap(({ outcome, summary }) => (outcome === 'sent' ? [] : `${outcome} ${summary}`)),
      inDoubt: traffic.requests().some(({ inDoubt }) => inDoubt),
      faults: traffic.faults().map(({ detail }) => detail),
      secrets: [...traffic.secrets],
    };
  };
  return { port: await listen(server), finish };
}
