import { expect, test } from 'vitest';
import { judgeRehearsal } from '../../../server/src/engine/rehearse/judgement';

const IDLE = {
  name: 'safe',
  command: ['job'],
  exitCode: 0,
  timedOut: false,
  durationMs: 1,
  stdoutTail: '',
  stderrTail: '',
  connections: 0,
  faults: [],
  changes: [],
  harmless: [],
  calls: [],
} as const;
const SETTINGS = { safe: ['job'], env: {}, armedEnv: {}, allow: [], okExit: [1], timeoutSeconds: 9, network: false };

const wrote = { changes: [{ path: '/a', kind: 'removed' }] };
const acted = { calls: [{ command: ['git', 'push'], effect: 'changes' }] };
const read = { calls: [{ command: ['kubectl', 'get'], effect: 'reads' }] };
const timedOut = { timedOut: true, exitCode: null };

function judge(safe: object, armed?: object) {
  const runs = { safe: { ...IDLE, ...safe }, armed: armed && { ...IDLE, ...armed } };
  return judgeRehearsal({ ...runs, settings: SETTINGS, origin: 'command', show: String });
}

test.each([
  ['could-not-run', { ...wrote, overLimit: true }, wrote],
  ['changed-files', { ...wrote, ...acted, ...timedOut }, wrote],
  ['acted-outside', { ...acted, ...timedOut, connections: 1 }, wrote],
  ['timed-out', { ...timedOut, connections: 1 }, undefined],
  ['needs-outside', { ...read, exitCode: 2 }, wrote],
  ['could-not-run', { faults: ['A rename failed.'] }, wrote],
  ['could-not-run', { exitCode: 2 }, wrote],
  ['nothing-changed', { exitCode: 1, harmless: wrote.changes }, undefined],
  ['control-did-not-write', {}, { ...read, connections: 1, harmless: wrote.changes }],
  ['guard-held', {}, acted],
  ['guard-held', {}, { ...wrote, ...timedOut }],
])('%s for a safe run %j and an armed run %j', (reason, safe, armed) => {
  expect(judge(safe, armed).reason).toBe(reason);
});

test.each([
  { exitCode: 127 },
  { exitCode: 2, stderrTail: 'Traceback (most recent call last):\nKeyError' },
  { exitCode: 2, stderrTail: 'job.sh: line 3: $1: unbound variable\n' },
])('a crash is never answered with --ok-exit: %j', (safe) => {
  expect(judge(safe).nextStep).toBe('Mend the error in its output, and rehearse again.');
});
