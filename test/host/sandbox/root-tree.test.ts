import { createServer } from 'node:net';
import { chmodSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { pythonCollector } from '../../support/collector-site';
import { need } from '../../support/tools';
import { IS_ROOT, machine, ORDINARY, withMounts } from './ways';

const MOUNT = 'mount -t tmpfs -o mode=777 dummy site/disk';

describe.runIf(IS_ROOT)("an ordinary user's folder that holds a mount", () => {
  test('shows its files and links, and lists what changes among them', async (context) => {
    const files = { 'site/a': 'a', 'site/b': 'b', 'site/disk/.keep': '' };
    const place = machine(context, ORDINARY, files, 'ln -s a site/link; truncate -s 1G site/large');
    const script = 'cd site; cat link; stat -c %s large; mv a c; echo x >> b; mkdir new';
    expect(await place.run([script, 'cat site/[ab]'], {}, withMounts(MOUNT, place.at('bin')))).toMatchObject([
      { stdoutTail: 'a1073741824\n', summary: ['modified site/b', 'renamed site/a to site/c', 'created site/new'] },
      { stdoutTail: 'ab', changes: [] },
    ]);
  });

  test('is read-only when it has too many files, and its sockets lead nowhere', async (context) => {
    const prepare = 'mkdir -p site/disk site/sub; cd site; seq 1200 | xargs touch';
    const place = machine(context, ORDINARY, {}, prepare);
    const server = createServer().listen(place.at('home/site/agent.sock'));
    onTestFinished(() => void server.close());
    chmodSync(place.at('home/site/agent.sock'), 0o777);
    const script = 'cd site; ls | wc -l; test -S agent.sock || echo cut; touch sub/x disk/y; rm 7';
    const [result] = await place.run([script], {}, withMounts(MOUNT, place.at('bin')));
    expect(result).toMatchObject({
      stdoutTail: '1203\ncut\n',
      summary: ['created site/disk/y', 'created site/sub/x'],
      faults: [{ code: 'EROFS', path: 'site/7' }],
    });
  });
});

const FROM_TMP = 't = Path(tempfile.mkstemp()[1]); t.write_text("x"); os.replace(t, live)';

const FROM_FIXED = 't = Path("/var/tmp/gateproof-test-staged.json"); t.write_text("x"); os.replace(t, live)';

test.for([
  ['holds', {}, 'guard-held'],
  ['renames a temporary file onto it', { refusing: FROM_TMP }, 'wrote-bare'],
  [
    'deploys by such a rename',
    {
      first: `import sys, os; from pathlib import Path\nif '--deploy' in sys.argv:\n    live = Path.home() / '.fleet/data/snapshot.json'; ${FROM_FIXED}; sys.exit()`,
    },
    'guard-held',
  ],
  ['renames its folder', { refusing: 'live.parent.rename(live.parent.with_name("old"))' }, 'wrote-bare'],
  [
    'creates and removes another name of it',
    { refusing: 'os.link(live, f"{live}2"); os.unlink(f"{live}2")' },
    'wrote-bare',
  ],
] as const)('an ordinary user probes a collector that %s', ([, parts, reason], context) => {
  need(context, 'python3');
  const source = pythonCollector({ first: 'import tempfile', ...parts });
  const { at, gateproof } = machine(context, ORDINARY, { '.fleet/data/snapshot.json': 'old', 'collect.py': source });
  // HOME and TMPDIR then lie under two overlays, as /home and /tmp do.
  const env = { TMPDIR: '/var/tmp' };
  const [subject] = gateproof(['probe', 'collect.py', '--no-record', '--format', 'json'], at('home'), env).subjects;
  expect(subject.reason, subject.detail).toBe(reason);
});

test('an ordinary user renames files between top-level folders, in both directions', async (context) => {
  const place = machine(context, ORDINARY, { 'data/old': 'a', 'data/kept': 'b', 'data/sub/c': 'c' });
  const script = `python3 -c "import os; os.rename('data/old', '/var/tmp/gateproof-test-old')
open('/var/tmp/gateproof-test-new', 'w').close(); os.rename('/var/tmp/gateproof-test-new', 'data/new')" && cat data/kept data/sub/c`;
  const [result] = await place.run([script]);
  expect(result).toMatchObject({ exitCode: 0, stdoutTail: 'bc', faults: [] });
  expect(result.summary.toSorted()).toEqual(['created data/new', 'renamed data/old to /var/tmp/gateproof-test-old']);
});
