import type { GateUse } from '../../analysis/exit-codes/use';
import type { Rule } from '../rule';
import { pipeFixes } from './pipe-fixes';

export const maskedExitCode: Rule<GateUse> = {
  id: 'gate/masked-exit-code',
  severity: 'warning',
  summary: 'The status of a pipeline that runs tests is used while `pipefail` is off.',
  happens:
    'A pipeline has the status of its last command. `tee` or `tail` succeeds, so failing tests look like a pass.',
  why: 'Whatever reads that status (`$?`, `if`, `set -e`, a CI step or `check=True`) never hears from the test runner.',
  remedy:
    'Use `gateproof run --log FILE -- COMMAND` in place of the pipe, or run `set -o pipefail` first. In a GitHub workflow, `shell: bash` turns `pipefail` on. A plain `sh` may have no `pipefail`, so there the quick fix passes the exit code round the pipe.',
  limits:
    'The rule is quiet after a script sources a library, which may set `pipefail`, and where the last command judges the output itself, as `grep -q` does.',
  examples: [
    {
      fileName: 'ci.sh',
      bad: '#!/bin/bash\nset -e\npytest 2>&1 | tee test.log\n',
      good: '#!/bin/bash\nset -eo pipefail\npytest 2>&1 | tee test.log\n',
    },
    {
      fileName: 'ci.py',
      bad: 'import subprocess\n\nsubprocess.run("pytest | tee test.log", shell=True, check=True)\n',
      good: 'import subprocess\n\nsubprocess.run(["bash", "-o", "pipefail", "-c", "pytest | tee test.log"], check=True)\n',
    },
  ],
  check: ({ masked }) =>
    masked.map(({ span, runner, maskedBy, pipe, isJudged }) => ({
      span,
      message: `\`pipefail\` is off, so this has the status of ${maskedBy ? `\`${maskedBy}\`` : 'its last command'} and a failure of \`${runner}\` goes unseen.${isJudged ? '' : ' `gateproof run --log FILE -- COMMAND` needs no pipe.'}`,
      ...(pipe && { fixes: pipeFixes(pipe) }),
    })),
};
