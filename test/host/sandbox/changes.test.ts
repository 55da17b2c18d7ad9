import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BOTH_USERS, machine, ORDINARY, WAYS } from './ways';

const FILES = {
  note: 'old\n',
  'docs/a': 'a\n',
  'docs/deep/b': 'b\n',
  'other/a': 'z\n',
  ...Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`many/${index}`, `${index}`])),
};
const PREPARE = `ln -s note link; mkfifo pipe; printf 1 > $'caf\\xe9'; head -c 2000000 /dev/zero > large
find . -exec touch -h -d 2020-01-01 {} +`;

const STEPS: [script: string, changes: string[]][] = [
  ['cat note docs/a; ls -R', []],
  ['echo new > note', ['modified note']],
  ['cat note | grep old', []],
  ['echo old > note', ['touched note']],
  ['echo new > note; touch -r large note', ['modified note']],
  ['printf x | dd of=large bs=1 seek=1999999 conv=notrunc; touch -r note large', ['modified large']],
  ['exec 3<>note 4>>large', []],
  ['chmod 600 note; chmod 700 docs', ['mode docs', 'mode note']],
  ['chmod 700 .', ['mode HOME']],
  ['touch docs/lock; rm docs/lock', []],
  ['rm note docs/deep/b', ['removed docs/deep/b', 'removed note']],
  ['rm -r docs', ['removed docs (3)']],
  ['rm -r docs; mkdir docs', ['removed docs/a', 'removed docs/deep (1)']],
  ['rm -r docs; mkdir -p docs/deep; echo a > docs/a', ['touched docs/a', 'removed docs/deep/b']],
  ['rm -r many; mkdir many', Array.from({ length: 40 }, (_, index) => `removed many/${index}`).sort()],
  ['echo x > many/new', ['created many/new']],
  ['mkdir -p new/in; echo x > new/in/c', ['created new', 'created new/in', 'created new/in/c']],
  ['mv note memo', ['renamed note to memo']],
  ['mkdir new; mv note new/', ['created new', 'renamed note to new/note']],
  ['mv docs papers', ['renamed docs to papers (3)']],
  ['mv other/a docs/a', ['modified docs/a', 'removed other/a']],
  [
    'mv docs t; mv other docs; mv t other',
    ['modified docs/a', 'modified other/a', 'renamed docs/deep to other/deep (1)'],
  ],
  ['rm note; mkdir note', ['removed note', 'created note']],
  ['ln note second', ['created second']],
  ['ln -sfn / link; ln -s /etc new', ['modified link', 'created new']],
  ['rm pipe; mkfifo -m 600 new', ['created new', 'removed pipe']],
  [
    'mkdir -p new/in; echo x > new/in/c; chmod 0 new/in/c new/in new',
    ['created new', 'created new/in', 'created new/in/c'],
  ],
  ['echo x > docs/a; chmod 0 docs/a docs', ['mode docs', 'modified docs/a']],
  [
    `echo 2 > $'caf\\xe9'; touch $'caf\\xe8' $'a\\nb' é`,
    ['created a\nb', 'created caf\\xe8', 'modified caf\\xe9', 'created é'],
  ],
  ['trap exit TERM; trap "kill 0" EXIT; sleep 60 & echo new > note', ['modified note']],
  ['sleep 60 & trap "" TERM; kill -- -$$ && echo new > note', ['modified note']],
  ['setsid bash -c "sleep 0.2; echo late > note" >/dev/null 2>&1 &', ['modified note']],
];

describe.for([...WAYS, { ...ORDINARY, kernel: '5.15.0' }])('as $user with $bubblewrap $kernel', (way) => {
  test('each kind of change is seen, and gone in the next run', async (context) => {
    const place = machine(context, way, FILES, PREPARE);
    const results = await place.run(STEPS.map(([script]) => script));
    const seen = results.map(({ summary, exitCode, faults }, index) => [
      STEPS[index][0],
      summary.map((line) => line.replace(place.at('home'), 'HOME')),
      exitCode,
      faults,
    ]);
    expect(seen).toEqual(STEPS.map(([script, changes]) => [script, changes, 0, []]));
  });
});

