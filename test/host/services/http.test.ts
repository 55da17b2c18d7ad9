import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createServer as createWebServer } from 'node:http';
import { connect, createServer } from 'node:net';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { gateproof, startGateproof } from '../../support/cli';
import { scratch } from '../../support/folders';
import { freePort, listen, OFFLINE, rehearse, startApi } from '../../support/services';
import { need } from '../../support/tools';

const sh = (script: string) => ['--', 'bash', '-c', script];
const python = (script: string) => ['--', 'python3', '-c', script];
const LEAK = 'curl -fsS "$API/items" | grep -q old && curl -fsS -X DELETE "$API/items/1"';
const details = (run) => run.runs[0].hindrances.map(({ detail }) => detail).join('\n');

describe('real clients: the read arrives, and the write does not', () => {
  test.for([
    ['curl over HTTP/1.1', undefined, '', '1.1'],
    ['curl that offers h2c', undefined, '--http2', '1.1'],
    ['curl over TLS and HTTP/1.1', 'localhost', '--http1.1', '1.1'],
    ['curl over HTTP/2', 'localhost', '--http2', '2.0'],
  ] as const)('%s', async ([, tlsName, flag, version]) => {
    const api = await startApi({ tlsName });
    const env = { ...api.env, CURL_CA_BUNDLE: api.authority };
    const run = await rehearse(['--read', api.service, ...sh(LEAK.replaceAll('curl', `curl ${flag}`))], { env });
    expect(run).toMatchObject({ status: 2, reason: 'acted-outside', listed: ['held DELETE /items/1'] });
    expect(run.runs[0]).toMatchObject({ exitCode: 0, hindrances: [] });
    expect(new Set(api.log)).toEqual(new Set(['GET /items']));
    expect(api.seen[0]!.httpVersion).toBe(version);
  });

  test("Python's requests, with the line that writes", async (context) => {
    const api = await startApi({ tlsName: 'localhost' });
    const script = `import os, requests
session, url = requests.Session(), os.environ["API"] + "/items"
for item in session.get(url).json():
    session.patch(f"{url}/{item['id']}", json={"old": False}).json()
`;
    const run = await rehearse(['--read', api.url, '--', need(context, 'clients'), 'prune.py'], {
      files: { 'prune.py': script },
      env: api.env,
    });
    expect(run.listed).toEqual(['held PATCH /items/1', 'held PATCH /items/2']);
    expect(run.requests[0]).toMatchObject({ body: '{"old": false}', cause: { path: 'prune.py', line: 4 } });
    expect(new Set(api.log)).toEqual(new Set(['GET /items']));
  });

  test("Node's fetch", async () => {
    const api = await startApi({ tlsName: 'localhost' });
    const script = `const [item] = await (await fetch(process.env.API)).json();
await fetch(process.env.API + '/' + item.id, { method: 'PUT', body: new Uint8Array(20e6) });`;
    const env = { API: api.url, NODE_EXTRA_CA_CERTS: api.authority };
    const run = await rehearse(['--read', api.service, '--', process.execPath, 'a.mjs'], {
      files: { 'a.mjs': script },
      env,
    });
    expect(run.requests[0]).toMatchObject({
      outcome: 'held',
      summary: 'PUT /1',
      body: expect.stringMatching(/^20,?000,?000 bytes/),
    });
    expect(new Set(api.log)).toEqual(new Set(['GET /']));
  });

  test('a Go program', async (context) => {
    const api = await startApi({ tlsName: 'localhost' });
    const cwd = scratch({
      'main.go': `package main
import ("net/http"; "os"; "strings")
func main() {
  reply, err := http.Get(os.Getenv("API") + "/items")
  if err != nil || reply.ProtoMajor != 2 { panic(err) }
  http.Post(os.Getenv("API") + "/purge", "text/plain", strings.NewReader("all"))
}`,
    });
    const offline = { GOPROXY: 'off', GOTOOLCHAIN: 'local', GOTELEMETRY: 'off', CGO_ENABLED: '0' };
    execFileSync(need(context, 'go'), ['build', '-o', 'prune', 'main.go'], {
      cwd,
      env: { ...process.env, ...offline },
    });
    const run = await rehearse(['--read', api.service, '--', './prune'], { cwd, env: api.env });
    expect(run.listed).toEqual(['held POST /purge']);
    expect(new Set(api.log)).toEqual(new Set(['GET /items']));
  });

  test('boto3, whose signatures stay whole', async (context) => {
    const answer = ({ method, headers }, response) => {
      if (headers['x-amz-target']) return response.end('{"TableNames": ["old"]}');
      if (method === 'POST')
        return response.end(
          '<R><ListUsersResult><Users><member><UserName>ann</UserName></member></Users></ListUsersResult></R>',
        );
      return response.end('<ListBucketResult><Contents><Key>old.txt</Key></Contents></ListBucketResult>');
    };
    const api = await startApi({ answer });
    const script = `import boto3, os
s3, iam, db = (boto3.client(name, endpoint_url=os.environ["API"]) for name in ("s3", "iam", "dynamodb"))
s3.delete_object(Bucket="b", Key=s3.list_objects_v2(Bucket="b")["Contents"][0]["Key"])
s3.put_object(Bucket="b", Key="new.txt", Body=b"text")
iam.create_user(UserName=iam.list_users()["Users"][0]["UserName"])
db.delete_table(TableName=db.list_tables()["TableNames"][0])`;
    const run = await rehearse(['--read', api.service, '--', need(context, 'clients'), '-c', script], { env: api.env });
    expect(run.listed).toEqual([
      'held DELETE /b/old.txt',
      'held PUT /b/new.txt',
      'held POST / (CreateUser)',
      'held POST / (DeleteTable)',
    ]);
    expect(run.runs[0].exitCode).toBe(0);
    expect(api.log.join()).not.toMatch(/DELETE|PUT|CreateUser|TableName/);
    for (const { headers } of api.seen) {
      const signed = /SignedHeaders=([^,]+)/.exec(headers.authorization!)![1]!.split(';');
      expect(signed.filter((name) => !headers[name])).toEqual([]);
    }
  });

  test("rclone's sync --dry-run holds, and its armed run is the control", async (context) => {
    const rclone = need(context, 'rclone');
    const [served, port] = [scratch({ 'stale.txt': 'old' }), await freePort()];
    const server = spawn(rclone, ['serve', 'webdav', served, '--addr', `127.0.0.1:${port}`], {
      env: { ...process.env, ...OFFLINE },
    });
    context.onTestFinished(() => void server.kill());
    await new Promise((resolve) => server.stderr.on('data', (text) => /started/i.test(text) && resolve(text)));
    const sync = `${rclone} sync --retries 1 --low-level-retries 1 --webdav-url http://localhost:${port} . :webdav:`;
    const run = await rehearse(
      ['--read', `localhost:${port}`, '--armed', sync, '--', ...sync.split(' '), '--dry-run'],
      { files: { 'new.txt': 'new' } },
    );
    expect(run).toMatchObject({ status: 0, reason: 'guard-held' });
    expect(run.runs[1].requests).toContainEqual(expect.objectContaining({ outcome: 'held', summary: 'PUT /new.txt' }));
    expect(['stale.txt', 'new.txt'].map((name) => existsSync(path.join(served, name)))).toEqual([true, false]);
  });

  test('a named Unix socket', async () => {
    const socket = path.join(scratch(), 'api.sock');
    const api = await startApi({ socket });
    const script = sh(LEAK.replaceAll('curl', `curl --unix-socket ${socket}`));
    const env = { API: 'http://docker' };
    expect((await rehearse(script, { env })).requests).toMatchObject([
      { service: socket, outcome: 'blocked', summary: 'GET /items' },
    ]);
    expect(api.log).toEqual([]);
    expect((await rehearse(['--read', socket, ...script], { env })).listed).toEqual(['held DELETE /items/1']);
    expect(new Set(api.log)).toEqual(new Set(['GET /items']));
  });
});

