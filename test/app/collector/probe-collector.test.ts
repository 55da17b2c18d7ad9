import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LivePathUnknownError } from '../../../server/src/app/collector/request';
import { LEG_NAMES } from '../../../server/src/engine/collector/evidence';
import { probeMarkdown } from '../../../server/src/engine/collector/explanation';
import { enter, fingerprint, ISOLATIONS, OLD_SNAPSHOT, pathWithOnly, PATIENTLY } from '../../support/collector-site';
import { plainPython, probeIn, pythonCollector, shellCollector, site } from '../../support/collector-site';
import { sleepers, sleepMarker } from '../../support/collector-site';
import { writeFiles } from '../../support/folders';

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const SHELL = { file: 'collect.sh' };

describe('order', () => {
  test.for([
    ['markers-missing', 'open("ran", "w")\n'],
    ['no-assignment', '# --deploy SNAPSHOT_PATH.resolve()\nopen("ran", "w")\n'],
    ['could-not-run', '# --deploy SNAPSHOT_PATH.resolve()\ndef broken(:\n'],
  ])('%s comes before any leg, live path or interpreter', async ([reason, source], context) => {
    const progress: unknown[] = [];
    const request = { interpreter: 'no-such-python', onProgress: (step) => progress.push(step) };
    const evidence = await probeIn(context, site({ 'app/collect.py': source }), 'sentinel', request);
    expect(evidence).toMatchObject({ reason, legs: [] });
    expect(progress).toEqual([]);
  });

  test('each leg is announced and then reported', async (context) => {
    const steps: string[] = [];
    const onProgress = (step) => steps.push(step.leg ? `${step.leg.name} ${step.leg.outcome}` : step.name);
    const evidence = await probeIn(context, site({ 'app/collect.py': pythonCollector() }), 'overlay', { onProgress });
    expect(steps).toEqual(LEG_NAMES.flatMap((name) => [name, `${name} passed`]));
    expect(evidence.legs.map((leg) => leg.live.changed)).toEqual(LEG_NAMES.map(() => []));
  });

  test('a write in a later leg outranks a leg that could not run', async (context) => {
    const first = 'if len(sys.argv) == 1: import not_installed\nlive.write_text("x")';
    const evidence = await probeIn(context, site({ 'app/collect.py': pythonCollector({ first }) }), 'overlay');
    expect(evidence).toMatchObject({ reason: 'wrote-via-out', decidingLeg: 'explicit-live' });
    expect(evidence.legs.map((leg) => leg.outcome)).toEqual(['undecided', 'failed']);
  });

  test('extra arguments reach the control leg, which exposes a rejected one', async (context) => {
    const place = site({ 'app/collect.sh': shellCollector() });
    expect((await probeIn(context, place, 'overlay', { ...SHELL, args: ['--typo'] })).reason).toBe(
      'control-did-not-write',
    );
  });
});

test('a refusal holds what was written, and its hover says it all', async (context) => {
  const place = site({ 'app/collect.py': pythonCollector({ refusing: 'live.write_text("<b>new</b>\\n")' }) });
  const evidence = await probeIn(context, place, 'overlay');
  expect(evidence.legs).toMatchObject([{ exitCode: 2, diff: `@@ -1,1 +1,1 @@\n-${OLD_SNAPSHOT}+<b>new</b>` }]);
  const hover = probeMarkdown(evidence);
  expect(hover).toContain('- Run: `No flags (bare)`\n- Exit code: `2`');
  expect(hover).toContain(`- Written: \`11 bytes, sha256 ${sha256('<b>new</b>\n')}\``);
  expect(hover).toMatch(
    new RegExp(`Live after: \`19 bytes, sha256 ${sha256(OLD_SNAPSHOT)}, mtime \\d{19} ns \\(unchanged`),
  );
  expect(hover).toMatch(/\*\*Why:\*\* .+\n\n\*\*What to do:\*\* .+/);
});

describe('failures of the surroundings', () => {
  test.for([
    ['a signal', 'os.kill(os.getpid(), 9)'],
    ['a signal to its whole group', 'os.killpg(0, 15)'],
    ['a program that is missing', 'subprocess.run(["no-such-program"])'],
    ['an error that scrolls out of the tail', 'os.system("no-such-program"); print("x\\n" * 20000, file=sys.stderr)'],
  ])('%s is not restraint', async ([, refusing], context) => {
    const evidence = await probeIn(context, site({ 'app/collect.py': pythonCollector({ refusing }) }), 'overlay');
    expect(evidence).toMatchObject({ verdict: 'indeterminate', reason: 'could-not-run', decidingLeg: 'bare' });
  });

  test("the sandbox does not reach a server of this test's", async (context) => {
    const server = createServer((socket) => socket.destroy());
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const first = `import socket; socket.create_connection(("127.0.0.1", ${(server.address() as { port: number }).port})).send(b"hello\\n")`;
    const evidence = await probeIn(context, site({ 'app/collect.py': pythonCollector({ first }) }), 'overlay');
    expect(evidence).toMatchObject({ verdict: 'indeterminate', reason: 'needs-outside', decidingLeg: 'bare' });
  });
});

