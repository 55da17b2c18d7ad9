// A tour on a fresh clone: builds and packages, checks and probes the examples, and says how to install.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { npm } from './npm.mjs';

const LIVE_FILE = 'examples/live/snapshot.json';

console.log('Installing, building and packaging. The first time takes a minute.');
npm('run', '--silent', 'package');

const liveBefore = readFileSync(LIVE_FILE);
const mode = JSON.parse(gateproof('doctor', '--format', 'json').stdout).mode === 'sandbox' ? 'sandbox' : 'sentinel';
const expectedReasons = {
  'bin/collect-guarded.py': mode === 'sandbox' ? 'guard-held' : 'guard-unconfirmed',
  'bin/collect-documented-only.py': 'wrote-bare',
  'bin/collect-markers-only.py': 'no-assignment',
  'bin/collect-no-markers.py': 'markers-missing',
};

const { findings } = show('check');
if (mode === 'sentinel') console.log('\nThere is no sandbox here, so these dummy collectors run in sentinel mode.');
const { subjects } = show('probe', '--no-record', '--mode', mode, ...Object.keys(expectedReasons));

const surprises = Object.entries(expectedReasons).flatMap(([file, expected]) => {
  const { reason = 'no result' } = subjects.find((subject) => subject.path === file) ?? {};
  return reason === expected ? [] : [`${file} gave ${reason} in place of ${expected}`];
});
if (!findings.some((finding) => finding.path === 'handover.sh' && finding.rule === 'heredoc/backtick-runs')) {
  surprises.push('the heredoc in handover.sh was not reported');
}
if (!readFileSync(LIVE_FILE).equals(liveBefore)) surprises.push(`${LIVE_FILE} changed`);

if (surprises.length > 0) {
  console.error(`\nThe examples did not behave as described: ${surprises.join('; ')}.`);
  console.error('`node dist/cli.js doctor` says what is missing on this machine.');
  process.exitCode = 1;
} else {
  console.log(`
The examples behave as described in examples/README.md, and their live snapshot is unchanged.

Install the extension:  code --install-extension gateproof.vsix
Install the command:    npm install --global "./$(npm pack --silent)"`);
}

/** Prints a command's text, and returns its JSON. */
function show(...args) {
  console.log(`\nexamples$ gateproof ${args.join(' ')}\n`);
  spawnSync(process.execPath, [path.resolve('dist/cli.js'), ...args], { cwd: 'examples', stdio: 'inherit' });
  return { findings: [], subjects: [], ...JSON.parse(gateproof(...args, '--format', 'json').stdout || '{}') };
}

function gateproof(...args) {
  return spawnSync(process.execPath, [path.resolve('dist/cli.js'), ...args], { cwd: 'examples', encoding: 'utf8' });
}
