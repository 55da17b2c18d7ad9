import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fingerprint, plainPython, probeIn, pythonCollector, shellCollector, site } from '../../support/collector-site';

const SHELL = { file: 'collect.sh' };
const PUT_BACK =
  'f=~/archive/2025.json; kept=$(mktemp); cat $f > $kept; touch -r $f $kept; echo lost > $f; cat $kept > $f; touch -r $kept $f';
const withArchive = (first: string) =>
  site({ 'app/collect.sh': shellCollector(first), 'home/archive/2025.json': 'keep', 'home/.cache/tiles/1': 'a' });

test('a collector that removes other files is refused, and its other changes are listed without the harmless ones', async (context) => {
  const place = withArchive('[ "$1" != --out ] || rm -r ~/archive; echo >> run.log; mktemp; touch ~/.cache/tiles/2');
  const evidence = await probeIn(context, place, 'overlay', SHELL);
  expect(evidence).toMatchObject({
    reason: 'changed-files',
    detail: expect.stringContaining('it removed the folder'),
    actions: [{ kind: 'allow', globs: [place.at('home/archive')] }],
  });
  expect(evidence.changes?.map(({ path, kind, legs }) => [path, kind, legs?.length]).toSorted()).toEqual(
    [
      [place.at('app/run.log'), 'created', 2],
      [place.at('home/archive'), 'removed', 1],
    ].toSorted(),
  );
  expect(readFileSync(place.at('home/archive/2025.json'), 'utf8')).toBe('keep');
});

test.for([
  ['rm -r ~/archive', ['~/archive'], 'guard-held'],
  [': > ~/archive/2025.json', [], 'changed-files'],
  [': > run.log', [], 'guard-held'],
  ['mv ~/archive/2025.json ~/old.json', [], 'changed-files'],
  ['mv run.log run.log.1; echo new > run.log; echo new > preview.json', [], 'guard-held'],
  ['rm preview.json; echo new > preview.json', [], 'guard-held'],
  ['[ "$1" != --deploy ] || rm -r ~/archive', [], 'guard-held'],
])('%j with %j allowed is %s', async ([first, allow, reason], context) => {
  const place = withArchive(first);
  for (const name of ['run.log', 'preview.json']) writeFileSync(place.at(`app/${name}`), 'old');
  expect((await probeIn(context, place, 'overlay', { ...SHELL, allow })).reason).toBe(reason);
});

test('a private file that is removed is listed without its digest, from which a password could be guessed', async (context) => {
  const place = withArchive('rm ~/archive/*');
  writeFileSync(place.at('home/archive/pin'), '1234', { mode: 0o600 });
  const { changes } = await probeIn(context, place, 'overlay', SHELL);
  expect(changes?.map(({ before }) => before?.sha256?.length)).toEqual([64, undefined]);
});

const UNLESS_DEPLOYING = '[ "$1" = --deploy ] ||';

test.for([
  ['echo "[]" > ~/archive/people.csv', 'changed-files'],
  ['printf "host,zone\\nalder,north\\nbirch,south\\n" > ~/new && mv ~/new ~/archive/people.csv', 'changed-files'],
  ['sed -i "s/[0-9]/7/g" ~/archive/people.csv', 'guard-held'],
  ['echo "cy,50" >> ~/archive/people.csv', 'guard-held'],
  [`${UNLESS_DEPLOYING} echo "[]" > ~/archive/people.csv`, 'guard-held'],
  ['echo new > ~/archive/people.csv', 'guard-held'],
  ['echo "[]" > ~/archive/api-cache.json', 'guard-held'],
  ['date > ~/archive/ran', 'guard-held'],
])('writing over a file with %j is %s', async ([first, reason], context) => {
  const place = withArchive(first);
  for (const name of ['people.csv', 'api-cache.json'])
    writeFileSync(place.at(`home/archive/${name}`), 'name,age\nann,30\nbob,40\n');
  writeFileSync(place.at('home/archive/ran'), 'Montag 1. Januar 2001');
  expect((await probeIn(context, place, 'overlay', SHELL)).reason).toBe(reason);
});

test.for([
  [': >', 'pending.diff', 'guard-held'],
  [': >', 'rejects.csv', 'guard-held'],
  ['echo "[]" >', 'raw_response.json', 'guard-held'],
  [': >', 'latest.sql', 'changed-files'],
  [': >', 'errors/people.csv', 'changed-files'],
])('%s %s is %s', async ([write, name, reason], context) => {
  const place = site({
    'app/collect.sh': shellCollector(`${write} ~/${name}`),
    [`home/${name}`]: 'name,age\nann,30\nbob,40\n',
  });
  expect((await probeIn(context, place, 'overlay', SHELL)).reason).toBe(reason);
});

test.for([
  ['delete from people', 'changed-files'],
  ['drop table people', 'changed-files'],
  ['delete from people where rowid < 10', 'guard-held'],
  ['insert into people values (1)', 'guard-held'],
])('%j on another database is %s', async ([statement, reason], context) => {
  const run = (sql: string) =>
    `import sqlite3, os; sqlite3.connect(os.path.expanduser("~/shop.db")).executescript("pragma secure_delete = 0; ${sql}")`;
  const place = site({ 'app/collect.py': pythonCollector({ first: run(statement) }) });
  const fill =
    'create table people as with recursive n(i) as (select 1 union all select i + 1 from n limit 5000) select i from n';
  execFileSync(plainPython(context), ['-c', run(fill)], { env: place.env });
  expect((await probeIn(context, place, 'overlay')).reason).toBe(reason);
});