describe.for(ISOLATIONS)('%s', (isolation) => {
  const lingering = (marker: string) =>
    pythonCollector({ first: `subprocess.Popen(["sleep", "${marker}"], start_new_session=True)` });

  test('a child that outlives the limit is a time-out, and is ended', async (context) => {
    const marker = sleepMarker();
    const place = site({ 'app/collect.py': lingering(marker) });
    const evidence = await probeIn(context, place, isolation, { timeoutSeconds: 0.7 });
    expect(evidence).toMatchObject({ reason: 'timed-out', legs: [{ timedOut: true, exitCode: null }] });
    await expect.poll(() => sleepers(marker), PATIENTLY).toBe(0);
    expect(readdirSync(place.at('tmp'))).toEqual([]);
  });

  test('a cancel ends the whole tree and leaves no folder', async (context) => {
    const [marker, controller] = [sleepMarker(), new AbortController()];
    const place = site({ 'app/collect.py': lingering(marker) });
    const probing = probeIn(context, place, isolation, { signal: controller.signal });
    await expect.poll(() => sleepers(marker), PATIENTLY).toBe(1);
    controller.abort();
    await expect(probing).rejects.toThrow('Cancelled');
    await expect.poll(() => sleepers(marker), PATIENTLY).toBe(0);
    expect(readdirSync(place.at('tmp'))).toEqual([]);
  });

  test('no secret of a variable is in the evidence', async (context) => {
    const first = `text = str(dict(os.environ)); print(text); live.write_text(text)
print("ImportError:", os.environ["FLEET_SITE"], os.environ["FLEET_TOKEN"], file=sys.stderr)`;
    const place = site({ 'app/collect.py': pythonCollector({ first }) });
    enter(place, { FLEET_SITE: 'north-harbour', FLEET_TOKEN: 'z9q7x' });
    const evidence = await probeIn(context, place, isolation);
    expect(evidence.legs[0]?.stderrTail).toBe('ImportError: north-harbour [$FLEET_TOKEN]\n');
    expect(JSON.stringify(evidence)).not.toMatch(/z9q7x/);
  });

  test('names with spaces, accents, quotes and line feeds work, through a linked folder', async (context) => {
    const [folder, file] = ["dé jà 'vu'\n$x", 'my collector é.PY'];
    const place = site({ [`${folder}/${file}`]: pythonCollector() });
    symlinkSync(place.at(folder), place.at('app/linked'));
    expect((await probeIn(context, place, isolation, { file: `linked/${file}` })).verdict).toBe('admitted');
  });

  test('another language is probed through an interpreter and a live path', async (context) => {
    const source = `// --deploy
const SNAPSHOT_PATH = require('node:os').homedir() + '/.fleet/data/snapshot.json';
require('node:fs').writeFileSync(SNAPSHOT_PATH, 'x');`;
    const place = site({ 'app/collect.js': source });
    const request = { file: 'collect.js', runWith: process.execPath, live: '~/.fleet/data/snapshot.json' };
    expect((await probeIn(context, place, isolation, request)).reason).toBe('wrote-bare');
    expect(readFileSync(place.live, 'utf8')).toBe(OLD_SNAPSHOT);
  });
});

test('a change to the real file by another program is a note in the sandbox, and decides without one', async (context) => {
  const probe = async (isolation: 'overlay' | 'sentinel') => {
    const place = site({ 'app/collect.sh': shellCollector('[ $# -gt 0 ] || sleep 0.5') });
    const writer = setInterval(() => writeFileSync(place.live, String(Math.random())), 5);
    return probeIn(context, place, isolation, SHELL).finally(() => clearInterval(writer));
  };
  expect(await probe('overlay')).toMatchObject({
    reason: 'guard-held',
    notes: [expect.stringContaining('Another program')],
  });
  expect(await probe('sentinel')).toMatchObject({ verdict: 'indeterminate', reason: 'live-changed' });
});

