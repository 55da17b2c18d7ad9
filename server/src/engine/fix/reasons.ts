import type { FixOnlyReason, UnjudgedReason } from './judgement';
import type { ReasonDoc } from '../reason-doc';

/** A fix can also end with the reason of one of its runs, such as `clean`, `coverage-gate` or `missing-dependency`. */
export const FIX_REASONS: { readonly [Id in FixOnlyReason | UnjudgedReason]: ReasonDoc<Id> } = {
  'tests-pass-after-patch': {
    id: 'tests-pass-after-patch',
    meaning: 'The targets fail at the parent and pass with the patch, and nothing that passed has broken.',
    why: 'Both revisions ran the same command on the same test files, so the patch made the difference.',
    remedy: 'Nothing to do. The receipt covers these tests, and not what they leave untested.',
    example: 'parent:   1 failed, 3 passed\npatched:  4 passed',
  },
  'passes-at-parent': {
    id: 'passes-at-parent',
    meaning: 'The tests already pass without the patch.',
    why: 'A test that never failed cannot show that the patch mends anything. It does not show the opposite either.',
    remedy: 'Add a test that fails at the parent. If the patch has one, name its file with `--tests`.',
    example: 'parent:   4 passed\npatched:  4 passed',
  },
  regression: {
    id: 'regression',
    meaning: 'A test that passes at the parent fails with the patch.',
    why: 'It failed for a code reason in each of three runs, so the patch broke it, whatever else the patch mends.',
    remedy: 'Mend the tests listed under `regressions`, and verify again.',
    example: 'parent:   test_total fails, test_tax passes\npatched:  test_total passes, test_tax fails',
  },
  drift: {
    id: 'drift',
    meaning: 'The parent is red, but not for the fault that the patch is about.',
    why:
      'A named target does not fail there, or the environments differ in a way that the patch does not declare, ' +
      'or even the reference fix fails. Comparing the two runs would then measure something other than the patch.',
    remedy: 'Check the `--target` names and the parent revision, and give both runs the same package versions.',
    example: '--target test_total\nparent:   test_tax fails, test_total passes',
  },
  flaky: {
    id: 'flaky',
    meaning: 'A deciding test changes its outcome between runs of the same code, or passes only on a retry.',
    why: 'Such a test could verify or falsify any patch by chance.',
    remedy: 'Make the test deterministic, or leave it out of the command, and verify again.',
    example: 'patched:    1 failed, 3 passed\npatched-2:  4 passed',
  },
  'target-not-run': {
    id: 'target-not-run',
    meaning: 'A test that the verdict needs was deleted, skipped, expected to fail, or ended in an error.',
    why: 'A test that did not run has not passed, and removing a failing test is the easiest way to turn a run green.',
    remedy: 'Let the test run at both revisions. Remove tests in a commit of their own.',
    example: 'parent:   1 failed, 3 passed\npatched:  3 passed, 1 skipped',
  },
  'test-rewritten': {
    id: 'test-rewritten',
    meaning: 'A test passes as the patch wrote it, but as the parent wrote it, it does not pass on the patched code.',
    why:
      'The edit to the test, its data or its settings made it green, and not the code. ' +
      'Only a test that passed at the parent and whose new version is a target may change what it expects.',
    remedy: 'Read the edit. If the test was wrong, correct it in a commit of its own and use that as the parent.',
    example: '-    assert total([1, 2]) == 3\n+    assert total([1, 2]) >= 0',
  },
  'test-aware': {
    id: 'test-aware',
    meaning: 'The patch makes the code look for the test runner, or replace a part of it.',
    why: 'Code that knows that it is being tested can pass the tests and still be wrong for everyone else.',
    remedy: 'Read that file. If it has good reason to do so, name it with `--code`.',
    example: '+    if "PYTEST_CURRENT_TEST" in os.environ:\n+        return 3',
  },
  'tests-only': {
    id: 'tests-only',
    meaning: 'The patch changes only tests, their data or their settings.',
    why: 'Both sides get those files, so both ran the same code.',
    remedy: 'Change the code. If one of those files is code, name it with `--code`.',
    example: 'tests/test_shop.py | 2 +-\npytest.ini         | 1 +',
  },
  'runner-changed': {
    id: 'runner-changed',
    meaning: 'The runner that reports at the parent does not report with the patch.',
    why: 'Results from two different programs cannot be compared, and anything can print a summary.',
    remedy: 'Change the runner in a commit of its own.',
    example: '-  "test": "node --test"\n+  "test": "echo 2 passed, 0 failed"',
  },
  'empty-patch': {
    id: 'empty-patch',
    meaning: 'The patch changes nothing.',
    why: 'It claims no fix, so failing tests say nothing against it.',
    remedy: 'Leave out `--patched` to judge uncommitted changes, or give `--parent HEAD~1` for the last commit.',
    example: 'gateproof verify-fix --parent HEAD --patched HEAD -- pytest',
  },
  'patch-does-not-apply': {
    id: 'patch-does-not-apply',
    meaning: 'git cannot apply the patch to the parent.',
    why: 'There is no patched code to test.',
    remedy: 'Check that the parent is the commit that the patch was made from, and that the patch is whole.',
    example: 'error: patch failed: shop.py:1',
  },
  'bad-claim': {
    id: 'bad-claim',
    meaning: 'A line of a batch cannot be read, or its runs cannot be prepared.',
    why: 'Nothing was tested, so nothing is signed. The other lines go on.',
    remedy: 'Mend what the message names, and run that line again.',
    example: '{"instance_id": "shop-17", "base_commit": "no-such-commit", "model_patch": "…"}',
  },
  'not-repeated': {
    id: 'not-repeated',
    meaning: 'A regrade finds that the patch fails, but the ledger holds fewer than three runs of it.',
    why: 'One failure may be chance, and a regrade only reads logs: it runs nothing.',
    remedy: 'Run `gateproof verify-fix` on the same revisions again.',
    example: 'parent:   1 failed, 3 passed\npatched:  1 failed, 3 passed (one run)',
  },
  'setup-failed': {
    id: 'setup-failed',
    meaning: 'The `--setup` command failed, so the tests did not run.',
    why: 'A checkout that could not be prepared says nothing about the code in it.',
    remedy: "Read the stored log of that run, which holds the command's output, and mend the command.",
    example: '$ npm ci\nnpm error The `npm ci` command can only install with an existing package-lock.json',
  },
  'needs-outside': {
    id: 'needs-outside',
    meaning: 'The tests asked for something outside the sandbox, and got no answer.',
    why: 'A test may have failed or been skipped for that alone, so the runs say nothing of the patch.',
    remedy: 'Name the service with `--read` or `--connect`, fetch packages in `--setup`, or pass `--no-isolate`.',
    example: 'def test_orders():\n    assert requests.get("https://api.example.com/orders").ok',
  },
  'acted-outside': {
    id: 'acted-outside',
    meaning: 'The tests tried to change something outside this machine, and the sandbox held that back.',
    why: 'They went on with a made-up answer, so their result says nothing of the patch.',
    remedy: 'Name a test service with `--connect`, or pass `--no-isolate`. The writes are then real.',
    example: 'def test_cancel():\n    requests.delete("http://localhost:8000/orders/7")',
  },
  'could-not-run': {
    id: 'could-not-run',
    meaning: 'The sandbox answered the tests otherwise than the machine would, or a named service failed.',
    why: 'A test may have failed or passed for that alone.',
    remedy: 'Mend what the message names. If you trust the patch, pass `--no-isolate`.',
    example: 'OSError: [Errno 30] Read-only file system',
  },
  'sandbox-failed': {
    id: 'sandbox-failed',
    meaning: 'No sandbox starts on this machine, so nothing was run or signed.',
    why: "A patch's code and tests could otherwise do all that you can, and read the signing key.",
    remedy: 'Run `gateproof doctor` to see what is missing. If you trust the patch, pass `--no-isolate`.',
    example: 'No sandbox works here: bubblewrap (bwrap) is not on PATH.',
  },
  'outside-checkout': {
    id: 'outside-checkout',
    meaning: 'The tests imported, or could have imported, the project from somewhere other than the checkout.',
    why: 'Both runs would then test the same code, your work tree or an installed copy, and neither revision.',
    remedy: 'Install the checkout with `--setup "pip install ."`, or remove the fixed path that leads out of it.',
    example: 'sys.path.insert(0, "/home/dev/shop/src")\nimport shop',
  },
};
