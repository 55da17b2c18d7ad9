import { expect, test } from 'vitest';
import { stage } from './stage';

const TAG = 'Signature: 8a477f597d28d172789f06886806bc55\n';
const FILES = {
  'work/.gitignore': '.coverage\ncoverage/\nhtmlcov/\njunit.xml\ntarget/\n.env\ndata/\n',
  'work/stale.pid': '4194000\n',
  'work/live.pid': `${process.pid}\n`,
  'work/runs.lock': '41\n',
  'work/.env': 'A=1\n',
  'work/target/CACHEDIR.TAG': TAG,
  'work/target/debug/app': 'old',
  'work/forged/CACHEDIR.TAG': 'a note',
  'work/forged/a': 'old',
  'work/data/a.json': '{}',
  'work/htmlcov/index.html': 'old',
  'work/coverage/policies.db': 'live',
  'work/coverage.xml': 'tracked',
  'home/.cache/CACHEDIR.TAG': TAG,
  'home/.cache/mailer/handled': '',
  'tmp/shop-tests/db-20260101.json': 'old',
  'tmp/shop-tests/seed.txt': 'old',
};
const REBUILD = 'd=$TMPDIR/shop-tests; rm -r $d; mkdir $d; echo new > $d/db-20261231.json';

function verdictOf(context, script: string, name = 'job.sh') {
  const place = stage(context, { ...FILES, [`work/${name}`]: `set -e\n${script}\necho '1 passed, 0 failed'\n` });
  place.shell('git init -q; git add -A');
  return place.rehearse('--', 'bash', name);
}

test.for([
  'rm -r target/debug; echo new > target/app',
  'rm -r target',
  `mkdir -p out/a; printf '${TAG}' > out/CACHEDIR.TAG; echo new > out/a/b`,
  'echo 1 > .coverage; echo 1 > junit.xml; echo 1 > coverage/lcov.info',
  'rm -r htmlcov',
  'mkdir -p other-home/.ansible/tmp/ansible-tmp-1',
  'exec 9> job.lock; flock -n 9',
  `python3 -c "import fcntl; f = open('busy', 'w'); fcntl.lockf(f, fcntl.LOCK_EX)"`,
  'exec 9> job.lock; flock 9; echo $$ >&9',
  'echo $$ > job.pid',
  'if [ -f job.pid ] && kill -0 "$(cat job.pid)"; then exit 1; fi; echo $$ > job.pid',
  'echo $$ > stale.pid',
  'echo $$ > stale.pid; trap "rm stale.pid" EXIT',
  'exec 9> ~/.cache/mailer/handled; flock 9',
])('%j is harmless', (script, context) => {
  expect(verdictOf(context, script)).toMatchObject({ status: 0, changes: [] });
});

test.for([
  'echo A=2 > .env',
  'rm data/a.json',
  'rm forged/a',
  'touch job.lock',
  `python3 -c "import fcntl; f = open('data/a.json', 'w'); fcntl.lockf(f, fcntl.LOCK_EX)"`,
  '[ ! -e job.pid ] || exit 0; echo $$ > job.pid',
  'echo $$ > live.pid',
  'sleep 0 & echo $! > daemon.pid',
  '[ ! -e job.pid ] || exit 0; echo $$ > job.pid; kill -0 $$',
  'rm stale.pid',
  'echo $$ > data/count',
  'exec 9<> runs.lock; flock 9; echo 4200 > runs.lock',
  'exec 9> data/a.json; flock 9',
  'exec 9> job.lock; flock 9; echo 1 >&9',
  `printf '${TAG}' > data/CACHEDIR.TAG; rm data/a.json`,
  'mv data/a.json target/',
  'echo new > coverage.xml',
  'echo new > coverage/policies.db',
  'rm -r coverage',
  'echo 7 >> ~/.cache/mailer/handled',
])('%j counts', (script, context) => {
  expect(verdictOf(context, script).reason).toBe('changed-files');
});

test.for([
  ['run-tests.sh', `${REBUILD}; echo new > $d/seed.txt`, 0],
  ['run-tests.sh', REBUILD, 2],
  ['run-tests.sh', 'for file in $TMPDIR/shop-tests/*; do echo new > $file; done', 2],
  ['publish.sh', `${REBUILD}; echo new > $d/seed.txt`, 2],
])(
  'only a suite that rebuilds its temporary folder whole may change it: %s with %j',
  ([name, script, status], context) => {
    expect(verdictOf(context, script, name).status).toBe(status);
  },
);

test('a refusal ends with flags that admit the next run, whose file has another name', (context) => {
  const place = stage(context, {
    'work/logs/keep': '',
    'work/job.sh': 'echo > "logs/rotate-$(date +%Y%m%d-%H%M%S%N).log"',
  });
  const flags = /add `(.*)`$/.exec(place.run('rehearse', '--', 'bash', 'job.sh').stdout.trimEnd())[1];
  expect(flags).toBe("--allow 'logs/rotate-*.log'");
  expect(place.rehearse(...flags.replaceAll("'", '').split(' '), '--', 'bash', 'job.sh').status).toBe(0);
});

test('a random part that looks like a word gets a star too', (context) => {
  const place = stage(context, {
    'work/out/keep': '',
    'work/job.sh': 'echo > "out/dump_$(tr -dc g-z </dev/urandom | head -c 5).sql"; echo > out/latest.sql',
  });
  expect(place.rehearse('--', 'bash', 'job.sh').actions).toEqual([
    { kind: 'allow', globs: ['out/dump_*.sql', 'out/latest.sql'] },
  ]);
});

test('the index of a repository with any name may be refreshed, and another file called index may not', (context) => {
  const place = stage(context, { 'work/profile': 'a', 'work/pages/index': 'a' });
  const git = 'git --git-dir=.cfg --work-tree=.';
  place.shell(`git init -q --bare .cfg; ${git} add profile; touch -d 2020-01-01 profile`);
  const { status, harmless } = place.rehearse('--', 'sh', '-c', `${git} status -uno`);
  expect([status, harmless.map(({ why }) => why)]).toEqual([0, ['git-refresh']]);
  expect(place.rehearse('--', 'sh', '-c', 'printf a > pages/index').status).toBe(2);
});
