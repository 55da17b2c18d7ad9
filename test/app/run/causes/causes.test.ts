import { chmodSync } from 'node:fs';
import path from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { gateproof } from '../../../support/cli';
import { fingerprint, site } from '../../../support/collector-site';
import { need } from '../../../support/tools';
import { CASES, type Case } from './cases';

function rehearse(context: TestContext, { command, files }: Case) {
  need(context, 'bubblewrap');
  const PATH = [path.dirname(need(context, 'pytest')), process.env.PATH].join(path.delimiter);
  const inApp = Object.entries(files).map(([name, text]) => [`app/${name}`, text]);
  const place = site({ 'home/data/live.txt': 'old\n', ...Object.fromEntries(inApp) });
  for (const [name] of inApp) chmodSync(place.at(name), 0o755);
  const before = fingerprint(place.home);
  const args = ['rehearse', '--no-record', '--format', 'json', '--', ...command.split(' ')];
  const [rehearsal] = gateproof(args, { cwd: place.cwd, env: { ...place.env, PATH } }).json.rehearsals;
  expect(fingerprint(place.home)).toEqual(before);
  const [marked] = Object.entries(files).flatMap(([file, text]) =>
    text.split('\n').flatMap((line, index) => (line.endsWith(' <<') ? { path: file, line: index + 1 } : [])),
  );
  return { rehearsal, marked };
}

test.for(Object.entries(CASES))('%s', ([, each], context) => {
  const { rehearsal, marked } = rehearse(context, each);
  const changes = rehearsal.changes.filter((change) => change.path.includes('/home/data'));
  expect(changes.map(({ cause }) => cause && { ...cause, callers: undefined })).toEqual([
    marked && { ...marked, test: each.test },
  ]);
});

test('a call that reaches outside has its line too', (context) => {
  const files = { 'a.sh': 'ls\npython3 b.py', 'b.py': 'import os\nos.system("systemctl restart dummy") # <<' };
  const { rehearsal, marked } = rehearse(context, { command: 'bash a.sh', files });
  expect(rehearsal).toMatchObject({ reason: 'acted-outside', calls: [{ cause: marked }] });
});

test('a traced run that goes another way changes nothing of the verdict', (context) => {
  const files = { 'a.sh': 'if [ -n "$GATEPROOF_TRACE" ]; then touch ~/other; else rm ~/data/live.txt; fi' };
  const { rehearsal } = rehearse(context, { command: 'bash a.sh', files });
  expect(rehearsal).toMatchObject({ reason: 'changed-files', changes: [{ kind: 'removed' }] });
  expect(rehearsal.changes[0].cause).toBeUndefined();
});
