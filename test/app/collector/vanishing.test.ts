import { expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { shellCollector, site } from '../../support/collector-site';
import { need } from '../../support/tools';

test.for([
  ['touch inbox/deep/new; rm inbox/deep/new', 1],
  ['touch later; rm later', 1],
  ['touch elsewhere; rm elsewhere', 0],
] as const)('in the sandbox, a green suite that does `%s` ends the gate with %i', ([change, status], context) => {
  need(context, 'bubblewrap');
  const suite = `${change}\necho '3 passed, 0 failed'\n`;
  const place = site({ 'app/collect.sh': shellCollector(), 'app/suite.sh': suite, 'app/inbox/deep/mail': 'hello' });
  const run = gateproof(['gate', 'collect.sh', '--watch', 'inbox', '--watch', 'later', '--', 'sh', 'suite.sh'], place);
  expect([run.status, run.stdout.includes('watched-path-changed')]).toEqual([status, status === 1]);
});
