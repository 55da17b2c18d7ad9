import { expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { scratch } from '../../support/folders';
import { history, LAST_COMMIT, verifyLastCommit } from '../../support/history';
import { need } from '../../support/tools';

const ONCE = ['--repeat', '1', '--no-hunks'];
const code = (add: string, mul = '*', name = 'add') => ({
  'lib/A.pm': `package A;\nsub ${name} { $_[0] ${add} $_[1] }\nsub mul { $_[0] ${mul} $_[1] }\n1;\n`,
});
const file = (...lines: string[]) => `use Test::More; use A;\n${lines.join('\n')}\ndone_testing;\n`;
const [ADD, OLD, MUL] = ['is(A::add(2,3),5,"add");', 'is(A::mul(2,3),8,"old");', 'is(A::mul(2,4),8,"mul");'];
const unnamed = (line: string) => line.replace(/,"\w+"/, '');
const subtest = (...lines: string[]) => `subtest sums => sub { ${lines.join(' ')} };`;
const SKIPPABLE = `SKIP: { skip "no add", 1 unless A->can("add"); ${ADD} }`;

test.for([
  ['a fix beside an old failure', file(OLD), { ...code('+'), 't/a.t': file(ADD, OLD) }, 'verified'],
  ['the same in a subtest', file(subtest(OLD)), { ...code('+'), 't/a.t': file(subtest(ADD, OLD)) }, 'verified'],
  [
    'the same without names',
    file(unnamed(OLD)),
    { ...code('+'), 't/a.t': file(unnamed(ADD), unnamed(OLD)) },
    'indeterminate',
  ],
  ['no fix beside an old failure', file(OLD), { ...code('*'), 't/a.t': file(ADD, OLD) }, 'falsified'],
  ['a regression in a failing file', file(OLD, MUL), { ...code('+', '**'), 't/b.t': file(ADD) }, 'falsified'],
  [
    'the same without names',
    file(unnamed(OLD), unnamed(MUL)),
    { ...code('+', '**'), 't/b.t': file(ADD) },
    'indeterminate',
  ],
  ['a skip in a subtest', file(subtest(MUL, SKIPPABLE)), code('-', '*', 'plus'), 'indeterminate'],
  ['a fix in a subtest', file(subtest(MUL, SKIPPABLE)), code('+'), 'verified'],
] as const)('%s', ([, tests, patch, verdict], context) => {
  const repository = history({ ...code('-'), 't/a.t': tests }, patch);
  expect(verifyLastCommit(repository, [need(context, 'prove'), '-l'], ONCE).signed.verdict).toBe(verdict);
});

test('a changed file is named as edited', (context) => {
  const cwd = history(
    { ...code('-'), 't/a.t': file(ADD), 't/b.t': file(MUL) },
    { ...code('+'), 't/b.t': file('ok(1);') },
  );
  const flags = [...LAST_COMMIT, ...ONCE, '--format', 'json'];
  const { json } = gateproof([...flags, '--', need(context, 'prove'), '-l'], { cwd });
  expect(json).toMatchObject({ verdict: 'verified', edited: ['t/b.t'] });
});

test.for([
  [subtest('SKIP: { skip "no db", 1 }'), 'no-tests'],
  [subtest('ok(1); SKIP: { skip "no db", 1 }'), 'tests-pass'],
  ['die "cannot connect: Connection refused";', 'setup-error'],
  ['ok(1); die "Could not connect to \'localhost:5432\': Connection refused";', 'setup-error'],
  ['ok(0, "reports Connection refused");', 'clean'],
] as const)('a run of `%s` is %s', ([line, reason], context) => {
  const cwd = scratch({ ...code('+'), 't/a.t': file(line) });
  expect(gateproof(['run', '--format', 'json', '--', need(context, 'prove'), '-l'], { cwd }).json.reason).toBe(reason);
});
