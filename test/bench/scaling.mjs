import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { atMost, gateproof, medians, ms, peakMegabytes, timed } from './measure.mjs';

const repeated = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const withFindings = (count) => `cat <<EOF\n${repeated(count, (n) => `Run \`tool ${n}\` first.\n`)}EOF\n`;

export function scaling({ configGuess }, folder) {
  const inFile = (make) => (cwd, scale) => {
    writeFileSync(path.join(cwd, 'input.sh'), make(scale));
    return gateproof('check', '--format', 'json');
  };
  const inputs = {
    'file size (1 MB)': inFile((scale) => readFileSync(configGuess, 'utf8').repeat(20 * scale)),
    'heredocs (5,000)': inFile((scale) =>
      repeated(5000 * scale, (n) => `v${n}=1\ncat >f${n} <<EOF\nvalue $v${n}\nEOF\n`),
    ),
    'findings (1,000)': inFile((scale) => withFindings(1000 * scale)),
    'receipts (1,000)': ledgerOf,
  };
  const rows = Object.entries(inputs).map(([name, prepare], index) => {
    const jobs = [1, 10].map((scale) => {
      const cwd = path.join(folder, `${index}-${scale}`);
      mkdirSync(cwd);
      const command = prepare(cwd, scale);
      return () => timed(command, { cwd, exits: [0, 1] });
    });
    const [once, tenfold] = medians(3, jobs);
    return atMost(`Ten times the ${name}`, `${ms(tenfold)} / ${ms(once)}`, tenfold / once, 11);
  });
  return [...rows, pastTheLimit(folder)];
}

function pastTheLimit(cwd) {
  writeFileSync(path.join(cwd, 'findings.sh'), withFindings(625_000));
  const command = gateproof('check', '--format', 'json', 'findings.sh');
  const time = ms(timed(command, { cwd, exits: [1] }));
  return atMost('Peak memory of `check` on 625,000 findings', time, peakMegabytes(command, cwd), 1000, ' MB');
}

/** Each wrong verdict of another pipeline leaves a receipt when it is regraded. */
function ledgerOf(cwd, scale) {
  const run = (log) => ({ log, exitCode: 1 });
  for (const log of ['pytest-fail.log', 'pytest-coverage-bar.log'])
    cpSync(`test/fixtures/test-logs/${log}`, path.join(cwd, log));
  const record = { verdict: 'falsified', parent: run('pytest-fail.log'), patched: run('pytest-coverage-bar.log') };
  writeFileSync(
    path.join(cwd, 'records.jsonl'),
    repeated(1000 * scale, (n) => `${JSON.stringify({ id: `fix-${n}`, ...record })}\n`),
  );
  timed(gateproof('receipts', 'regrade', '--from', 'records.jsonl'), { cwd, exits: [0, 1] });
  return gateproof('receipts', 'list');
}
