import type { RunReason } from './classification';
import type { ReasonDoc } from '../reason-doc';

/** In the order of the decision table. */
export const RUN_REASONS: { readonly [Id in RunReason]: ReasonDoc<Id> } = {
  'usage-error': {
    id: 'usage-error',
    meaning: 'The test command itself is wrong, so no test ran.',
    why: 'An unknown flag, a path that does not exist and a runner that is not installed all exit non-zero without touching the code.',
    remedy: 'Correct the command or install the runner, then run it again.',
    example: 'ERROR: usage: pytest [options] [file_or_dir]\npytest: error: unrecognized arguments: --fail-fast',
  },
  timeout: {
    id: 'timeout',
    meaning: 'A time limit ended the run or a test.',
    why: 'A busy machine and an endless loop leave the same log. Runners count both as failed.',
    remedy: 'Run it again with a higher limit. If it still hangs, find out where.',
    example:
      'FAILED tests/test_sync.py::test_pull - Failed: Timeout (>1.0s) from pytest-timeout.\n1 failed, 3 passed in 1.03s',
  },
  crashed: {
    id: 'crashed',
    meaning: 'The run or one of its workers ended before the tests did.',
    why: 'After a signal, an interrupt, an internal error or an early exit, some tests have no result, even where a summary counts the others as passed.',
    remedy: 'Look at the end of the log for what stopped it, then run it again.',
    example: '!!!!!!!!!! KeyboardInterrupt !!!!!!!!!!\n2 passed in 0.51s',
  },
  inconsistent: {
    id: 'inconsistent',
    meaning: 'The exit code and the log disagree.',
    why: 'Either tests failed and the exit code is 0, or they passed and something went wrong that no missed coverage bar explains. Neither side can be trusted over the other.',
    remedy: 'Look for a pipe without `pipefail`, `|| true`, another command that fails, or an error outside any test.',
    example: '$ pytest -q | tee out.txt   # exits 0\n1 failed, 3 passed in 0.02s',
  },
  clean: {
    id: 'clean',
    meaning: 'A test ran and failed for a reason in the code.',
    why: 'Its final exception is not a failed import, a missing program, a refused connection, a full disk, a time limit, a crash or an error in a fixture. This is the only result that supports a finding against a patch.',
    remedy: 'Read the failure, and mend the code or the test.',
    example: 'FAILED tests/test_price.py::test_discount - assert 190 == 180\n1 failed, 3 passed in 0.02s',
  },
  'missing-dependency': {
    id: 'missing-dependency',
    meaning: 'A package, plugin, program or library that the tests need is not installed.',
    why: 'The environment is incomplete, and the same code may pass where it is complete.',
    remedy: "Install the project's dependencies where the tests run, then run them again.",
    example:
      "FAILED tests/test_price.py::test_rates - ModuleNotFoundError: No module named 'numpy'\n1 failed, 3 passed in 0.04s",
  },
  'collection-error': {
    id: 'collection-error',
    meaning: 'Code could not be loaded or built.',
    why: 'The tests that need that code never checked anything, so the run shows neither a right nor a wrong behaviour.',
    remedy: 'Mend the syntax, import or build error, then run the tests again.',
    example: 'ERROR tests/test_price.py\n!!!!! Interrupted: 1 error during collection !!!!!\n1 error in 0.15s',
  },
  'setup-error': {
    id: 'setup-error',
    meaning: 'What failed is a fixture, a hook, a connection, a busy port or a full disk, and no test.',
    why: 'What went wrong lies around the tests, such as a database, a file or a variable that they need.',
    remedy: 'Provide what the tests need, then run the tests again.',
    example: "ERROR tests/test_db.py::test_save - KeyError: 'DATABASE_URL'\n3 passed, 1 error in 0.03s",
  },
  'no-tests': {
    id: 'no-tests',
    meaning: 'No test is seen to pass or fail.',
    why: 'None was found, or all were skipped, filtered out, only listed or never awaited. Several runners exit 0 for that. Without `-v`, `go test` and `prove` do not show it.',
    remedy: 'Check the path, the filter and the skip conditions.',
    example: '4 skipped in 0.02s',
  },
  'coverage-gate': {
    id: 'coverage-gate',
    meaning: 'The tests pass; only a coverage bar makes the run red.',
    why: 'The exit code is the same as for a failing test, but no test found a fault.',
    remedy: 'Count the tests as passed, and treat coverage as a check of its own.',
    example: 'FAIL Required test coverage of 99% not reached. Total coverage: 53.87%\n723 passed in 3.15s',
  },
  'tests-pass': {
    id: 'tests-pass',
    meaning: 'The tests pass and the exit code is 0.',
    why: 'The runner finished, at least one test passed, and none failed.',
    remedy: 'Nothing needs doing.',
    example: '4 passed in 0.03s',
  },
  unrecognised: {
    id: 'unrecognised',
    meaning: 'The log is not the output of a known test runner.',
    why: 'An exit code alone cannot tell a failing test from a broken environment, nor a pass from a run of nothing.',
    remedy:
      'Capture both output streams, give a JUnit XML report, or end a suite of your own with the line `N passed, N failed`.',
    example: 'Checking build...\nAll tests passed!',
  },
};