describe.for(BOTH_USERS)('as $user', (way) => {
  test('a change has both states and both contents, even after a time-out', async (context) => {
    const place = machine(context, way, FILES, 'chmod 640 note');
    const [result] = await place.run([{ script: 'echo newer > note; sleep 600', timeoutMs: 3000 }]);
    const state = (text: string) => ({
      type: 'file',
      bytes: text.length,
      mode: 0o640,
      sha256: createHash('sha256').update(text).digest('hex'),
    });
    expect(result).toMatchObject({
      timedOut: true,
      changes: [{ before: state('old\n'), after: state('newer\n'), was: 'old\n', is: 'newer\n' }],
    });
  });

  test('a file that is written and put back is no change, but is named', async (context) => {
    const script = 'cp -p note ../tmp/saved; echo new > note; mv ../tmp/saved note';
    expect(await machine(context, way, FILES).run([script])).toMatchObject([{ changes: [], reopened: ['note'] }]);
  });

  test("what another program does meanwhile is not the command's change", async (context) => {
    const place = machine(context, way, { ...FILES, log: '0' }, 'touch -d 2020-01-01 log');
    const shared = place.at('shared');
    mkdirSync(shared);
    chmodSync(shared, 0o777);
    const script = `exec 3<>log; ls -l docs; touch docs/mine; mkdir ${shared}/ready; while [ -d ${shared}/ready ]; do sleep 0.02; done`;
    const child = place.start([script], { shared: [shared] });
    onTestFinished(() => void child.kill());
    const output = child.stdout.toArray();
    await expect.poll(() => existsSync(`${shared}/ready`), { timeout: 60_000 }).toBe(true);
    writeFileSync(place.at('home/log'), 'grown');
    writeFileSync(place.at('home/docs/theirs'), '');
    writeFileSync(place.at('home/draft'), 'saved');
    renameSync(place.at('home/draft'), place.at('home/docs/a'));
    rmSync(place.at('home/docs/deep'), { recursive: true });
    rmSync(`${shared}/ready`, { recursive: true });
    const [{ changes }] = JSON.parse(Buffer.concat(await output).toString());
    expect(changes.map((change) => change.path)).toEqual([place.at('home/docs/mine')]);
  });

  test.for([
    'mkdir -p docs/deep/new/er; touch docs/deep/new/er/x docs/y; chmod 0 docs/deep/new',
    'touch docs/y; chmod 700 docs',
    'rm -r docs/deep; mkdir docs/deep',
    'mv docs/deep moved',
    'ln note docs/again',
  ])('the run after `%s` finds all as it was, and lists its own changes', async (script, context) => {
    const look = "find . -printf '%p %m %Ts\\n' | sort";
    const [before, , after, last] = await machine(context, way, FILES).run([look, script, look, 'rm docs/a']);
    expect(after).toMatchObject({ stdoutTail: before.stdoutTail, changes: [] });
    expect(last.summary).toEqual(['removed docs/a']);
  });

  test('a seeded entry is no change, until the command changes it', async (context) => {
    const place = machine(context, way, { ...FILES, 'data/live': 'old', '.venv/cfg': '' });
    const request = {
      seeds: [
        [place.at('home/data/live'), { kind: 'backdated' }],
        [place.at('home/new/deep'), { kind: 'folder' }],
      ],
    };
    const scripts = [
      'true',
      "echo new > data/live; rm -r docs; touch .venv/x new/deep/y $'\\xff'",
      'chmod 600 note',
      'true',
    ];
    expect((await place.run(scripts, request)).map(({ summary }) => summary)).toEqual([
      [],
      ['created .venv/x', 'created \\xff', 'modified data/live', 'removed docs (3)', 'created new/deep/y'],
      ['mode note'],
      [],
    ]);
  });
});
