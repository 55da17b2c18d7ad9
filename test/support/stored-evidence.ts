import path from 'node:path';
import { sha256 } from '../../server/src/engine/text/digest';

const UNHINDERED = { calls: [], requests: [], hindrances: [] };
const unchanged = (file: string) => ({ path: file, before: { exists: false }, after: { exists: false }, changed: [] });

/** The least evidence of an admitted collector, whose live file lies beside it. */
export function probeEvidence(file: string, fields = {}) {
  const livePath = path.join(path.dirname(file), 'snapshot.json');
  const digest = { sha256: sha256(file), bytes: 1, lines: 1 };
  const output = { exitCode: 0, timedOut: false, durationMs: 1, stdoutTail: '', stderrTail: '', wrote: false };
  const live = unchanged(livePath);
  return {
    path: file,
    verdict: 'admitted',
    reason: 'guard-held',
    detail: 'The guard held.',
    mode: 'sandbox',
    digest,
    settingsSha256: sha256(''),
    sourceCheck: { outcome: 'passed', missingMarkers: [] },
    livePath,
    legs: [{ name: 'bare', outcome: 'passed', command: ['python3'], ...output, ...UNHINDERED, standIn: live, live }],
    artifacts: [
      { role: 'collector', path: file, digest, deployed: { path: '/srv/collect.py', digest, identical: true } },
    ],
    notes: [],
    recordedAt: '2026-01-01T00:00:00.000Z',
    gateVersion: '0.1.0',
    ...fields,
  };
}

/** The same with one run of a suite that printed `log`, and that the gate took for `outcome` whatever it says. */
export function gateEvidence(file: string, { log, exitCode, outcome, repeat = 1, pair, ...fields }) {
  const probed = probeEvidence(file, fields);
  const [passed, reason] = outcome === 'passed' ? [true, 'tests-pass'] : [false, 'clean'];
  const run = {
    number: 1,
    outcome,
    exitCode,
    durationMs: 1,
    passed,
    reason,
    runner: 'pytest',
    lines: [],
    outputTail: '',
    counts: { passed: 0, failed: 0, errors: 0, skipped: 0 },
    logSha256: sha256(log),
    maskedSha256: sha256(log),
    live: unchanged(probed.livePath),
    watched: [],
    ...UNHINDERED,
  };
  return { ...probed, gate: { outcome, reason, detail: 'It ran.', suite: ['pytest'], repeat, runs: [run], pair } };
}
