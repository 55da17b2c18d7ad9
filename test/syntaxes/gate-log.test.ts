import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FIX_REASONS } from '../../server/src/engine/fix/reasons';
import { PROBE_REASONS } from '../../server/src/engine/collector/reasons';
import { REHEARSAL_REASONS } from '../../server/src/engine/rehearse/reasons';
import { RUN_REASONS } from '../../server/src/engine/test-log/reasons';
import { gateproof } from '../support/cli';
import { ROOT, scratch } from '../support/folders';
import { need } from '../support/tools';
import { ourTokens } from './tokenize';

const tokensOf = (text: string) => ourTokens('text.gateproof-log', text);

/** The tokens of what the real command prints in a copy of the examples. */
async function tokensOfRun(context, ...args: string[]) {
  need(context, 'bubblewrap');
  need(context, 'python3');
  const cwd = scratch();
  cpSync(path.join(ROOT, 'examples'), cwd, { recursive: true, filter: (file) => !file.endsWith('.gateproof') });
  const { stdout, stderr } = gateproof(args, { cwd });
  return tokensOf(stderr + stdout);
}

test('a refusal: verdict, reason, steps, digests and readings', async (context) => {
  expect(await tokensOfRun(context, 'probe', 'bin/collect-documented-only.py')).toEqual(
    expect.arrayContaining([
      [expect.stringMatching(/^collector +source +no flags/), 'markup.heading.table'],
      ['ok', 'markup.inserted.step'],
      ['WROTE', 'markup.deleted.step'],
      ['-', 'comment.other.not-reached'],
      ['refused', 'markup.deleted.verdict'],
      ['wrote-bare', 'entity.name.type.reason'],
      ['`--deploy`', 'markup.inline.raw'],
      ['Live before', 'variable.other.label'],
      [expect.stringMatching(/^[0-9a-f]{64}$/), 'constant.other.digest'],
      [expect.stringMatching(/^\d{19}$/), 'constant.numeric.reading'],
      ['ns', 'keyword.other.unit'],
      ['unchanged', 'markup.inserted.delta'],
    ]),
  );
});

test('a gate that passes has nothing in red', async (context) => {
  const tokens = await tokensOfRun(context, 'gate', 'bin/collect-guarded.py', '--', 'python3', 'selftest.py');
  expect(tokens).toEqual(
    expect.arrayContaining([
      ['OK', 'markup.inserted.verdict'],
      ['admitted', 'markup.inserted.verdict'],
      ['passed', 'markup.inserted.verdict'],
      ['tests-pass', 'entity.name.type.reason'],
      ['no change', 'markup.inserted.delta'],
      [expect.stringMatching(/^[0-9a-f]{8}…$/), 'constant.other.digest'],
    ]),
  );
  expect(tokens.filter(([, scope]) => scope.startsWith('markup.deleted'))).toEqual([]);
});

test('a gate whose suite changes a watched file', async (context) => {
  const suite = ['sh', '-c', 'echo more >> live/snapshot.json; echo "1 passed, 0 failed"'];
  expect(await tokensOfRun(context, 'gate', 'bin/collect-guarded.py', '--', ...suite)).toEqual(
    expect.arrayContaining([
      ['failed', 'markup.deleted.verdict'],
      ['watched-path-changed', 'entity.name.type.reason'],
      ['changed', 'markup.deleted.delta'],
    ]),
  );
});

test('every reason id is known', async () => {
  const ids = [PROBE_REASONS, REHEARSAL_REASONS, RUN_REASONS, FIX_REASONS].flatMap(Object.keys);
  const tokens = await tokensOf(ids.map((id) => `a.py: (${id})`).join('\n'));
  expect(tokens).toEqual(ids.map((id) => [id, 'entity.name.type.reason']));
});

test("file names, prose and a program's output are no verdicts", async () => {
  expect(await tokensOf('admitted.py bin/refused not-admitted, a clean timeout held')).toEqual([]);
  expect(await tokensOf('  | OK admitted (guard-held)')).toEqual([
    ['| OK admitted (guard-held)', 'comment.line.output'],
  ]);
});
