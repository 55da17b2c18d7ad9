import path from 'node:path';
import { ROOT } from '../../../support/folders';

export interface Case {
  command: string;
  /** The line that ends in `<<` is the cause. Where none does, no cause may be named. */
  files: Record<string, string>;
  test?: string;
}

const script =
  (name: string, program: string) =>
  (text: string, others = {}) => ({
    command: `${program} ${name}`,
    files: { [name]: text, ...others },
  });
const [bash, python, node] = [script('a.sh', 'bash'), script('a.py', 'python3'), script('a.cjs', 'node')];
const PY = 'import os, pathlib, shutil, subprocess, sys, time\nlive = pathlib.Path.home() / "data/live.txt"\n';
const JS =
  "const fs = require('fs'), cp = require('child_process');\nconst live = `${process.env.HOME}/data/live.txt`;\n";

/** Each changes ~/data/live.txt, or the folder that holds it, and nothing else. */
export const CASES: Record<string, Case> = {
  'bash: the last line': bash('set -euo pipefail\necho start\nrm ~/data/live.txt # <<'),
  'bash: a sourced function, after cd': bash('. ./lib.sh\ncd /\nwipe\necho done', {
    'lib.sh': 'wipe() {\n  echo wiping\n  rm -r "$HOME"/data/*.txt # <<\n}',
  }),
  'bash: a child script': bash('true\nbash b.sh\ntrue', { 'b.sh': 'true\nchmod 600 ~/data/live.txt # <<' }),
  'bash: the program that ran after the child': bash('sh -c "bash b.sh; rm ~/data/live.txt" # <<', { 'b.sh': 'ls' }),
  "bash: a loop's redirect": bash('ls\nfor a in 1 2; do\n  echo $a\ndone > ~/data/live.txt # <<\nls'),
  "bash: a subshell's redirect": bash('ls\n(\n  echo a\n) > ~/data/live.txt # <<\nls'),
  'bash: a heredoc': bash('ls\ncat > ~/data/live.txt <<EOF # <<\none\ntwo\nEOF\nls'),
  'bash: a substitution over several lines': bash('ls\nx=$( # <<\n  ls\n  rm ~/data/live.txt\n)\nls'),
  'bash: a loop in a pipeline': bash('ls ~/data/* | while read -r f; do\n  echo "$f"\n  rm "$f" # <<\ndone\nls'),
  'bash: an exit trap': bash("set -e\ntrap 'rm ~/data/live.txt' EXIT # <<\nls\nfalse\nls"),
  "bash: an exit trap's function": bash(
    'tidy() {\n  [ $? = 3 ] || return\n  rm ~/data/live.txt # <<\n}\ntrap tidy EXIT\nexit 3',
  ),
  'bash: a background job': bash('sh -c "sleep 0.3; rm ~/data/live.txt" & # <<\necho waiting\nwait\nls'),
  'bash: a background subshell': bash('ls\n(\n  sleep 0.2\n  rm ~/data/live.txt # <<\n) &\nwait'),
  'bash: two jobs that could each have done it': bash(
    'sh -c "sleep 0.3; rm ~/data/live.txt" & # <<\nsh -c "sleep 1" &\nwait',
  ),
  'bash: a job that outlives the script': bash('ls\nnohup sh -c "sleep 0.5; rm ~/data/live.txt" >/dev/null & # <<'),
  'bash: after a long loop': bash('for i in $(seq 300); do x=$((i * 2)); done\nfind ~/data -type f -delete # <<'),
  'bash: exec': bash('ls\nexec rm ~/data/live.txt # <<'),
  'bash: the shell keeps its state': bash(
    'IFS=:; PATH=/none\n[[ ab =~ (b) ]]\n: last\n[[ $_${BASH_REMATCH[1]} = lastb ]] || exit\n! :\n[ $? = 1 ] && echo a > ~/data/live.txt # <<',
  ),
  'bash: the removal, and not the edit before it': bash('echo a >> ~/data/live.txt\nrm ~/data/live.txt # <<\nls'),
  'bash: a trap that is set last': bash("ls\ntrap 'rm ~/data/live.txt' EXIT # <<"),
  "bash: a loop's redirect in the first command": bash(
    'for a in 1; do\n  echo $a\ndone > ~/data/live.txt 2>/dev/null # <<',
  ),
  "bash: a redirect before a loop's": bash('echo a > ~/data/live.txt # <<\nfor a in 1; do\n  echo $a\ndone >/dev/null'),
  'bash: a script that takes our trap away': bash('ls\ntrap - DEBUG\nrm ~/data/live.txt'),
  'bash: through a link to the folder': bash(
    'ln -s ~/data ~/.cache-link\ncd ~/.cache-link\nperl -e "unlink q(live.txt)" # <<',
  ),
  'sh: by its shebang, under make': {
    command: 'make -s',
    files: {
      Makefile: 'all:\n\t./a.sh\n',
      'a.sh': '#!/bin/sh\nset -eu\nls\nsed -i s/old/new/ ~/data/live.txt # <<\nls',
    },
  },
  'sh: named': script('a.sh', 'sh')('ls\n: > ~/data/live.txt # <<'),
  'python: an open file that is appended to': python(
    `${PY}with open(live, "a", buffering=1) as f:\n    x = 1\n    f.write("a\\n") # <<\n`,
  ),
  'python: logging': python(
    `${PY}import logging\nlogging.basicConfig(filename=live)\nlogging.error("a") # <<\nprint()`,
  ),
  'python: a library that removes a tree': python(`${PY}def wipe():\n    shutil.rmtree(live.parent) # <<\nwipe()`),
  'python: another program': python(`${PY}subprocess.run(["rm", live]) # <<\nprint()`),
  'python: a child that is waited for later': python(
    `${PY}child = subprocess.Popen(f"sleep 0.3; rm {live}", shell=True) # <<\nprint()\nchild.wait()\nprint()`,
  ),
  'python: an extension that writes': python(
    `${PY}import ctypes\nlibc = ctypes.CDLL(None)\nopen(os.devnull, "w")\nlibc.unlink(bytes(live)) # <<\nprint()`,
  ),
  'python: a file that is flushed only at the end': python(`${PY}log = open(live, "a") # <<\nlog.write("a")\nprint()`),
  'python: a pool of processes': python(
    `${PY}import multiprocessing\ndef work(_):\n    live.unlink() # <<\nif __name__ == "__main__":\n    multiprocessing.Pool(2).map(work, [1])`,
  ),
  'python: a thread': python(
    `${PY}import threading\ndef work():\n    live.unlink() # <<\nthreading.Thread(target=work).start()\nwhile live.exists():\n    time.sleep(0.001)`,
  ),
  'python: an installed package': python(
    'import sys\nsys.path.append("site-packages")\nimport tool\ntool.wipe() # <<',
    {
      'site-packages/tool.py': `${PY}def wipe():\n    live.unlink()`,
    },
  ),
  'python: the pipe beside it': bash('python3 b.py | (sleep 0.3; rm ~/data/live.txt) # <<', {
    'b.py': 'import time\ntime.sleep(0.8)\nprint()',
  }),
  'python: unittest': {
    command: 'python3 -m unittest -q test_a',
    files: {
      'test_a.py': `${PY}import unittest\nclass T(unittest.TestCase):\n    def test_b(self):\n        live.write_text("a") # <<`,
    },
    test: 'test_a.T.test_b',
  },
  'python: pytest with coverage, through a script': {
    command: 'python3 -m pytest -q --cov=. --cov-report=',
    files: {
      '.coveragerc': '[run]\ndata_file = /tmp/coverage-data',
      'test_a.py': `${PY}def test_a():\n    pass\ndef test_b():\n    subprocess.run(["bash", "b.sh"])`,
      'b.sh': 'ls\nrm ~/data/live.txt # <<',
    },
    test: 'test_a.py::test_b',
  },
  'node: a promise in an imported module': script('a.mjs', 'node')("import { wipe } from './b.mjs';\nawait wipe();", {
    'b.mjs':
      "import { rm } from 'node:fs/promises';\nexport async function wipe() {\n  await rm(`${process.env.HOME}/data`, { recursive: true }); // <<\n}",
  }),
  'node: a callback': node(`${JS}fs.readFile(live, () => {\n  fs.appendFile(live, 'a', () => {}); // <<\n});`),
  'node: a stream': node(`${JS}fs.createWriteStream(live, { flags: 'a' }).end('a'); // <<`),
  'node: another program': node(`${JS}cp.execSync('ls');\nrequire('util').promisify(cp.execFile)('rm', [live]); // <<`),
  'node: a package that awaits': node("(async () => {\n  await require('tool')(); // <<\n})();", {
    'node_modules/tool/index.js': `${JS}module.exports = async () => { await fs.promises.stat(live); await fs.promises.unlink(live); };`,
  }),
  'node: Python, from npm': {
    command: 'npm run --silent go',
    files: {
      'package.json': '{ "scripts": { "go": "node a.cjs" } }',
      'a.cjs': `${JS}cp.spawnSync('python3', ['b.py']);`,
      'b.py': `${PY}live.unlink() # <<`,
    },
  },
  'node: TypeScript under Vitest': {
    command: `node ${path.join(ROOT, 'node_modules/vitest/vitest.mjs')} run --globals --no-cache`,
    files: {
      'a.test.ts':
        "import fs from 'node:fs';\n\ninterface A {\n  a: 1;\n}\n\ntest('saves', () => {\n  fs.writeFileSync(`${process.env.HOME}/data/live.txt`, 'a'); // <<\n});",
    },
    test: 'saves',
  },
  'a program that is no script': { command: 'make -s', files: { Makefile: 'all:\n\trm ~/data/live.txt\n' } },
};
