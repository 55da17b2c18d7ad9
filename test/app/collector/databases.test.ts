import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runGate } from '../../../server/src/app/collector/gate/run-gate';
import { enter, plainPython, probeIn, pythonCollector, site } from '../../support/collector-site';
import { writeFiles } from '../../support/folders';
import { need } from '../../support/tools';

const OPEN = 'import os, sqlite3, sys; d = sqlite3.connect(os.path.expanduser("~/.fleet/data/fleet.db"))';
const READ = `${OPEN}; d.execute("select * from hosts").fetchall(); d.close()`;
const EMPTY = `${OPEN}; d.execute("delete from hosts"); d.commit()`;
const FILL = `${OPEN}; d.executescript("pragma journal_mode=wal; create table hosts(x); insert into hosts values(1)")`;

const collector = (first: string) => `from pathlib import Path
import sys
SNAPSHOT_PATH = Path.home() / ".fleet/data/fleet.db"
${first}
if "--deploy" not in sys.argv: sys.exit(f"pass --deploy to write {SNAPSHOT_PATH.resolve()}")
${EMPTY}
`;

/** With `held` or `abandoned`, the rows lie in the log alone. */
async function siteWith(context, state: string, first = '') {
  const python = plainPython(context);
  const place = site({ 'app/collect.py': collector(first) });
  enter(place);
  if (state !== 'held') execFileSync(python, ['-c', `${FILL}; ${state === 'closed' ? 'd.close()' : 'os._exit(0)'}`]);
  else {
    const holder = spawn(python, ['-uc', `${FILL}; print(); input()`]);
    onTestFinished(() => void holder.kill());
    await once(holder.stdout, 'data');
  }
  const gate = async (code: string, request = {}) => {
    need(context, 'bubblewrap');
    const suite = [python, '-c', `${code}; print("1 passed, 0 failed")`];
    return (await runGate({ file: 'collect.py', cwd: place.cwd, interpreter: python, suite, ...request })).evidence
      .gate;
  };
  return { place, gate };
}

describe.for(['closed', 'held', 'abandoned'])('a database that is %s', (state) => {
  test('may be read by a collector', async (context) => {
    const { place } = await siteWith(context, state, READ);
    expect(await probeIn(context, place, 'overlay')).toMatchObject({ verdict: 'admitted', changes: [] });
  });

  test('is written by a commit that stays in its log', async (context) => {
    const { place } = await siteWith(context, state, `${EMPTY}; os._exit(2)`);
    expect(await probeIn(context, place, 'overlay')).toMatchObject({
      reason: 'wrote-bare',
      legs: [{ standIn: { sidecars: [{ suffix: '-wal' }] } }],
    });
  });

  test('counts in the same way as a watched path', async (context) => {
    const { place } = await siteWith(context, state);
    const probe = (first: string) => {
      writeFiles(place.cwd, { 'collect.py': pythonCollector({ refusing: first }) });
      return probeIn(context, place, 'overlay', { watch: ['~/.fleet/data/fleet.db'] });
    };
    expect(await probe(READ)).toMatchObject({ verdict: 'admitted', changes: [] });
    expect(await probe(`${EMPTY}; os._exit(2)`)).toMatchObject({ reason: 'wrote-bare' });
  });

  test.for([false, true])('may be read by a suite, and not emptied (isolated: %s)', async (isolate, context) => {
    const { gate } = await siteWith(context, state);
    expect(await gate(READ, { isolate })).toMatchObject({ outcome: 'passed' });
    expect(await gate(EMPTY, { isolate })).toMatchObject({ reason: 'watched-path-changed' });
  });
});

test.for([false, true])(
  'reading a database in a watched folder is no change (isolated: %s)',
  async (isolate, context) => {
    const { gate } = await siteWith(context, 'closed');
    expect(await gate(READ, { isolate, watch: ['~/.fleet'] })).toMatchObject({ outcome: 'passed' });
    const write = `${READ}; open(os.path.expanduser("~/.fleet/data/new"), "w")`;
    expect(await gate(write, { isolate, watch: ['~/.fleet'] })).toMatchObject({
      detail: expect.stringContaining('data/new'),
    });
  },
);