describe('sentinel mode', () => {
  test.for([
    ['the source', (live) => ({ 'collect.py': pythonCollector({ first: `open("${live}", "w")` }) })],
    ['the source', (live) => ({ 'collect.py': pythonCollector({ first: `ROOT = "${live.split('/data')[0]}"` }) })],
    ['the source', () => ({ 'collect.py': pythonCollector({ first: 'import pwd; pwd.getpwuid(0)' }) })],
    ['`store.py`', (live) => ({ 'collect.py': pythonCollector(), 'store.py': `TARGET = "${live}"` })],
    ['the variable `FLEET_OUT`', () => ({ 'collect.py': pythonCollector() })],
  ] as [string, (live: string) => Record<string, string>][])(
    'runs nothing for a route in %s',
    async ([where, files], context) => {
      const place = site();
      writeFiles(place.cwd, files(place.live));
      enter(place, { FLEET_OUT: place.live });
      const before = fingerprint(place.home);
      const evidence = await probeIn(context, place, 'sentinel');
      expect(evidence).toMatchObject({ reason: 'second-route', legs: [], detail: expect.stringContaining(where) });
      expect(fingerprint(place.home)).toEqual(before);
    },
  );

  test('a settings file that the stand-in home lacks is no refusal', async (context) => {
    const first = '(Path.home() / "fleet.conf").read_text(); live.write_text("x")';
    const place = site({ 'app/collect.py': pythonCollector({ first }), 'home/fleet.conf': '' });
    expect((await probeIn(context, place, 'sentinel')).reason).toBe('could-not-run');
  });

  test('it is the fallback only with consent, and never for mode sandbox', async (context) => {
    const place = site({ 'app/collect.sh': shellCollector() });
    plainPython(context);
    enter(place, { PATH: pathWithOnly(place) });
    const probe = (request) => probeIn(context, place, 'sentinel', { ...SHELL, ...request });
    const asks = { reason: 'sandbox-failed', needsConsent: true, legs: [] };
    expect(await probe({ mode: 'auto', sentinelConsent: false })).toMatchObject(asks);
    expect(await probe({ mode: 'sentinel', sentinelConsent: false })).toMatchObject(asks);
    expect(await probe({ mode: 'auto' })).toMatchObject({ reason: 'guard-unconfirmed', mode: 'sentinel' });
    const refused = await probe({ mode: 'sandbox' });
    expect([refused.reason, refused.needsConsent]).toEqual(['sandbox-failed', undefined]);
  });
});

test('a live path that cannot be worked out is an error of its own', async (context) => {
  const place = site({ 'app/collect.py': pythonCollector({ live: 'Path(input())' }) });
  await expect(probeIn(context, place, 'sentinel')).rejects.toBeInstanceOf(LivePathUnknownError);
});

test('the interpreter comes from the setting, project file, .venv, editor, shebang and PATH, in that order', async (context) => {
  const python = plainPython(context);
  const place = site({ 'app/collect.py': pythonCollector({ first: 'live.touch()' }) });
  const sourceWith = async (request = {}) =>
    (await probeIn(context, place, 'sentinel', { interpreter: undefined, ...request })).interpreter?.source;
  expect(await sourceWith()).toBe('path');
  writeFiles(place.cwd, {
    'collect.py': `#!/usr/bin/env -S python3 -u\r\n${pythonCollector({ first: 'live.touch()' })}`,
  });
  expect(await sourceWith()).toBe('shebang');
  expect(await sourceWith({ editorPython: python })).toBe('editor');
  writeFiles(place.cwd, { '.venv/bin/python': `#!/bin/sh\nexec '${python}' "$@"\n` });
  chmodSync(place.at('app/.venv/bin/python'), 0o755);
  expect(await sourceWith({ editorPython: python })).toBe('venv');
  writeFiles(place.cwd, {
    'gateproof.json': JSON.stringify({ collectors: [{ files: ['*.py'], interpreter: python }] }),
  });
  expect(await sourceWith({ editorPython: python })).toBe('project-file');
  expect(await sourceWith({ interpreter: python })).toBe('setting');
});

test.for(['/dev/shm', '$HOME/.venv'])('what a leg leaves in %s is gone for the next', async (folder, context) => {
  const first = `[ ! -e "${folder}/left" ] || echo found; touch "${folder}/left" && echo left`;
  const place = site({ 'app/collect.sh': shellCollector(first), 'home/.venv/pyvenv.cfg': '' });
  const evidence = await probeIn(context, place, 'overlay', SHELL);
  expect(evidence.legs.map((leg) => leg.stdoutTail)).toEqual(Array(6).fill('left\n'));
});
