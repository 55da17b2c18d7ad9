import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createSecureServer } from 'node:http2';
import type { AddressInfo, Server } from 'node:net';
import { onTestFinished } from 'vitest';
import { startGateproof } from './cli';
import { certificate } from './databases';
import { scratch } from './folders';

export { certificate, freePort, startPostgres, startRedis } from './databases';

/** No client may take a proxy from this machine, or ask a cloud for credentials. */
export const OFFLINE = {
  ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (/_proxy$/i.test(name) ? [[name, undefined]] : []))),
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ACCESS_KEY_ID: 'dummy-key-id',
  AWS_SECRET_ACCESS_KEY: 'dummy-secret-key',
  AWS_DEFAULT_REGION: 'us-east-1',
  PYTHONDONTWRITEBYTECODE: '1',
};

/** Rehearses without blocking, since the servers live in this process. `listed` has each request but the reads. */
export async function rehearse(args: string[], { files = {}, env = {}, cwd = scratch(files) }: any = {}) {
  const run = await startGateproof(['rehearse', '--format', 'json', '--no-record', ...args], {
    cwd,
    env: { ...OFFLINE, ...env },
  }).done;
  const [rehearsal] = run.json.rehearsals;
  const listed = rehearsal.requests.flatMap((each) =>
    each.outcome === 'sent' ? [] : `${each.outcome} ${each.summary}`,
  );
  return { ...rehearsal, status: run.status, listed, text: run.stdout };
}

/** Listens on loopback, or at a socket's path, until the running test ends. */
export async function listen(server: Server, socket?: string) {
  const clients = new Set<{ destroy(): void }>();
  server.on('connection', (client) => clients.add(client.on('error', () => undefined)));
  await once(socket ? server.listen(socket) : server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const client of clients) client.destroy();
  });
  return (server.address() as AddressInfo).port;
}

type Answer = (request: IncomingMessage, response: ServerResponse) => unknown;

const ITEMS: Answer = (_, response) => response.end('[{"id": 1, "old": true}, {"id": 2, "old": false}]');

/** A web service that logs all that reaches it. With `tlsName`, it speaks HTTP/2 and 1.1 over TLS. */
export async function startApi({
  answer = ITEMS,
  tlsName,
  socket,
}: { answer?: Answer; tlsName?: string; socket?: string } = {}) {
  const log: string[] = [];
  const seen: IncomingMessage[] = [];
  const handle = (request, response) => {
    let body = '';
    request.on('data', (chunk) => (body += chunk));
    request.on('end', () => {
      log.push(`${request.method} ${request.url} ${body}`.trim());
      seen.push(request);
      answer(request, response);
    });
  };
  const files = tlsName ? certificate(scratch(), tlsName) : undefined;
  const server = files
    ? createSecureServer({ cert: readFileSync(files.cert), key: readFileSync(files.key), allowHTTP1: true }, handle)
    : createServer(handle);
  const port = await listen(server, socket);
  const service = `localhost:${port}`;
  const url = `${files ? 'https' : 'http'}://${service}`;
  return {
    log,
    seen,
    port,
    service,
    url,
    authority: files?.cert,
    env: { API: url, ...(files && { SSL_CERT_FILE: files.cert }) },
  };
}
