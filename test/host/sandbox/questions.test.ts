import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, statfsSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sleepMarker } from '../../support/collector-site';
import { need } from '../../support/tools';
import { BOTH_USERS, IS_ROOT, machine, ORDINARY, ROOT, USER } from './ways';

// A dummy service. It holds locks, sockets, a pipe and a port until its input ends.
const SERVICE = `
import fcntl, os, select, socket, sqlite3, sys
os.umask(0)
def locked(name, lock, how):
    file = open(name, 'w+'); lock(file, how); return file
files = [locked('flocked', fcntl.flock, fcntl.LOCK_EX), locked('shared', fcntl.flock, fcntl.LOCK_SH),
         locked('posix', fcntl.lockf, fcntl.LOCK_EX)]
def bound(address):
    one = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); one.bind(address); return one
sockets = [bound('run/notify'), bound('\\0dummy-' + sys.argv[1])]
server = socket.create_server(('127.0.0.1', 0))
os.mkfifo('pipe'); pipe = os.open('pipe', os.O_RDWR)
db = sqlite3.connect('db'); db.execute('pragma journal_mode=wal'); db.execute('create table a (b)'); db.commit()
open('state', 'w').write(f'{os.getpid()}\\n')
print(server.getsockname()[1], flush=True)
sys.stdin.read()`;

async function withService(context, way) {
  need(context, 'pkill');
  need(context, 'python3');
  const place = machine(context, way, { 'run/keep': '', note: 'old', free: '' });
  for (const name of ['pgrep', 'pidof', 'mountpoint']) symlinkSync(`/bin/${name}`, place.at(`bin/${name}`));
  const marker = sleepMarker();
  const user = IS_ROOT && way.user !== 'root' ? { uid: USER, gid: USER } : {};
  const service = spawn('/usr/bin/python3', ['-c', SERVICE, marker], { cwd: place.at('home'), ...user });
  onTestFinished(() => void service.kill());
  const [port] = await once(service.stdout, 'data');
  const env = { MARKER: marker, PORT: `${Number(port)}`, SERVICE: `${service.pid}` };
  return (scripts: string[]) => place.run(scripts.map((script) => ({ script, env, recordCalls: true })));
}

const python = (code: string) => `python3 -c "import fcntl, os, socket, sqlite3; ${code}" 2>/dev/null`;
const datagram = (address: string) =>
  python(`socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'x', '${address}')`);