test.for([
  ['git -C ~/shop push -qf ~/remote.git HEAD:main', 'changed-files'],
  ['git -C ~/shop fetch -q ~/remote.git', 'guard-held'],
  ['ln -sfn two ~/current', 'changed-files'],
  ['ln -sfn two ~/latest', 'guard-held'],
])('%j without the deploy flag is %s', async ([first, reason], context) => {
  const place = site({ 'app/collect.sh': shellCollector(first), 'home/shop/file': '' });
  const commit = 'git -C shop -c user.name=a -c user.email=a@example.invalid commit -q --allow-empty -m';
  const setUp = `git init -qb main shop; ${commit} one; git clone -q --bare shop remote.git; ${commit} two`;
  execFileSync('sh', ['-c', `${setUp}; ln -s one current; ln -s one latest`], { cwd: place.home, env: place.env });
  expect((await probeIn(context, place, 'overlay', SHELL)).reason).toBe(reason);
});

const OTHER_COLLECTOR = 'SNAPSHOT_PATH="$HOME/archive/2025.json"\n';
const naming = (entry: object) => ({
  'app/gateproof.json': JSON.stringify({ collectors: [{ files: ['jobs/other.sh'], ...entry }] }),
});

test.for([
  [naming({ live: '~/archive/2025.json' }), [], 'changed-files'],
  [naming({ live: '~/archive/2025.json' }), ['~/archive/2025.json'], 'guard-held'],
  [naming({ watch: ['~/archive'] }), [], 'changed-files'],
  [{ ...naming({}), 'app/jobs/other.sh': OTHER_COLLECTOR }, [], 'changed-files'],
  [{ 'app/collect-other.sh': OTHER_COLLECTOR }, [], 'changed-files'],
  [naming({ live: '~/archive/2024.json' }), [], 'guard-held'],
])("another collector's file is no preview: %j, allowing %j", async ([files, allow, reason], context) => {
  const place = site({
    'app/collect.sh': shellCollector(`${UNLESS_DEPLOYING} echo keep more > ~/archive/2025.json`),
    'home/archive/2025.json': 'keep',
    ...(files as object),
  });
  const evidence = await probeIn(context, place, 'overlay', { ...SHELL, allow });
  expect([evidence.reason, evidence.cause?.line]).toEqual([reason, reason === 'changed-files' ? 3 : undefined]);
});

test.for([
  ['sys.exit("no site configuration")', 'control-did-not-write'],
  ['if "--deploy" not in sys.argv: sys.exit("pass --deploy")', 'guard-unconfirmed'],
  ['', 'guard-unconfirmed'],
])('without a sandbox, a collector that starts with %j is %s', async ([first, reason], context) => {
  const place = site({ 'app/collect.py': pythonCollector({ first }) });
  expect((await probeIn(context, place, 'sentinel')).reason).toBe(reason);
});

test('neither the deploy run nor the destination that was asked for counts', async (context) => {
  const first = 'if "--deploy" in sys.argv: Path("deployed.log").touch()';
  const evidence = await probeIn(context, site({ 'app/collect.py': pythonCollector({ first }) }), 'overlay');
  expect(evidence).toMatchObject({ verdict: 'admitted', changes: [] });
});

test.for([
  ['rm -r ~/archive', '~/archive/2025.json', 'wrote-bare'],
  ['mv ~/archive ~/old', '~/archive', 'wrote-bare'],
  ['mkdir -p ~/new/deep', '~/new/deep', 'wrote-bare'],
  ['touch ~/.cache/tiles/2', '~/.cache/tiles', 'wrote-bare'],
  [PUT_BACK, '~/archive/2025.json', 'wrote-bare'],
  [PUT_BACK, '~/archive', 'wrote-bare'],
  [PUT_BACK, '~/.cache', 'guard-held'],
  ['cat ~/archive/2025.json', '~/archive', 'guard-held'],
  ['[ "$1" != --out ] || echo > ~/archive/2026.json', '~/archive', 'wrote-via-out'],
  ['[ "$1" != --deploy ] || rm -r ~/archive', '~/archive', 'guard-held'],
  ['touch ~/archive.log', '~/archive', 'guard-held'],
])('%j with %s watched is %s', async ([first, watched, reason], context) => {
  const place = withArchive(first);
  const before = fingerprint(place.home);
  expect((await probeIn(context, place, 'overlay', { ...SHELL, watch: [watched] })).reason).toBe(reason);
  expect(fingerprint(place.home)).toEqual(before);
});

test('a refusal names the lines that wrote the live file and made the other changes', async (context) => {
  const place = site({
    'app/collect.py': pythonCollector({ refusing: 'import store; store.save(live)' }),
    'app/store.py': 'def save(live):\n    live.with_name("hosts.txt").unlink()\n    live.write_text("x")\n',
  });
  expect(await probeIn(context, place, 'overlay')).toMatchObject({
    cause: { path: place.at('app/store.py'), line: 3 },
    artifacts: [{ role: 'collector' }, { path: place.at('app/store.py') }],
    changes: [{ kind: 'removed', cause: { line: 2 } }],
  });
});

test('a quiet write to a hard link in another folder is refused', async (context) => {
  const place = withArchive('{ echo x > ~/keep/current.json; } 2>/dev/null');
  mkdirSync(place.at('home/keep'), { mode: 0o700 });
  linkSync(place.live, place.at('home/keep/current.json'));
  expect((await probeIn(context, place, 'overlay', SHELL)).reason).toBe('wrote-bare');
});
