import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PATIENTLY, sleepers, sleepMarker } from '../../support/collector-site';
import { freePort } from '../../support/databases';
import { BOTH_USERS, IS_ROOT, machine, ORDINARY, ROOT, USER, WAYS, withMounts } from './ways';

const MIB = 1024 * 1024;
const NAME = `gateproof-test-${process.pid}`;
const connectTo = (target: string) => `node -e "require('net').connect(${target}).on('error', () => {}).end()"`;

async function dummyServer(address: string | { port: 0; host: string }) {
  const seen = { connections: 0, port: 0 };
  const server = createServer((socket) => {
    seen.connections++;
    socket.destroy();
  });
  await new Promise<void>((resolve) => server.listen(address, resolve));
  onTestFinished(() => void server.close());
  if (typeof address === 'string') chmodSync(address, 0o777);
  else seen.port = (server.address() as { port: number }).port;
  return seen;
}

describe.for(WAYS)('as $user with $bubblewrap', (way) => {
  test('a write is seen wherever it could really be made, fails elsewhere, and is never real', async (context) => {
    const open = ['/dev/shm', '/tmp', '/var/tmp'];
    const closed = ['', '/etc', '/opt', '/run', '/srv', '/usr/bin', '/var', '/var/lib'];
    const files = (folders: string[]) => folders.map((folder) => `${folder}/${NAME}`).sort();
    const [result] = await machine(context, way).run([`touch ${files([...open, ...closed]).join(' ')}`]);
    expect(result.changes.map(({ path }) => path)).toEqual(files(way.user === 'root' ? [...open, ...closed] : open));
    expect(result.faults).toEqual([]);
    expect(files([...open, ...closed]).filter(existsSync)).toEqual([]);
  });

  test('a Unix socket is out of reach, and the attempt counts', async (context) => {
    const place = machine(context, way);
    const server = await dummyServer(place.at('home/agent.sock'));
    const [result] = await place.run([connectTo("'agent.sock'")]);
    expect([result.requests.length, server.connections]).toEqual([1, 0]);
  });
});

describe.for(BOTH_USERS)('as $user', (way) => {
  test("connections count even when hidden, but not those to the command's own server", async (context) => {
    const server = await dummyServer({ port: 0, host: '127.0.0.1' });
    const toOurs = connectTo(`${server.port}, '127.0.0.1'`);
    const closed = await freePort();
    const knock = connectTo(`${closed}, '127.0.0.1'`);
    const own = `${knock}; node -e "const s = require('net').createServer((c) => c.end()).listen(${closed}, () => require('net').connect(${closed}, '127.0.0.1').on('end', () => s.close()).resume())"`;
    const results = await machine(context, way).run([own, knock, toOurs, 'true']);
    expect(results.map(({ requests }) => requests.length)).toEqual([0, 0, 1, 0]);
    expect(server.connections).toBe(0);
  });

  test('only a run that asks for the network gets it', async (context) => {
    const server = await dummyServer({ port: 0, host: '127.0.0.1' });
    const script = connectTo(`${server.port}, '127.0.0.1'`);
    const results = await machine(context, way).run([{ script, network: true }, script]);
    expect([...results.map(({ requests }) => requests.length), server.connections]).toEqual([0, 1, 1]);
  });

  test('a command gets its input, variables and streams, and can write to the shared folder', async (context) => {
    const place = machine(context, way, { real: 'real\n', ours: 'ours\n' }, 'mkdir ../shared');
    const request = { shared: [place.at('shared')], replacements: { [place.at('home/real')]: place.at('home/ours') } };
    const script = 'cat - real; echo "$ONE" > /dev/stderr; echo three > /dev/stdout; echo kept > ../shared/trace';
    const first = { script, input: 'yes\n', env: { ONE: "it's\n$x" }, mergeStreams: true };
    const results = await place.run([first, 'cat; echo "[$ONE]"'], request);
    expect(results).toMatchObject([
      { stdoutTail: "yes\nours\nit's\n$x\nthree\n", changes: [] },
      { stdoutTail: '[]\n' },
    ]);
    expect(readFileSync(place.at('shared/trace'), 'utf8')).toBe('kept\n');
  });

  test('what lingers after the grace period is ended, and that is no time-out', async (context) => {
    const marker = sleepMarker();
    const [result] = await machine(context, way).run([{ script: `sleep ${marker} & touch x; exit 4`, graceMs: 50 }]);
    expect(result).toMatchObject({ exitCode: 4, timedOut: false, summary: ['created x'] });
    await expect.poll(() => sleepers(marker), PATIENTLY).toBe(0);
  });

  test('a kill leaves no process, no folder and no change', async (context) => {
    const [place, marker] = [machine(context, way, { note: 'old' }), sleepMarker()];
    const child = place.start([`echo new > note; setsid sleep ${marker}`]);
    await expect.poll(() => sleepers(marker), PATIENTLY).toBe(1);
    child.kill('SIGKILL');
    await expect.poll(() => [sleepers(marker), readdirSync(place.at('tmp'))], PATIENTLY).toEqual([0, []]);
    expect(readFileSync(place.at('home/note'), 'utf8')).toBe('old');
  });

  test('a signal to a process outside does not reach it, and is a fault', async (context) => {
    const [result] = await machine(context, way).run([
      `kill -0 ${process.pid} 2>/dev/null; sleep 0 & wait; kill $!; true`,
    ]);
    expect(result.faults).toEqual([{ code: 'ESRCH', detail: expect.stringContaining(`${process.pid}`) }]);
  });

  test.runIf(IS_ROOT)('other mounts are seen and never written, whatever their names', async (context) => {
    const odd = "a,b:c 'd\\e";
    const place = machine(context, way, { [`${odd}/disk/hidden`]: '', [`${odd}/beside/x`]: '', 'ro/y': '', top: '' });
    const mounts = `cd a*; mount -t tmpfs -o mode=777 dummy disk; echo old > disk/f; chown -R --reference=. disk
      mount --bind -o ro ../ro ../ro`;
    const script = 'echo 1 > top; cd a*; cat disk/*; echo new > disk/f; rm beside/x; touch new; touch ../ro/y';
    const [result] = await place.run([script], {}, withMounts(mounts, place.at('bin')));
    expect(result).toMatchObject({
      stdoutTail: 'old\n',
      stderrTail: expect.stringContaining('Read-only'),
      faults: [{ code: 'READ_ONLY' }],
    });
    expect(result.summary).toEqual([
      `removed ${odd}/beside/x`,
      `modified ${odd}/disk/f`,
      `created ${odd}/new`,
      'modified top',
    ]);
  });
});

