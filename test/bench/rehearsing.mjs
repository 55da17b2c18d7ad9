import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { atMost, gateproof, medians, ms, timed } from './measure.mjs';

const ratio = (work, ours, theirs, limit) => atMost(work, `${ms(ours)} / ${ms(theirs)}`, ours / theirs, limit);

export function rehearsing(_peers, cwd) {
  const homeWith = (count) => {
    const home = path.join(cwd, `home-${count}`);
    mkdirSync(home);
    for (let index = 0; index < count; index++) writeFileSync(path.join(home, `${index}.txt`), 'text\n');
    return home;
  };
  const [small, large] = [homeWith(100), homeWith(100_000)];
  const work = path.join(cwd, 'work');
  mkdirSync(work);
  const rehearsal = (HOME, command, exits) => () =>
    timed(gateproof('rehearse', '--', ...command), { cwd: work, env: { ...process.env, HOME }, exits });
  const writing = (count) => ['bash', '-c', `for ((n = 0; n < ${count}; n++)); do echo text > ~/new-$n.txt; done`];

  const [node, inSmall, inLarge] = medians(21, [
    () => timed([process.execPath, '-e', '0']),
    rehearsal(small, ['true'], [0]),
    rehearsal(large, ['true'], [0]),
  ]);
  const [few, many] = medians(3, [rehearsal(small, writing(1000), [2]), rehearsal(small, writing(10_000), [2])]);
  return [
    ratio('`rehearse -- true` over `node -e 0`', inSmall, node, 5),
    ratio('The same with 100,000 files in HOME, over 100', inLarge, inSmall, 1.5),
    ratio('A rehearsal with 10,000 changes, over 1,000', many, few, 11),
  ];
}

/** A part of this project's own suite. */
export function suite() {
  const command = [
    process.execPath,
    'node_modules/vitest/vitest.mjs',
    'run',
    '--project',
    'unit',
    'test/engine/test-log',
  ];
  const [plain, rehearsed] = medians(5, [
    () => timed(command),
    () => timed(gateproof('rehearse', '--no-record', '--timeout', '300', '--', ...command)),
  ]);
  return [ratio('An admitted vitest suite, over its plain run', rehearsed, plain, 1.3)];
}