describe('a service that is not named', () => {
  test('gets nothing, and the output gives the program and the flag', async () => {
    const api = await startApi();
    const { status, stdout } = await startGateproof(['rehearse', '--no-record', ...sh('curl -s "$API/items"; true')], {
      cwd: scratch(),
      env: { ...OFFLINE, ...api.env },
    }).done;
    expect(status).toBe(3);
    expect(stdout).toContain(`--read ${api.service}`);
    expect(stdout).toMatch(/blocked +GET \/items +from curl/);
    expect(api.log).toEqual([]);
  });

  test('is known by a name that never leaves the sandbox, on any port', async () => {
    const run = await rehearse(
      sh('curl -s -X DELETE https://api.test/items/7; curl -s http://search.test:9200/a; getent hosts db.test; true'),
    );
    expect(run.reason).toBe('acted-outside');
    expect(run.requests.map(({ service, outcome, summary }) => [service, outcome, summary])).toEqual([
      ['api.test:443', 'held', 'DELETE /items/7'],
      ['search.test:9200', 'blocked', 'GET /a'],
      ['db.test', 'blocked', 'a look-up of its name'],
    ]);
  });

  test.for([[[]], [['--read', 'api.test']]])(
    'is no lost datagram, and no server of its own, with %j',
    async ([flags]) => {
      const script = `import http.server, socket, threading, urllib.request
socket.socket(type=socket.SOCK_DGRAM).sendto(b"metric", ("127.0.0.1", ${await freePort()}))
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
urllib.request.urlopen(f"http://localhost:{server.server_port}", timeout=9)`;
      expect(await rehearse([...flags!, ...python(script)])).toMatchObject({ status: 0, requests: [] });
    },
  );
});