describe.for([
  ...BOTH_USERS.map((way) => ({ way, where: `in memory, as ${way.user}` })),
  { way: { ...ORDINARY, kernel: '5.15.0' }, where: 'on disk' },
])('the write limit $where', ({ way }) => {
  test('ends a command that writes without end, and the next run starts afresh', async (context) => {
    const endless = 'touch first; while :; do head -c 1M /dev/zero >> big; sleep 0.01; done 2>/dev/null';
    const results = await machine(context, way).run([endless, 'ls'], { writeLimitBytes: 4 * MIB });
    expect(results).toMatchObject([
      { hitWriteLimit: true, timedOut: false, summary: ['created big', 'created first'] },
      { hitWriteLimit: false, stdoutTail: '' },
    ]);
  });
});

test('a full layer counts even if the command cleans up and keeps quiet', async (context) => {
  const script = 'fallocate -l 1G big 2>/dev/null; rm big';
  const [result] = await machine(context, ORDINARY).run([script], { writeLimitBytes: 4 * MIB });
  expect(result).toMatchObject({ hitWriteLimit: true, changes: [] });
});

describe.runIf(IS_ROOT)("among other users' files", () => {
  test("root changes them as it really could, and cannot undo the sandbox's mounts", async (context) => {
    const place = machine(context, ROOT, { 'theirs/a': '', b: '' }, `chown -R ${USER} theirs; chmod 700 theirs`);
    const [result] = await place.run([`echo x > theirs/a; chown ${USER} b; grep CapEff /proc/self/status`]);
    expect(result).toMatchObject({
      summary: ['mode b', 'modified theirs/a'],
      stdoutTail: 'CapEff:\t00000000000804fb\n',
    });
  });

  test.for(['bubblewrap', 'old-bubblewrap'] as const)(
    "root can use the devices, and change neither them nor the kernel's settings (%s)",
    async (bubblewrap, context) => {
      const script = `head -c 1 /dev/zero /dev/urandom /dev/random > /dev/null || exit
      for file in $(for each in /dev/*; do [ -c $each ] && [ ! -L $each ] && echo $each; done) /proc /sys; do grep " $file " /proc/self/mountinfo | tail -1 | cut -d ' ' -f 5,6; done
      find /proc/sys /proc/sysrq-trigger /proc/irq /proc/bus /sys/kernel -type f -writable 2>/dev/null`;
      const [{ stdoutTail }] = await machine(context, { ...ROOT, bubblewrap }).run([script]);
      const shown = ['/dev/full', '/dev/null', '/dev/random', '/dev/tty', '/dev/urandom', '/dev/zero', '/proc', '/sys'];
      expect(stdoutTail.replace(/,.*/g, '').trim().split('\n').sort()).toEqual(shown.map((file) => `${file} ro`));
    },
  );

  test('root without the right to mount, as in a container, can still write to its read-only files', async (context) => {
    const place = machine(context, ROOT, { locked: '' }, 'chmod 444 locked');
    const asInContainer = ['/usr/bin/setpriv', '--bounding-set=-sys_admin'];
    expect(await place.run(['echo x > locked'], {}, asInContainer)).toMatchObject([{ summary: ['modified locked'] }]);
  });

  test("an ordinary user writes in their own folder below root's, and not beside it", async (context) => {
    const place = machine(context, ORDINARY, { 'site/theirs': '', 'site/app/data': '' });
    for (const name of ['site', 'site/theirs']) chownSync(place.at(`home/${name}`), 0, 0);
    const script = 'echo x > site/app/data; touch site/new; echo x > site/theirs; rm -f site/theirs; true';
    const [result] = await place.run([script]);
    expect(result).toMatchObject({ summary: ['modified site/app/data'], faults: [] });
    expect(result.stderrTail.match(/Permission denied/g)).toHaveLength(3);
  });
});

test('where no sandbox starts, nothing runs', async (context) => {
  const place = machine(context, ORDINARY);
  execFileSync(
    'sh',
    ['-c', `printf '#!/bin/sh\\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' > bwrap`],
    { cwd: place.at('bin') },
  );
  const running = place.run(['touch ran'], { mode: 'auto' });
  await expect(running).rejects.toThrow('No sandbox works here: bwrap: setting up uid map: Permission denied.');
  expect(existsSync(place.at('home/ran'))).toBe(false);
});