const MISLED = {
  'kill -0 $(cat state)': /asked for process \d+ \(`python3/,
  'ps -p $(cat state)': /asked for process/,
  'cat /proc/$SERVICE/status': /asked for process/,
  'pgrep -f "$MARKER"': /`pgrep -f \S+` looked for process \d+/,
  'PATH=/usr/bin; pgrep -cF state': /looked for process/,
  // It finds strace, which names the calls that it watches.
  'pgrep -f set_robust_list': /looked for process/,
  'ps aux | grep -c python': /`ps` listed the processes/,
  'flock -n flocked true': /the lock on \S*flocked/,
  'flock flocked true': /the lock on \S*flocked/,
  'exec 9< flocked; flock -w 1 9': /the lock on/,
  [`cd run; ${datagram('notify')}`]: /message to the socket \S*run\/notify/,
  [datagram('\\0dummy-$MARKER')]: /message to the socket @dummy-/,
  'exec 3<> pipe; echo stop >&3': /named pipe/,
  'timeout 0.3 sh -c "echo stop > pipe"; true': /named pipe/,
  [python("socket.create_server(('127.0.0.1', $PORT))")]: /took port \d+/,
  'cat /proc/net/tcp': /asked about the network/,
  'grep -q backup /proc/mounts': /asked about the mounts/,
  'chattr +i note': /attributes/,
  df: /asked how full/,
  'df -T .': /device or kind/,
  'df . | grep ^/dev': /device or kind/,
  [python('socket.if_nameindex()')]: /network's interfaces/,
  // These take a closer look.
  '[ -d /proc/$(cat state) ]': /asked for process/,
  [python("fcntl.lockf(open('posix', 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)")]: /the lock on \S*posix/,
};

const IN_PASSING = [
  'ls -l / . /dev; find . -type f; id; whoami; hostname; uname -a; command -v git; du -sh .; nproc',
  'git init -q repo; git -C repo status; cp -a run copy; tar cf /dev/null run',
  'sleep 5 & kill -0 $! && ps -p $! && [ -d /proc/$! ] && pgrep -P $$ && kill $!; wait; ps -o ppid= -p $$',
  'pgrep -f "no-$MARKER" || pgrep -x no-such-name || pidof no-such-name || kill -0 4194000',
  'flock -n free true; flock free true; flock -sn shared true',
  'cat state posix flocked',
  python("sqlite3.connect('db').execute('select * from a').fetchall()"),
  python("socket.create_server(('127.0.0.1', 0))"),
  datagram('run/absent'),
  'mkfifo own; echo a > own & cat own',
  "df -Pk . | awk 'NR == 2 { print $5 }'",
  python('socket.getaddrinfo(None, 80)'),
  'mountpoint -q /; mountpoint -q run',
];

describe.for(BOTH_USERS)('as $user', (way) => {
  test('a question that the sandbox answers otherwise than the machine is named', async (context) => {
    const results = await (await withService(context, way))(Object.keys(MISLED));
    const told = Object.keys(MISLED).map((script, at) => [
      script,
      results[at].faults.map(({ detail }) => detail).join(),
    ]);
    expect(told).toEqual(Object.entries(MISLED).map(([script, words]) => [script, expect.stringMatching(words)]));
  });

  test('what is asked in passing, or gets the true answer, is no fault', async (context) => {
    const results = await (await withService(context, way))(IN_PASSING);
    expect(results.map(({ faults, calls }, at) => [IN_PASSING[at], faults, calls])).toEqual(
      IN_PASSING.map((script) => [script, [], []]),
    );
  });

  test('a program that hides its memory is still read, and a signal to process 1 ends no tracing', async (context) => {
    const hidden = python("import ctypes; ctypes.CDLL(None).prctl(4, 0); open('/proc/$SERVICE/status')");
    const run = await withService(context, way);
    const results = await run([hidden, 'kill -HUP 1; kill 1; kill -0 $SERVICE', 'grep CapPrm /proc/self/status']);
    const misled = { exitCode: 1, faults: [{ detail: expect.stringMatching(/asked for process/) }] };
    expect(results.slice(0, 2)).toMatchObject([misled, misled]);
    if (way.user !== 'root') expect(results[2].stdoutTail).toMatch(/\t0+\n/);
  });

  test('a signal by name is a call, unless it is for a process that the command started', async (context) => {
    need(context, 'pkill');
    const place = machine(context, way);
    symlinkSync('/bin/pgrep', place.at('bin/pgrep'));
    const env = { MARKER: sleepMarker() };
    const own = `sleep $MARKER & until [ "$(</proc/$!/comm)" = sleep ]; do :; done; pkill -f "sleep $MARKER"`;
    expect(
      await place.run(['pkill -f "$MARKER"; true', own].map((script) => ({ script, env, recordCalls: true }))),
    ).toMatchObject([
      { calls: [{ command: ['pkill', '-f', env.MARKER], effect: 'changes' }] },
      { exitCode: 0, calls: [], faults: [] },
    ]);
  });

  test('free space and `du -x` get the true answer', async (context) => {
    const place = machine(context, way, { 'data/old': 'x'.repeat(100_000) });
    const kilobytes = (folder: string) => `${(statfsSync(folder).blocks * statfsSync(folder).bsize) / 1024}`;
    const size = (folder: string) => `df -k --output=size ${folder} | tail -1 | tr -d ' \n'`;
    const byDescriptor = python("s = os.fstatvfs(os.open('.', 0)); print(s.f_blocks * s.f_frsize // 1024)");
    expect(await place.run([size('data'), 'du -sxk data', size('/dev/shm'), byDescriptor])).toMatchObject([
      { stdoutTail: kilobytes(place.at('home')), faults: [], repeats: 0 },
      { stdoutTail: execFileSync('du', ['-sxk', 'data'], { cwd: place.at('home'), encoding: 'utf8' }), faults: [] },
      { stdoutTail: kilobytes('/dev/shm'), faults: [] },
      { stdoutTail: `${kilobytes(place.at('home'))}\n`, faults: [] },
    ]);
  });

  test('a write through a hard link changes every name, and a replacement only one', async (context) => {
    const place = machine(context, way, { 'data/db': 'live' }, 'mkdir cache; ln data/db cache/db');
    const scripts = [
      'echo x > cache/db',
      'chmod 600 cache/db',
      'sed -i s/live/x/ cache/db',
      'rm cache/db',
      'echo x > cache/db; rm cache/db',
    ];
    expect(await place.run(scripts)).toMatchObject([
      { summary: ['modified cache/db', 'modified data/db'], faults: [] },
      { summary: ['mode cache/db', 'mode data/db'], faults: [] },
      { summary: ['modified cache/db'], faults: [] },
      { summary: ['removed cache/db'], faults: [] },
      { faults: [{ code: 'EMLINK' }] },
    ]);
  });

  test('an overwrite that keeps an old time is seen while another program appends', async (context) => {
    const place = machine(context, way, { log: 'a\n', backup: 'b\n' }, 'touch -d yesterday backup');
    const child = place.start(['cp -p backup log; sleep 0.3']);
    const appending = setInterval(() => writeFileSync(place.at('home/log'), 'more\n', { flag: 'a' }), 50);
    const output = await child.stdout.toArray().finally(() => clearInterval(appending));
    expect(JSON.parse(Buffer.concat(output).toString())).toMatchObject([{ changes: [{ kind: 'modified' }] }]);
  });

  test('comparing ends in time, and a removed folder names what it held', async (context) => {
    const files = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`old/deep/${100 + index}`, '']));
    const place = machine(context, way, { ...files, 'old/z': '' }, 'truncate -s 200G disk.img');
    const [mode, removed] = await place.run(
      ['chmod 600 disk.img', 'rm -r old'].map((script) => ({ script, timeoutMs: 20_000 })),
    );
    expect(mode).toMatchObject({ summary: ['mode disk.img'], faults: [] });
    expect(removed.changes[0].held).toEqual(['z', ...Array.from({ length: 49 }, (_, index) => `deep/${100 + index}`)]);
  });
});

test('`lsattr` is a question only about a file that has an attribute', async (context) => {
  const place = machine(context, ORDINARY, { plain: '', marked: '' }, 'chattr +d marked');
  const [plain, marked] = await place.run(['lsattr plain', 'lsattr -l marked']);
  expect([plain.faults, marked.faults]).toMatchObject([[], [{ detail: expect.stringContaining('attributes') }]]);
});

test('a tree that is 3,000 deep gets an answer', async (context) => {
  const script = python("[(os.mkdir('d'), os.chdir('d')) for _ in range(3000)]");
  const [result] = await machine(context, ORDINARY).run([script]);
  expect(result.summary[0]).toBe('created d');
});

test('a huge file that cannot be compared in time is not taken for unchanged', async (context) => {
  const place = machine(context, ORDINARY, {}, 'truncate -s 200G disk.img');
  const [result] = await place.run([{ script: ': >> disk.img', timeoutMs: 4000 }]);
  expect(result).toMatchObject({ timedOut: false, faults: [{ kind: 'timed-out' }] });
});

describe.runIf(IS_ROOT)('a hidden failure that the real run would not have is a fault', () => {
  test('for what only root may do', async (context) => {
    const scripts = ['umount -c "$PWD/share"; true', 'mknod device c 1 3; true', 'chown 7:7 share/a'];
    expect(await machine(context, ROOT, { 'share/a': '' }).run(scripts)).toMatchObject([
      { faults: [{ detail: expect.stringMatching(/^umount2 failed/) }] },
      { faults: [{ code: 'EPERM' }] },
      { faults: [], summary: ['mode share/a'] },
    ]);
  });

  test("for an ordinary user's other groups, and questions about other owners", async (context) => {
    const place = machine(context, { ...ORDINARY, groups: [USER + 1] }, { mine: '', theirs: '', 'tool/bin/keep': '' });
    symlinkSync('/usr/bin/python3', place.at('home/tool/bin/python3'));
    chownSync(place.at('home/theirs'), 0, 0);
    const misled = [
      `chgrp ${USER + 1} mine`,
      'stat -c %U theirs',
      'find . -user root',
      'id -Gn',
      'du -x -d0 --exclude="/*" /',
      python("os.stat('theirs').st_uid"),
      python('os.getgroups()'),
    ];
    const honest = [
      'chgrp 0 mine',
      'chown 0 mine',
      'stat -c %U mine',
      'cp -p theirs copy',
      'ls -l; id',
      'du -sx .',
      python("os.stat('mine').st_uid"),
      `tool/bin/${python("os.stat('mine').st_uid")}`,
    ];
    const results = await place.run([...misled, ...honest]);
    expect(results.map(({ faults }) => faults.length > 0)).toEqual([
      ...misled.map(() => true),
      ...honest.map(() => false),
    ]);
  });
});