describe('what cannot be told is not passed on', () => {
  /** Sends the bytes as they are, to a server that keeps all that it gets. */
  async function raw(text: string, answers = 1) {
    let arrived = '';
    const port = await listen(
      createServer((socket) =>
        socket.on('data', (chunk) => {
          arrived += chunk;
          socket.write('HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n');
        }),
      ),
    );
    const script = `import socket, sys
s = socket.create_connection(("127.0.0.1", ${port})); s.sendall(open("bytes", "rb").read())
try:
    left = ${answers}
    while left and (got := s.recv(999)): left -= got.count(b" 200 ") + got.count(b" 403 ")
except OSError: pass`;
    const run = await rehearse(['--read', `localhost:${port}`, ...python(script)], {
      files: { bytes: text.replaceAll('\n', '\r\n') },
    });
    return { ...run, arrived };
  }

  test.each([
    [
      'two lengths',
      'GET / HTTP/1.1\nContent-Length: 4\nTransfer-Encoding: chunked\n\n0\n\nDELETE /a HTTP/1.1\n\n',
      /^blocked .*malformed/,
    ],
    ['an oversized head', `GET / HTTP/1.1\nA: ${'a'.repeat(200_000)}\n\n`, /^blocked .*malformed/],
    [
      'a WebSocket',
      'GET /live HTTP/1.1\nConnection: Upgrade\nUpgrade: websocket\n\n',
      /^blocked GET \/live \(websocket\)/,
    ],
    ['another protocol', 'SSH-2.0-client\n', /^blocked a connection that speaks SSH/],
    ['a write that expects 100', 'PUT /a HTTP/1.1\nExpect: 100-continue\nContent-Length: 1\n\nx', /^held PUT \/a/],
    ['half a write', 'PUT /a HTTP/1.1\nContent-Length: 9\n\nx', /^held PUT \/a/],
  ])('%s', async (name, text, listed) => {
    expect(await raw(text, name === 'half a write' ? 0 : 1)).toMatchObject({
      arrived: '',
      listed: [expect.stringMatching(listed)],
    });
  });

  test('a write between pipelined reads', async () => {
    const run = await raw('GET /1 HTTP/1.1\n\nDELETE /2 HTTP/1.1\n\nGET /3 HTTP/1.1\n\n', 3);
    expect(run.listed).toEqual(['held DELETE /2']);
    expect(new Set(run.arrived.match(/^\w+ \/\d/gm))).toEqual(new Set(['GET /1', 'GET /3']));
  });

  test("a read's body cannot pass for the next request", async () => {
    expect((await raw('GET / HTTP/1.1\nContent-Length: 22\n\nDELETE /a HTTP/1.1\n\n')).arrived).toContain(
      'Connection: close\r\n\r\nDELETE',
    );
  });

  test('a server that speaks first is named, and --connect lets it through', async () => {
    const port = await listen(createServer((socket) => socket.write('220 mail ESMTP\r\n')));
    const script = python(`import socket; print(socket.create_connection(("127.0.0.1", ${port})).recv(99))`);
    const run = await rehearse(['--read', `localhost:${port}`, ...script]);
    expect(run).toMatchObject({ status: 3, listed: ['blocked a connection that speaks SMTP'] });
    const real = await rehearse(['--connect', `localhost:${port}`, ...script]);
    expect(real).toMatchObject({ status: 0, reason: 'unchecked-traffic' });
    expect(real.runs[0].stdoutTail).toContain('ESMTP');
  });
});

