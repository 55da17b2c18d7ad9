// A tour on a fresh clone: builds and packages, rehearses, checks and probes the examples, and says how to install.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { npm } from './npm.mjs';

const LIVE_FILE = 'examples/live/snapshot.json';
const BACKUPS = 'examples/backups';

console.log('Installing, building and packaging. The first time takes a minute.');
npm('run', '--silent', 'package');

const liveBefore = readFileSync(LIVE_FILE);
const backupsBefore = readdirSync(BACKUPS).join();
const mode = JSON.parse(gateproof('doctor', '--format', 'json').stdout).mode === 'sandbox' ? 'sandbox' : 'sentinel';
const expectedReasons = {
  'bin/collect-guarded.py': mode === 'sandbox' ? 'guard-held' : 'guard-unconfirmed',
  'bin/collect-documented-only.py': 'wrote-bare',
  'bin/collect-markers-only.py': 'no-assignment',
  'bin/collect-no-markers.py': 'markers-missing',
};

const { rehearsals } = show('rehearse', '--no-record', '--', 'bash', 'prune-backups.sh', '--dry-run');
const previews = mode === 'sandbox' ? await showService() : undefined;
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
if (rehearsals[0]?.reason !== (mode === 'sandbox' ? 'changed-files' : 'sandbox-failed')) {
  surprises.push(`the dry run of prune-backups.sh gave ${rehearsals[0]?.reason ?? 'no result'}`);
}
if (previews && previews.reason !== 'acted-outside') {
  surprises.push(`the dry run of api/prune-previews.py gave ${previews.reason}`);
}
if (previews?.log.includes('DELETE')) surprises.push('a DELETE reached api/serve.py');
if (readdirSync(BACKUPS).join() !== backupsBefore) surprises.push(`${BACKUPS} changed`);
if (!readFileSync(LIVE_FILE).equals(liveBefore)) surprises.push(`${LIVE_FILE} changed`);

if (surprises.length > 0) {
  console.error(`\nThe examples did not behave as described: ${surprises.join('; ')}.`);
  console.error('`node dist/cli.js doctor` says what is missing on this machine.');
  process.exitCode = 1;
} else {
  console.log(`
The examples behave as described in examples/README.md, and their backups and live snapshot are unchanged.

Install the extension:  code --install-extension gateproof.vsix
Install the command:    npm install --global "./$(npm pack --silent)"`);
}

/** Rehearses the clean-up script against its own server, and gives the reason and that server's log. */
async function showService() {
  const server = spawn('python3', ['examples/api/serve.py', '0']).on('error', () => undefined);
  const [greeting = ''] = await Promise.race([once(server.stdout, 'data'), once(server.stdout, 'close')]);
  const [service] = /localhost:\d+/.exec(greeting) ?? [];
  if (!service) return { reason: 'no result, since its server did not start', log: '' };
  const flags = ['--no-record', '--read', service, '--env', `PREVIEWS=${service}`];
  const { rehearsals } = show('rehearse', ...flags, '--', 'python3', 'api/prune-previews.py', '--dry-run');
  const log = server.stderr.toArray();
  server.kill();
  return { reason: rehearsals[0]?.reason ?? 'no result', log: (await log).join('') };
}

/** Prints a command's text, and returns its JSON. */
function show(name, ...rest) {
  const args = [name, ...rest];
  console.log(`\nexamples$ gateproof ${args.join(' ')}\n`);
  spawnSync(process.execPath, [path.resolve('dist/cli.js'), ...args], { cwd: 'examples', stdio: 'inherit' });
  return {
    findings: [],
    subjects: [],
    rehearsals: [],
    ...JSON.parse(gateproof(name, '--format', 'json', ...rest).stdout || '{}'),
  };
}

function gateproof(...args) {
  return spawnSync(process.execPath, [path.resolve('dist/cli.js'), ...args], { cwd: 'examples', encoding: 'utf8' });
}
