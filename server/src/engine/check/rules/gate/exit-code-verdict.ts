import type { GateUse } from '../../analysis/exit-codes/use';
import type { Rule } from '../rule';

export const exitCodeVerdict: Rule<GateUse> = {
  id: 'gate/exit-code-verdict',
  severity: 'warning',
  summary: "A test runner's exit code alone becomes a stored or printed verdict.",
  happens:
    'A missed coverage bar, a missing dependency or a mistyped flag is recorded as failing tests, and with several runners a run that found no tests is recorded as a pass.',
  why: 'The exit code says that something went wrong. Only the output says whether a test failed.',
  remedy:
    'Run the tests with `gateproof run -- COMMAND`. It exits 0 when they passed, 1 when a test failed and 3 when the run cannot be judged, and `--format json` gives `passed` and `reason`. Record all three outcomes. For a log that you already have, use `gateproof classify`.',
  limits:
    'The runner and the verdict must be in one file, or in steps of one job that pass the code through `$GITHUB_OUTPUT` or `$GITHUB_ENV`. A verdict is known by its words, such as `pass`, `failed` or `ok`. Passing the code on, logging it, aborting, retrying and deciding with the output as well are not reported.',
  examples: [
    {
      fileName: 'verify.py',
      bad: `import subprocess

run = subprocess.run(["pytest"], capture_output=True, text=True)
tests_passed = run.returncode == 0
`,
      good: `import json
import subprocess

run = subprocess.run(["gateproof", "run", "--format", "json", "--", "pytest"], stdout=subprocess.PIPE)
tests_passed = json.loads(run.stdout)["passed"]  # True, False or None
`,
    },
    {
      fileName: 'record.sh',
      bad: 'if pytest > run.log 2>&1; then result=pass; else result=fail; fi\necho "$result" > result.txt\n',
      good: 'gateproof run --format json -- pytest > result.json\n',
    },
  ],
  check: ({ verdicts }) =>
    verdicts.map(({ span, run }) => ({
      span,
      message: `The exit code of \`${run.runner}\` alone becomes a verdict here, so a missed coverage bar or a missing dependency reads as failing tests. \`gateproof run -- COMMAND\` tells them apart.`,
      related: [
        {
          span: run.span,
          message: run.isEarlierStep ? "This holds the exit code of an earlier step's tests." : 'The tests run here.',
        },
      ],
    })),
};
