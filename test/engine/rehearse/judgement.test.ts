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
  requests: [],
  hindrances: [],
  changes: [],
  harmless: [],
  calls: [],
} as const;
const SETTINGS = { safe: ['job'], env: {}, armedEnv: {}, allow: [], okExit: [1], timeoutSeconds: 9, network: false };

const wrote = { changes: [{ path: '/a', kind: 'removed' }] };
const acted = { calls: [{ command: ['git', 'push'], effect: 'changes' }] };
const read = { calls: [{ command: ['kubectl', 'get'], effect: 'reads' }] };
const hindered = (kind) => ({ hindrances: [{ kind, detail: 'It was hindered.' }] });
const timedOut = { timedOut: true, exitCode: null, ...hindered('timed-out') };
const asked = (outcome, effect, more = {}) => ({
  requests: [{ service: 'db:5432', summary: 'x', outcome, effect, ...more }],
});
const blocked = asked('blocked', 'reads');

function judge(safe: object, armed?: object) {
  const runs = { safe: { ...IDLE, ...safe }, armed: armed && { ...IDLE, ...armed } };
  return judgeRehearsal({ ...runs, settings: SETTINGS, origin: 'command', show: String });
}

test.each([
  ['could-not-run', { ...wrote, ...hindered('over-limit') }, wrote],
  ['changed-files', { ...wrote, ...acted, ...timedOut }, wrote],
  ['acted-outside', { ...acted, ...timedOut, ...blocked }, wrote],
  ['timed-out', { ...timedOut, ...blocked }, undefined],
  ['needs-outside', { ...read, exitCode: 2 }, wrote],
  ['could-not-run', hindered('sandbox'), wrote],
  ['could-not-run', { exitCode: 2 }, wrote],
  ['nothing-changed', { exitCode: 1, harmless: wrote.changes }, undefined],
  ['control-did-not-write', {}, { ...read, ...blocked, harmless: wrote.changes }],
  ['guard-held', {}, acted],
  ['acted-outside', asked('held', 'changes'), wrote],
  ['needs-outside', blocked, wrote],
  ['needs-outside', { calls: [{ command: ['helm', 'frob'], effect: 'unknown' }] }, wrote],
  ['could-not-run', hindered('service'), wrote],
  ['could-not-run', { exitCode: 1, ...hindered('unfinished') }, wrote],
  ['guard-held', asked('rolled-back', 'changes'), asked('held', 'changes')],
  ['guard-held', asked('rolled-back', 'changes', { inDoubt: true }), asked('held', 'changes')],
  ['could-not-run', asked('rolled-back', 'changes', { inDoubt: true }), wrote],
  ['control-did-not-write', asked('sent', 'reads'), asked('rolled-back', 'changes')],
  ['unchecked-traffic', asked('sent', 'unknown', { unchecked: true }), wrote],
  ['guard-held', {}, { ...wrote, ...timedOut }],
])('%s for a safe run %j and an armed run %j', (reason, safe, armed) => {
  expect(judge(safe, armed).reason).toBe(reason);
});

test.each([
  { exitCode: 139 },
  { exitCode: 2, hindrances: [{ kind: 'unfinished', detail: 'It printed `usage: job FILE`.' }] },
])('a run that stopped short is never answered with --ok-exit: %j', (safe) => {
  expect(judge(safe).nextStep).toBe('Mend what its output shows, and rehearse again.');
});
