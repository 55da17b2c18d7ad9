import { expect, test } from 'vitest';
import { stage } from './stage';

const NODE = process.execPath;
const asking = (step: string) =>
  `import subprocess\nif subprocess.run(["python3", "${step}"], capture_output=True).returncode: print("no")\n`;
const FILES = {
  'work/dies.py': 'import sys\nsys.exit("STORE is not set")\n',
  'work/dies.sh': '[ -f prune.conf ] || { echo "no prune.conf"; exit 1; }\nrm ~/tray/scan.txt\n',
  'work/strict.sh': 'set -e\ncp gone.conf /dev/null\nrm ~/tray/scan.txt\n',
  'work/no.py': 'raise SystemExit(1)\n',
  'work/yes.py': '',
  'work/stale.py': 'print("stale")\nraise SystemExit(3)\n',
  'work/slow.py': 'import time\ntime.sleep(60)\n',
  'work/jobs/prune.py': 'raise SystemExit(4)\n',
  'work/list.sh': 'while :; do echo name; done\n',
  'work/verbose.sh': 'echo pruned\n[ -n "$VERBOSE" ] && echo done\n',
  'work/subshell.sh': 'last=$(grep x no.py; exit 1)\n(exit 2)\necho done\n',
  'work/drops.py': 'import subprocess, sys\nresult = subprocess.run([sys.executable, "no.py"])\nprint(result.stdout)\n',
  'work/tells.py': asking('dies.py'),
  'work/asks.py': asking('no.py'),
  'work/cli.py': 'import argparse\nargparse.ArgumentParser().parse_args()\n',
  'work/test_cli.py':
    'import subprocess, sys, unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(subprocess.run([sys.executable, "cli.py", "-x"], capture_output=True).returncode, 2)\n',
  'work/tests/run.sh': 'python3 cli.py || exit 1\nif python3 cli.py -x 2>/dev/null; then exit 1; fi\necho ok\n',
  'work/tests/broken.sh': 'python3 -m unittest --no-such 2>/dev/null\necho ok\n',
  'home/.pyenv/libexec/exec': 'sh "${0%/*}/version-file" || true\nexec "$@"\n',
  'home/.pyenv/libexec/version-file': 'echo none >&2\nexit 1\n',
  'work/many.py': 'while True: print("name")\n',
  'work/package.json': '{ "scripts": { "prune": "exit 5" } }',
  'work/Makefile': 'ignored:\n\t-python3 dies.py\nlint:\n\tpython3 dies.py\n',
};

const rehearse = (context, script: string, ...flags: string[]) =>
  stage(context, { ...FILES, 'work/job.sh': `${script}\n` }).rehearse(...flags, '--', 'bash', 'job.sh');

test.for([
  ['python3 dies.py\necho done', 1],
  ['python3 -W ignore dies.py 2>/dev/null || status=$?', 1],
  ['bash -euo pipefail dies.sh || ls', 1],
  ['if ! said=$(sh strict.sh 2>&1); then echo failed; fi', 1],
  ['bash dies.sh && rm ~/tray/scan.txt\necho done', 1],
  ['python3 no.py 2>/dev/null || true', 1],
  ['python3 no.py || exit 0', 1],
  ['python3 no.py | while read -r name; do rm "$name"; done', 1],
  ['python3 no.py &\nwait', 1],
  ['for job in no.py yes.py; do python3 "$job"; done', 1],
  ['step() { python3 no.py; }\nstep || echo failed', 1],
  ['main() { echo "no store" >&2; exit 6; }\nmain 2>&1 | tee /dev/null', 6],
  ["python3 - <<'E' || true\nraise SystemExit('no store')\nE", 1],
  ['python3 -Bm jobs.prune >/dev/null 2>&1\necho done', 4],
  ['python3 drops.py', 1],
  ['python3 tells.py', 1],
  [`${NODE} -e 'child_process.spawn("python3", ["dies.py"])'`, 1],
  ['make ignored', 1],
  ['make lint || true', 2],
  ['npm run -s prune || true', 5],
] as const)('a wrapper does not hide the failure of its own step: %j', ([script, code], context) => {
  const result = rehearse(context, script);
  expect(result).toMatchObject({ status: 3, reason: 'could-not-run', actions: [{ kind: 'ok-exit', code }, {}] });
  expect(result.detail).toContain(`exited with ${code}`);
  expect(rehearse(context, script, '--ok-exit', `${code}`).status).toBe(0);
});

test.for([
  ['npm run -s prun >/dev/null 2>&1 || true', 'before it had started a script'],
  ['bash tests/broken.sh', 'usage: '],
  ['timeout 1 python3 slow.py || true', '`timeout` ended its step `slow.py`'],
  ['python3 -Bm unittest test_cli\npython3 cli.py -x 2>/dev/null\necho done', 'usage: cli.py'],
])('no --ok-exit excuses %j', ([script, words], context) => {
  const result = rehearse(context, script, '--ok-exit', '1', '--ok-exit', '2', '--ok-exit', '124');
  expect(result).toMatchObject({ status: 3, detail: expect.stringContaining(words) });
});

test('a dry run that died is no guard that held', (context) => {
  const result = rehearse(context, 'python3 dies.py || ok=false', '--armed', 'rm ~/tray/scan.txt');
  expect(result).toMatchObject({ status: 3, reason: 'could-not-run' });
});

test.for([
  'if python3 no.py; then echo "would remove"; fi',
  'python3 no.py || exit 0\nrm ~/tray/scan.txt',
  'for name in a b; do python3 no.py "$name" || continue; rm "$name"; done',
  'while name=$(python3 no.py); do rm "$name"; done',
  'is_due() { python3 no.py; }\nis_due && rm ~/tray/scan.txt\necho done',
  'python3 stale.py\ncase $? in 0) ;; 3) echo "would refresh" ;; esac',
  'last=$(python3 no.py || echo never)',
  'python3 asks.py',
  'version=$(python3 no.py || true)',
  'python3 many.py | head -2',
  'bash tests/run.sh',
  'sh ~/.pyenv/libexec/exec python3 yes.py',
  'git no_such version >/dev/null 2>&1 || echo plain',
  'if python3 -m no_such --version >/dev/null 2>&1; then echo there; fi',
  'newest=$(bash list.sh | head -1)',
  'bash verbose.sh\nsh verbose.sh\necho done',
  'bash subshell.sh\necho done',
  'main() { echo pruned; }\nmain 2>&1 | tee /dev/null',
  'python3 slow.py &\nkill $!\nwait\necho done',
  'python3 -Bm unittest test_cli\npython3 yes.py',
])('%j did its work', (script, context) => {
  expect(rehearse(context, script)).toMatchObject({ status: 0, runs: [{ hindrances: [] }] });
});
