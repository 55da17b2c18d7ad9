import { copyFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { atMost, gateproof, medians, ms, peakMegabytes, percentile, ratio, timed } from './measure.mjs';

const TREE_SIZE = 8000;

const sizeOf = (file) => statSync(file).size;
const cycled = (files, count) => Array.from({ length: count }, (_, index) => files[index % files.length]);

export function tree({ scripts, shfmt }, cwd) {
  return [
    overShfmt(cycled(scripts, TREE_SIZE), shfmt, cwd, 3),
    atMost('Peak memory of that `check`', '', peakMegabytes(gateproof('check'), cwd), 300, ' MB'),
  ];
}

export function smallTree({ smallScripts, shfmt }, cwd) {
  return [overShfmt(cycled(smallScripts, 10 * smallScripts.length), shfmt, cwd, 7)];
}

export function largeScript({ scripts }, cwd) {
  const texts = scripts.map((file) => `f() {\n${readFileSync(file, 'utf8')}\n}\n`);
  let text = '#!/bin/bash\n';
  for (let index = 0; text.length < 15e6; index++) text += texts[index % texts.length];
  writeFileSync(path.join(cwd, 'large.sh'), text);
  const command = gateproof('check', 'large.sh');
  const time = ms(timed(command, { cwd, exits: [0, 1] }));
  return [atMost('Peak memory of `check` on one script of 15 MB', time, peakMegabytes(command, cwd), 500, ' MB')];
}

function layOut(files, cwd) {
  for (const [index, file] of files.entries()) {
    const folder = path.join(cwd, String(Math.floor(index / 100)));
    mkdirSync(folder, { recursive: true });
    copyFileSync(file, path.join(folder, `${index}.sh`));
  }
}

function overShfmt(files, shfmt, cwd, rounds) {
  layOut(files, cwd);
  const [ours, theirs] = medians(rounds, [
    () => timed(gateproof('check'), { cwd, exits: [0, 1] }),
    () => timed([shfmt, '-l', '.'], { cwd, exits: [0, 1] }),
  ]);
  const sizes = files.map(sizeOf);
  const total = sizes.reduce((sum, size) => sum + size) / 1e6;
  const shape = `median ${(percentile(sizes, 0.5) / 1000).toFixed(1)} KB, ${total.toFixed(0)} MB`;
  return ratio(
    `\`check\` over shfmt, ${files.length} copies of ${new Set(files).size} scripts (${shape})`,
    ours,
    theirs,
    1.25,
  );
}
