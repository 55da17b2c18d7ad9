import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gateproof, medians, ratio, timed } from './measure.mjs';

const PYTEST = [
  path.join(process.env.GATEPROOF_TOOLS ?? path.resolve('.tools'), 'python/bin/python3'),
  '-m',
  'pytest',
  '-q',
];

/** A repository whose working tree holds a fix of five hunks. Its suite waits for `seconds`, over 100 tests. */
function fixedProject(folder, seconds) {
  const cwd = path.join(folder, `shop-${seconds}`);
  mkdirSync(cwd);
  const numbers = [1, 2, 3, 4, 5];
  const writeCode = (sign) =>
    writeFileSync(
      path.join(cwd, 'shop.py'),
      numbers.map((n) => `def add_${n}(a):\n    return a ${sign} ${n}\n`).join('\n'),
    );
  writeCode('-');
  const others = `@pytest.mark.parametrize("n", range(100))\ndef test_other(n):\n    time.sleep(${seconds / 100})\n`;
  const targets = numbers.slice(0, 3).map((n) => `def test_add_${n}():\n    assert shop.add_${n}(10) == ${10 + n}\n`);
  writeFileSync(path.join(cwd, 'test_shop.py'), ['import pytest, shop, time\n', others, ...targets].join('\n'));
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=b', '-c', 'user.email=b@example.invalid', ...args], { cwd });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Start');
  writeCode('+');
  return cwd;
}

const verify =
  (cwd, ...flags) =>
  () =>
    timed(gateproof('verify-fix', ...flags, '--', ...PYTEST), { cwd });

export function fixSandbox(_peers, folder) {
  return [0, 10].map((seconds) => {
    const cwd = fixedProject(folder, seconds);
    const [sandboxed, real] = medians(seconds === 0 ? 15 : 1, [verify(cwd), verify(cwd, '--no-isolate')]);
    return ratio(`\`verify-fix\` over \`--no-isolate\`, on a suite that waits ${seconds} s`, sandboxed, real, 1.15);
  });
}

export function fixHunks(_peers, folder) {
  const cwd = fixedProject(folder, 10);
  const [ours, suite] = medians(1, [verify(cwd), () => timed(PYTEST, { cwd })]);
  return [ratio('`verify-fix` of five hunks over two runs of a 10 s suite', ours, 2 * suite, 3)];
}
