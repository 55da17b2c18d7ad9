import { execFileSync } from 'node:child_process';
import { appendFileSync, copyFileSync, mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { atMost, gateproof, medians, peakMegabytes, ratio, timed } from './measure.mjs';

const SMALL_SCRIPT = '#!/bin/sh\nname=$1\ncat <<EOF\nHello $name. Run `tool sync` first.\nEOF\n';
const bareNode = () => timed([process.execPath, '-e', '0']);

export function startUp(_peers, cwd) {
  writeFileSync(path.join(cwd, 'small.sh'), SMALL_SCRIPT);
  const project = path.join(cwd, 'project');
  mkdirSync(project);
  writeFileSync(path.join(project, 'small.sh'), SMALL_SCRIPT);
  copyFileSync('examples/gateproof.json', path.join(project, 'gateproof.json'));
  const input = JSON.stringify({ tool_input: { command: SMALL_SCRIPT } });
  const [node, check, hook, configured, configuredHook] = medians(41, [
    bareNode,
    () => timed(gateproof('check', 'small.sh'), { cwd, exits: [1] }),
    () => timed(gateproof('hook'), { cwd, input, exits: [2] }),
    () => timed(gateproof('check', 'small.sh'), { cwd: project, exits: [1] }),
    () => timed(gateproof('hook'), { cwd: project, input, exits: [2] }),
  ]);
  return [
    ratio('`check` of a small script over `node -e 0`', check, node, 2),
    ratio('The same under a project file', configured, node, 2),
    ratio('`hook` over `node -e 0`', hook, node, 2),
    ratio('The same under a project file', configuredHook, node, 2),
  ];
}

export function probe(_peers, cwd) {
  const live = path.join(process.env.HOME, '.fleet/data/snapshot.json');
  mkdirSync(path.dirname(live), { recursive: true });
  for (const name of ['snapshot.json', 'hosts.txt'])
    copyFileSync(`examples/live/${name}`, path.join(path.dirname(live), name));
  symlinkSync(live, path.join(cwd, 'link.json'));
  const spellings = [live, 'link.json', `${path.dirname(live)}/../data/snapshot.json`, 'elsewhere.json'];
  const legs = [[], ...spellings.map((out) => ['--out', out]), ['--deploy']];
  // A version manager's shim would add its own time to both sides, and flatter the ratio.
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();

  return [
    ['Python', python, 'good-pair/collect.py'],
    ['shell', 'bash', 'sh-guarded/collect.sh'],
  ].map(([language, interpreter, fixture]) => {
    const collector = path.basename(fixture);
    copyFileSync(`test/fixtures/collectors/${fixture}`, path.join(cwd, collector));
    const [ours, plain] = medians(15, [
      () => timed(gateproof('probe', '--mode', 'sandbox', '--interpreter', interpreter, collector), { cwd }),
      () =>
        legs.reduce((sum, args) => sum + timed([interpreter, collector, ...args], { cwd, exits: [0, 2] }), bareNode()),
    ]);
    return ratio(`\`probe\` of a ${language} collector over Node's start and six plain runs`, ours, plain, 2.5);
  });
}

const READLINE_LOOP = `
  let passed = 0;
  require('node:readline')
    .createInterface({ input: require('node:fs').createReadStream(process.argv[1]), crlfDelay: Infinity })
    .on('line', (line) => (passed += / PASSED /.test(line)));
`;

export function classify(_peers, cwd) {
  const log = path.join(cwd, 'large.log');
  const command = gateproof('classify', '--exit-code', '0', log);
  const named = (index) => `tests/test_orders.py::test_total[${index}] PASSED`.padEnd(72);
  const dots = (index) =>
    (index % 3 === 0 ? `tests/test_orders_${index}.py ` : '').padEnd(72, index % 7 ? '.' : '...s');
  const rows = Object.entries({ '`pytest -v` log': named, "log of pytest's default dots": dots }).map(([kind, row]) => {
    writeFileSync(log, '=== test session starts ===\n');
    let count = 0;
    const lines = () => Array.from({ length: 10_000 }, () => `${row(count++)} [ 50%]\n`).join('');
    while (statSync(log).size < 100e6) appendFileSync(log, lines());
    appendFileSync(log, `=== ${count} passed in 91.20s ===\n`);
    const [ours, loop] = medians(5, [() => timed(command), () => timed([process.execPath, '-e', READLINE_LOOP, log])]);
    return ratio(
      `\`classify\` of a 100 MB ${kind} over a \`readline\` loop with one regular expression`,
      ours,
      loop,
      3,
    );
  });
  return [...rows, atMost('Peak memory of that `classify`', '', peakMegabytes(command, cwd), 200, ' MB')];
}
