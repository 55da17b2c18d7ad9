import { describe, expect, test } from 'vitest';
import { BOTH_USERS, IS_ROOT, machine, WAYS, withMounts } from './ways';

const MIB = 1024 * 1024;
const FILES = { 'old/a': 'a', 'old/b': 'b', 'again/c': 'c', kept: 'real\n', gone: '' };
const SETUP = {
  network: true,
  script: 'mkdir deps; echo 1 > deps/lib; echo set-up > kept; rm -r gone again old/a; mkdir again',
};
const LOOK = 'cat kept deps/lib; ls . again old | xargs';
const AFTER_SETUP = 'set-up\n1\n.: again deps kept old again: old: b\n';

describe.for(WAYS)('as $user with $bubblewrap', (way) => {
  test.for([{ builds: true }, { builds: false }])(
    'each run starts from the set-up, and lists its own changes (%o)',
    async (request, context) => {
      const runs = [SETUP, `${LOOK}; echo test > kept; rm deps/lib; touch gone`, LOOK, 'mv deps moved'];
      const [, first, second, third] = await machine(context, way, FILES).run(runs, request);
      expect(first).toMatchObject({ stdoutTail: AFTER_SETUP, faults: [] });
      expect(first.summary).toEqual(['removed deps/lib', 'created gone', 'modified kept']);
      expect(first.changes.at(-1)).toMatchObject({ was: 'set-up\n', is: 'test\n' });
      expect(second).toMatchObject({ stdoutTail: AFTER_SETUP, changes: [] });
      expect(third).toMatchObject({ summary: ['renamed deps to moved (1)'], faults: [] });
    },
  );
});

describe.for(BOTH_USERS)('as $user', (way) => {
  test('a second set-up starts from the real state', async (context) => {
    const runs = [SETUP, { network: true, script: 'echo second >> kept' }, 'cat kept'];
    expect((await machine(context, way, FILES).run(runs))[2].stdoutTail).toBe('real\nsecond\n');
  });

  test('a set-up lasts even when what it left running had to be ended', async (context) => {
    const runs = [{ ...SETUP, script: `${SETUP.script}; sleep 60 &`, graceMs: 10 }, LOOK];
    expect((await machine(context, way, FILES).run(runs, { builds: true }))[1].stdoutTail).toBe(AFTER_SETUP);
  });

  test.runIf(IS_ROOT).for(['7.0.0', '5.15.0'])('a set-up works on overlayfs, on Linux %s', async (kernel, context) => {
    const place = machine(context, { ...way, kernel }, FILES, 'mkdir ../upper ../work ../tmp-upper ../tmp-work');
    const asInContainer = `cd ..; mount -t overlay -o lowerdir=home,upperdir=upper,workdir=work home home
      mount -t overlay -o lowerdir=tmp,upperdir=tmp-upper,workdir=tmp-work tmp tmp`;
    const runs = [SETUP, `${LOOK}; rm -r old; mkdir old`, LOOK];
    const results = await place.run(runs, { builds: kernel === '7.0.0' }, withMounts(asInContainer, place.at('bin')));
    expect(results.slice(1)).toMatchObject([
      { stdoutTail: AFTER_SETUP, summary: ['removed old/b'] },
      { stdoutTail: AFTER_SETUP, stderrTail: '' },
    ]);
  });

  test('a build of several GB fits, is not listed, and its report can be read', async (context) => {
    const place = machine(context, way, { 'target/old': '' });
    const script =
      'fallocate -l 3G target/big; echo ok > target/report; ln -s target/report link; find "$TMPDIR" >/dev/null';
    const request = { builds: true, unlisted: [place.at('home/target')] };
    const [result] = await place.run([{ script, read: place.at('home/link') }], request);
    expect(result).toMatchObject({ exitCode: 0, hitWriteLimit: false, summary: ['created link'], read: 'ok\n' });
  });

  test('a build that writes without end is ended', async (context) => {
    const endless = 'while :; do head -c 8M /dev/zero >> big; sleep 0.01; done';
    const [result] = await machine(context, way).run([endless], { builds: true, writeLimitBytes: 4 * MIB });
    expect(result).toMatchObject({ hitWriteLimit: true, timedOut: false });
  });
});