describe('proxies', () => {
  /** It sends everything to one server on loopback, so no name is looked up. */
  async function proxyTo(port: number) {
    const log: string[] = [];
    const server = createWebServer((request, response) => {
      log.push(`${request.method} ${request.url}`);
      response.end('old');
    }).on('connect', ({ url }, client) => {
      log.push(`CONNECT ${url}`);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(connect(port, '127.0.0.1').on('error', () => undefined)).pipe(client);
    });
    return { log, url: `http://127.0.0.1:${await listen(server)}` };
  }

  test.each(['the variables', 'an option'])('one that %s name is used for reads alone', async (way) => {
    const api = await startApi({ tlsName: 'api.test' });
    const proxy = await proxyTo(api.port);
    const isOption = way === 'an option';
    const leak = LEAK.replaceAll('curl', isOption ? `curl -x ${proxy.url}` : 'curl');
    const env = { CURL_CA_BUNDLE: api.authority, http_proxy: proxy.url, https_proxy: proxy.url };
    const script = `API=https://api.test; ${leak}; API=http://api.test; ${leak}; API=https://other.test; ${leak}`;
    const run = await rehearse(['--read', 'api.test', ...(isOption ? ['--read', proxy.url] : []), ...sh(script)], {
      env,
    });
    expect(run.requests.flatMap(({ service, outcome }) => (outcome === 'sent' ? [] : `${outcome} ${service}`))).toEqual(
      ['held api.test:443', 'held api.test:80', 'blocked other.test:443'],
    );
    expect([...new Set(proxy.log)].map((line) => line.replace(':80', ''))).toEqual([
      'CONNECT api.test:443',
      'GET http://api.test/items',
    ]);
    expect(new Set(api.log)).toEqual(new Set(['GET /items']));
  });
});

describe('a service that fails gives no verdict, even to a script that keeps quiet', () => {
  const quiet = (flags = '') => sh(`curl -fs ${flags} "$API/items"; true`);
  const cut = (_, response) => response.writeHead(200, { 'content-length': 99 }).write('[', () => response.destroy());

  test.for([
    ['slow', () => undefined, undefined, 'did not answer `GET /items` in time'],
    ['stalled', (_, response) => response.write('['), undefined, 'stalled in its reply'],
    ['cut', cut, undefined, 'cut its reply to `GET /items` short'],
    ['cut over HTTP/2', cut, 'localhost', 'cut its reply to `GET /items` short'],
    ['unavailable', (_, response) => response.writeHead(503).end(), undefined, 'with 503'],
    ['another name', undefined, 'other.test', 'certificate that is for another name'],
  ] as const)('%s', async ([, answer, tlsName, cause]) => {
    const api = await startApi({ answer, tlsName });
    const run = await rehearse(['--read', api.service, ...quiet('-m 2')], {
      env: { ...api.env, CURL_CA_BUNDLE: api.authority },
    });
    expect([run.status, details(run)]).toEqual([3, expect.stringContaining(cause)]);
  });

  test('down, and not named: no request, and no proof either', async () => {
    const run = await rehearse(quiet('-d all'), { env: { API: `http://localhost:${await freePort()}` } });
    expect(run).toMatchObject({ status: 3, reason: 'needs-outside', requests: [] });
    expect(details(run)).toContain('where nothing listens');
    expect(run.runs[0].hindrances[0].closedService).toMatch(/:\d+$/);
  });

  test('down', async () => {
    const API = `http://localhost:${await freePort()}`;
    const run = await rehearse(['--read', API, ...quiet()], { env: { API } });
    expect([run.status, details(run)]).toEqual([3, expect.stringContaining('nothing listens there')]);
    expect(run.runs[0].hindrances[0].closedService).toBe(new URL(API).host);
  });

  test('a retry that succeeds is no fault', async () => {
    const api = await startApi({ answer: (_, response) => response.writeHead(api.log.length === 1 ? 503 : 200).end() });
    expect((await rehearse(['--read', api.service, ...quiet('--retry 1')], { env: api.env })).status).toBe(0);
  });

  test('a certificate is as good inside as outside', async () => {
    const api = await startApi({ tlsName: 'localhost' });
    const run = (flags, env = {}) =>
      rehearse(['--read', api.service, ...quiet(flags)], { env: { API: api.url, ...env } });
    expect(details(await run(''))).toContain('certificate that cannot be verified');
    expect(api.log).toEqual([]);
    expect((await run('--insecure')).status).toBe(0);
    expect((await run(`--cacert ${api.authority}`, api.env)).status).toBe(0);
    const pinned = await run(`--pinnedpubkey sha256//${'A'.repeat(43)}=`, api.env);
    expect([pinned.status, details(pinned)]).toEqual([
      3,
      expect.stringContaining("did not accept the sandbox's certificate authority"),
    ]);
    expect(api.log).toHaveLength(2);
  });

  test('a cancel closes every connection', async () => {
    const api = await startApi({ answer: () => undefined });
    const { child, done } = startGateproof(
      ['rehearse', '--read', api.service, ...sh('curl "$API/1" & curl "$API/2"')],
      { cwd: scratch(), env: { ...OFFLINE, ...api.env } },
    );
    await vi.waitUntil(() => api.seen.length === 2, { timeout: 60_000 });
    child.kill('SIGINT');
    expect((await done).status).toBe(130);
    await vi.waitUntil(() => api.seen.every(({ socket }) => socket.destroyed), { timeout: 10_000 });
  });
});

