import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startGateproof } from '../../../support/cli';
import { shellCollector, site } from '../../../support/collector-site';
import { ROOT, scratch } from '../../../support/folders';
import { OFFLINE, rehearse, startApi, startPostgres, startRedis } from '../../../support/services';
import { need } from '../../../support/tools';

// Each held write names a number, and must get the line with that number.

const ON_THE_WEB = {
  'a.sh': 'curl -s $API/items\ncurl -s -X DELETE $API/items/2 &\ncurl -s -X DELETE $API/items/3\nwait',
  'a.py': `import os, requests, threading
api, session = os.environ["API"], requests.Session()
session.get(api)
session.delete(api + "/items/4")
session.post(api + "/items/5", data="x" * 500_000)
def work():
    requests.delete(api + "/items/7")
threading.Thread(target=work).start()`,
  'a.mjs': `import https from 'node:https';
const { API } = process.env;
await (await fetch(API)).text();
await fetch(API + '/items/4', { method: 'DELETE' });
await Promise.all([
  fetch(API + '/items/6', { method: 'PUT', body: 'a' }),
  fetch(API + '/items/7', { method: 'DELETE' }),
]);
https.request(API + '/items/9', { method: 'DELETE' }).end();`,
};

const IN_A_DATABASE = {
  'a.sh': `psql -c 'select 1'\necho 'delete from t where a = 3' > /dev/shm/$$.sql\npsql -f - < /dev/shm/$$.sql\nrm /dev/shm/$$.sql`,
  'a.py': `import psycopg
with psycopg.connect() as db:
    db.execute("select 1")
    db.execute("delete from t where a = 4")
    db.execute("delete from t where a = 5")
    db.execute("select 2")`,
  'a.cjs': `const { Pool } = require(${JSON.stringify(path.join(ROOT, 'node_modules/pg'))});
(async (pool) => {
  await pool.query('delete from t where a = 3');
  await pool.query('select 1');
  await pool.query('delete from t where a = 5');
  await pool.end();
})(new Pool());`,
};

const IN_REDIS = {
  'a.sh': `redis-cli $AT get a\nredis-cli $AT del k2\nredis-cli $AT del k3 &\necho 'del k4' | redis-cli $AT\nwait`,
  // It sends on without waiting, as ioredis does.
  'a.cjs': `const [flag, place] = process.env.AT.split(' '), command = (...words) => '*' + words.length + words.map((word) => '\\r\\n$' + word.length + '\\r\\n' + word).join('') + '\\r\\n';
const redis = require('net').connect(flag === '-p' ? Number(place) : place, () => {
  redis.write(command('AUTH', process.env.REDISCLI_AUTH));
  redis.write(command('DEL', 'k4'));
  redis.write(command('DEL', 'k5'));
  redis.write(command('QUIT'));
}).resume();`,
};

const programFor = (context, name: string) =>
  name.endsWith('.py') ? need(context, 'clients') : name.endsWith('.sh') ? 'bash' : 'node';

function expectOwnLines({ requests }, count: number) {
  const held = requests.filter(({ outcome }) => outcome === 'held');
  expect(held).toHaveLength(count);
  expect(held.map(({ cause }) => cause?.line)).toEqual(held.map(({ summary }) => Number(/\d+$/.exec(summary))));
}

test.for([
  ['a.sh', 2],
  ['a.py', 3],
  ['a.mjs', 4],
] as const)('a held request of %s has its line', async ([name, count], context) => {
  need(context, 'bubblewrap');
  const api = await startApi({ tlsName: 'localhost' });
  const env = { ...api.env, HOME: scratch(), REQUESTS_CA_BUNDLE: api.authority, NODE_EXTRA_CA_CERTS: api.authority };
  const args = ['--read', api.service, '--', programFor(context, name), name];
  expectOwnLines(await rehearse(args, { files: ON_THE_WEB, env }), count);
  expect(api.log.filter((line) => !line.startsWith('GET'))).toEqual([]);
});

test('a held request to a socket has its line, though two programs send at once', async (context) => {
  need(context, 'bubblewrap');
  const socket = path.join(scratch(), 'api.sock');
  const api = await startApi({ socket });
  const env = { API: `--unix-socket ${socket} http://api`, HOME: scratch() };
  expectOwnLines(await rehearse(['--read', socket, '--', 'bash', 'a.sh'], { files: ON_THE_WEB, env }), 2);
  expect(new Set(api.log)).toEqual(new Set(['GET /items']));
});

test.for(['a port', 'a socket'])('a held Redis command has its line, at %s', async (way, context) => {
  need(context, 'bubblewrap');
  const server = await startRedis(need(context, 'redis-server'));
  onTestFinished(server.stop);
  const [service, AT] =
    way === 'a port' ? [server.service, `-p ${server.port}`] : [server.socket, `-s ${server.socket}`];
  const env = { AT, REDISCLI_AUTH: server.password, HOME: scratch() };
  for (const name of Object.keys(IN_REDIS)) {
    const rehearsal = await rehearse(['--read', service, '--', programFor(context, name), name], {
      files: IN_REDIS,
      env,
    });
    expectOwnLines(rehearsal, name === 'a.sh' ? 3 : 2);
  }
  expect(server.changes()).toBe(0);
});

test('a held statement has its line', async (context) => {
  need(context, 'bubblewrap');
  const server = await startPostgres(need(context, 'initdb'));
  onTestFinished(server.stop);
  server.sql('create table t (a int)');
  for (const name of Object.keys(IN_A_DATABASE)) {
    const PGHOST = name === 'a.py' ? server.folder : server.env.PGHOST;
    const args = ['--read', server.service, '--read', server.folder, '--', programFor(context, name), name];
    const rehearsal = await rehearse(args, { files: IN_A_DATABASE, env: { ...server.env, PGHOST, HOME: scratch() } });
    expectOwnLines(rehearsal, name === 'a.sh' ? 1 : 2);
  }
});

test('a probe and a gate name the line that wrote to a service which nobody named', async (context) => {
  need(context, 'bubblewrap');
  const api = await startApi();
  const sending = 'curl -s -X DELETE $API/items/1';
  const place = site({
    'app/leaks.sh': shellCollector(sending),
    'app/holds.sh': shellCollector(),
    'app/suite.sh': `ls\n${sending}\necho 1..1; echo ok 1`,
  });
  const subject = async (command: string, ...args: string[]) => {
    const options = { cwd: place.cwd, env: { ...OFFLINE, ...place.env, ...api.env } };
    return (await startGateproof([command, '--format', 'json', ...args], options).done).json.subjects[0];
  };
  const inProbe = { cause: { path: 'leaks.sh', line: 3 } };
  expect(await subject('probe', 'leaks.sh')).toMatchObject({
    reason: 'acted-outside',
    ...inProbe,
    requests: [inProbe],
  });
  const inSuite = { cause: { path: 'suite.sh', line: 2 } };
  expect(await subject('gate', 'holds.sh', '--', 'sh', 'suite.sh')).toMatchObject({
    gate: { reason: 'acted-outside', ...inSuite },
    requests: [inSuite],
  });
  expect(api.log).toEqual([]);
});
