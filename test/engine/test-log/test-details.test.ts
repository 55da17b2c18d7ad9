import { describe, expect, test } from 'vitest';
import { withoutQuietProve } from '../../../server/src/engine/test-log/commands';
import { unreachableIn } from '../../../server/src/engine/test-log/unreachable';
import { classificationText } from '../../../server/src/report/test-log/classification';
import { classify, logNamed, LOGS } from '../../support/logs';

async function testsOf(name: string) {
  const { text, exitCode } = logNamed(name);
  const { tests } = await classify(text, exitCode, { nameTests: true });
  return Object.fromEntries(tests.map((result) => [result.id.split(/::| > |\./).at(-1), result]));
}

const named = (part: string) => LOGS.filter(({ name }) => name.includes(part)).map(({ name }) => name.slice(0, -4));

describe('a service that is down', () => {
  test.each(named('service-down'))('%s blames no test', async (name) => {
    const causes = Object.values(await testsOf(name)).map(({ cause }) => cause);
    expect(new Set(causes)).toEqual(new Set(['setup-error']));
  });

  test.each(named('asserts-on-refusal'))('%s asserts on such an error, and fails like any other', async (name) => {
    expect(Object.values(await testsOf(name)).map(({ cause }) => cause)).toEqual(['clean', 'clean']);
  });

  test('the report names the flag that reaches it', async () => {
    const { text, exitCode } = logNamed('mocha11-service-down');
    const report = classificationText(await classify(text, exitCode), (_, words) => words);
    expect(report).toContain('--read 127.0.0.1:44905, or --connect 127.0.0.1:44905');
  });

  test.each([
    ['connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', 'localhost:5432'],
    [
      "HTTPConnectionPool(host='api.test', port=80): Failed to establish: [Errno 111] Connection refused",
      'api.test:80',
    ],
    ['redis.exceptions.ConnectionError: Error 111 connecting to localhost:6379. Connection refused.', 'localhost:6379'],
    ["ConnectionRefusedError: [Errno 111] Connect call failed ('127.0.0.1', 27017)", '127.0.0.1:27017'],
    ['Error: connect ECONNREFUSED ::1:3000', 'localhost:3000'],
    ['Error: getaddrinfo ENOTFOUND db', 'db'],
    ['ConnectionRefusedError: [Errno 111] Connection refused', undefined],
  ])('%s names %s', (line, service) => {
    expect(unreachableIn(line)).toEqual({ kind: 'no-connection', service });
  });
});

test.each(named('namesakes'))('%s tells tests of one title apart, and drops the space after a title', async (name) => {
  const tests = await testsOf(name);
  expect(Object.keys(tests).sort()).toEqual(['counts', 'sums two items', 'works']);
  expect(tests['works'].namesakes).toMatchObject([
    { outcome: 'passed' },
    { outcome: 'failed', failure: expect.stringMatching(/1[^]*2|2[^]*1/) },
    { outcome: 'passed' },
  ]);
});

test.each(['pytest9-rows_v', 'unittest312-rows_v'])('%s names the rows that fail', async (name) => {
  const failure = expect.stringContaining('AssertionError: 1 != 0');
  expect((await testsOf(name))['test_rows'].rows).toMatchObject([
    { label: '(n=1)', failure },
    { label: '(n=3)', failure },
  ]);
});

test.each([
  ['pytest9-returns_v', { test_mean: 'returns-comparison' }],
  ['pytest9-thread_v', { test_total: 'fails-in-thread' }],
  ['pytest9-thread-xdist_v', { test_total: 'fails-in-thread' }],
  ['pytest9-unittest-warns_v', { test_mean: 'returns-comparison', test_total: 'fails-in-thread' }],
  ['unittest312-warns_v', { test_mean: 'returns-comparison', test_total: 'fails-in-thread' }],
  ['pytest9-optimised_v', { test_count: 'assertions-off' }],
  ['pytest9-warning_v', {}],
])('%s casts doubt on %j', async (name, expected) => {
  const doubts = Object.entries(await testsOf(name)).flatMap(([id, { doubt }]) => (doubt ? [[id, doubt]] : []));
  expect(Object.fromEntries(doubts)).toEqual(expected);
});

test("unittest's outcome is read behind whatever a test prints, and a docstring is kept", async () => {
  expect(await testsOf('unittest312-talks_v')).toMatchObject({
    test_count: { outcome: 'passed' },
    test_doc: { outcome: 'passed', description: 'Counts the items (all of them).' },
    test_doc_fails: { outcome: 'failed', description: 'Sums the items.' },
    test_lines: { outcome: 'passed' },
    test_skips: { outcome: 'skipped' },
  });
});

test.each([
  ['go-fail_v', /want/],
  ['cargo-fail', /left: /],
  ['tape-fail', /actual: /],
])('%s says how its test fails', async (name, words) => {
  const failures = Object.values(await testsOf(name)).flatMap(({ failure }) => failure ?? []);
  expect(failures.join('\n')).toMatch(words);
});

test('rows of dots give the counts where no summary follows', async () => {
  const log = [`${'.'.repeat(70)}s. [ 50%]`, 'tests/test_a.py ..s   [ 75%]', '...   [100%]'].join('\n');
  expect((await classify(log, 0)).counts).toMatchObject({ passed: 76, skipped: 2 });
});

test.each([
  ['prove -lq t', 'prove -l t'],
  ['env A=1 prove --QUIET t :: -q', 'env A=1 prove t :: -q'],
  ['pytest -q', 'pytest -q'],
])('%s runs as %s, which shows its skips', (given, run) => {
  expect(withoutQuietProve(given.split(' ')).join(' ')).toBe(run);
});

const PROVE_TOTALS = 'All tests successful.\nFiles=1, Tests=1,  0 wallclock secs\nResult: PASS\n';

test.each([
  ['ok  \tshop\t0.01s\n', true],
  ['=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.01s\nok  \ttill\t0.01s\n', undefined],
  [`a.t .. ok\n${PROVE_TOTALS}`, true],
  [`a.t .. \n1..1\nok 1\nok\n${PROVE_TOTALS}`, undefined],
])('the saved log %j passes, and skipsHidden is %s', async (log, hidden) => {
  const { reason, skipsHidden } = await classify(log, 0);
  expect([reason, skipsHidden]).toEqual(['tests-pass', hidden]);
});