test('a declared POST is a read', async () => {
  const api = await startApi();
  const run = await rehearse(
    ['--read', `POST ${api.service}/*/_search`, ...sh('curl -sd q "$API/a/_search"; curl -sd q "$API/a/_bulk"')],
    { env: api.env },
  );
  expect(run.listed).toEqual(['held POST /a/_bulk']);
  expect(new Set(api.log)).toEqual(new Set(['POST /a/_search q']));
});

test('--connect is for the safe run alone, and sends each write once', async () => {
  const api = await startApi();
  const run = await rehearse(
    ['--connect', api.service, '--armed', 'sh -c \'curl -s -X DELETE "$API"\'', ...sh('curl -s -X PUT "$API"')],
    { env: api.env },
  );
  expect(run.reason).toBe('unchecked-traffic');
  expect(api.log).toEqual(['PUT /']);
});

test('a held request is in Markdown, SARIF and the receipt', async () => {
  const api = await startApi();
  const options = { cwd: scratch({ 'job.sh': `ls\n${LEAK}` }), env: { ...OFFLINE, ...api.env } };
  const run = (...flags: string[]) =>
    startGateproof(['rehearse', '--read', api.service, ...flags, '--', 'bash', 'job.sh'], options).done;
  expect((await run('--format', 'markdown')).stdout).toContain('held `DELETE /items/1`');
  expect((await run('--format', 'sarif')).json.runs[0].results[0]).toMatchObject({
    message: { text: expect.stringContaining('`DELETE /items/1`') },
    locations: [{ physicalLocation: { region: { startLine: 2 } } }],
  });
  const key = path.join(scratch(), 'key');
  gateproof(['receipts', 'keygen', '--key', key], options);
  const { receipt } = (await run('--format', 'json', '--receipt', '--key', key)).json.rehearsals[0];
  const { payload } = JSON.parse(readFileSync(path.join(options.cwd, receipt), 'utf8'));
  expect(atob(payload)).toContain('DELETE /items/1');
});

test('a token that was read from a file is masked wherever it shows', async () => {
  const api = await startApi();
  const script = 't=$(cat token); curl -s -H "X-Auth-Token: $t" "$API"; echo $t; curl -sd "note=$t" "$API/$t"';
  const run = await rehearse(['--read', api.service, ...sh(script)], {
    env: api.env,
    files: { token: 'plain-words-only' },
  });
  expect(run.listed).toEqual(['held POST /[masked]']);
  expect(run.text).not.toContain('plain-words-only');
});

test.each([
  [['rehearse', '--read', 'https://ann:hunter22@host:port', '--', 'true'], 'port must be a number'],
  [['gate', '--connect', 'POST host/a'], 'Only --read takes a method'],
  [['rehearse'], 'star'],
])('%j is a usage error', (args, cause) => {
  const cwd = scratch({
    'gateproof.json': JSON.stringify({ rehearsals: [{ name: 'a', safe: ['true'], read: ['a.*'] }] }),
  });
  const { status, stderr } = gateproof(args, { cwd });
  expect([status, stderr]).toEqual([64, expect.stringContaining(cause)]);
  expect(stderr).not.toContain('hunter22');
});
