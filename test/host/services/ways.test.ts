import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CLI } from '../../support/cli';
import { scratch } from '../../support/folders';
import { certificate, OFFLINE } from '../../support/services';
import { need } from '../../support/tools';
import { machine, WAYS } from '../sandbox/ways';

// A process of its own, since these tests wait without serving. It logs each request to a file.
const SERVER = `const fs = require('fs'), [log, socket, cert, key] = process.argv.slice(1);
const answer = ({ method, url }, response) => (fs.appendFileSync(log, method + ' ' + url + '\\n'), response.end('old'));
require('http').createServer(answer).listen({ path: socket, writableAll: true });
const server = require('https').createServer({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) }, answer);
server.listen(Number(process.env.PORT ?? 0), process.env.ADDRESS ?? '127.0.0.1', () => console.log(server.address().port));`;

const listed = ({ requests }) =>
  requests.map(({ outcome, service, summary }) => `${outcome} ${service} ${summary}`).sort();

test.for(WAYS)('a rehearsal and a probe read and do not write, for $user with $bubblewrap', async (way, context) => {
  const { at, gateproof } = machine(context, way, { 'app/live.json': 'old' });
  const { cert, key } = certificate(scratch());
  copyFileSync(cert, at('home/api.pem'));
  chmodSync(at('home/api.pem'), 0o644);
  const [log, socket] = [path.join(scratch({ log: '' }), 'log'), at('api.sock')];
  const server = spawn(process.execPath, ['-e', SERVER, log, socket, cert, key]);
  context.onTestFinished(() => void server.kill());
  const service = `localhost:${Number((await once(server.stdout, 'data'))[0])}`;
  const reads = ['--read', service, '--read', socket];
  const get = `curl -fsS https://${service}/a && curl -fsS --unix-socket ${socket} http://api/b`;

  const script = `${get} && curl -sX DELETE https://${service}/a && curl -sX PUT https://api.test/c`;
  const flags = ['--format', 'json', '--no-record', ...reads];
  const { rehearsals } = gateproof(
    ['rehearse', ...flags, '--env', `SSL_CERT_FILE=${at('home/api.pem')}`, '--', 'sh', '-c', script],
    at('home/app'),
  );
  expect(listed(rehearsals[0])).toEqual([
    'held api.test:443 PUT /c',
    `held ${service} DELETE /a`,
    `sent ${socket} reads`,
    `sent ${service} reads`,
  ]);

  const collector = `#!/bin/sh\nSNAPSHOT_PATH="$(dirname "$0")/live.json"\ndata=$(${get.replace('-fsS', '-fsSk')}) || exit 7
[ "$1" = --deploy ] || { echo "refusing without --deploy" >&2; exit 2; }\necho "$data" > "$SNAPSHOT_PATH"\n`;
  copyFileSync(path.join(scratch({ 'collect.sh': collector }), 'collect.sh'), at('home/app/collect.sh'));
  expect(gateproof(['probe', ...flags, 'collect.sh'], at('home/app')).subjects[0].reason).toBe('guard-held');
  expect(new Set(readFileSync(log, 'utf8').trim().split('\n'))).toEqual(new Set(['GET /a', 'GET /b']));
});

test('a literal address and a name in /etc/hosts are reached, on a network that the test makes', async (context) => {
  const cwd = scratch({
    hosts: '127.0.0.1 localhost\n192.0.2.7 api.test\n',
    'server.cjs': SERVER.replace('slice(1)', 'slice(2)'),
    log: '',
  });
  const { cert, key } = certificate(cwd, 'api.test');
  const leak = 'curl -fsSk https://$0/a && curl -sk -X DELETE https://$0/a';
  const script = `${need(context, 'ip')} address add 192.0.2.7 dev lo
ADDRESS=192.0.2.7 PORT=8443 "$0" server.cjs log api.sock ${cert} ${key} > ready &
until [ -s ready ]; do sleep 0.1; done
for host in 192.0.2.7 api.test; do "$0" ${CLI} rehearse --format json --no-record --read $host -- sh -c '${leak}' $host:8443 > $HOME/$host.json; done
kill $!`;
  const apart =
    '--dev-bind / / --unshare-user --uid 0 --gid 0 --cap-add ALL --unshare-net --ro-bind hosts /etc/hosts'.split(' ');
  const child = spawn(need(context, 'bubblewrap'), [...apart, 'sh', '-c', script, process.execPath], {
    cwd,
    env: { ...process.env, ...OFFLINE },
    stdio: 'inherit',
  });
  await once(child, 'close');
  for (const host of ['192.0.2.7', 'api.test']) {
    const { rehearsals } = JSON.parse(readFileSync(`${process.env.HOME}/${host}.json`, 'utf8'));
    expect(listed(rehearsals[0])).toEqual([`held ${host}:8443 DELETE /a`, `sent ${host}:8443 reads`]);
  }
  expect(new Set(readFileSync(path.join(cwd, 'log'), 'utf8').trim().split('\n'))).toEqual(new Set(['GET /a']));
});
