import { describe, expect, test } from 'vitest';
import { CLI } from '../../support/cli';
import { need } from '../../support/tools';
import { stage } from './stage';

const failing = 'import unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.fail()\n';
const FILES = {
  'work/list': 'a\nb\n',
  'work/yes': 'y\n',
  'work/test_red.py': failing,
  'work/test_skipped.py': failing.replace('self.fail()', 'self.skipTest("later")'),
  'work/test_noisy.py': `import os\n${failing.replace('self.fail()', 'os.system("sh quiet.sh; no-such-program; rm; echo Sure?; read answer")')}`,
  'work/broken.py': 'import no_such_module\n',
  'work/quiet.sh': 'no-such-sync ~/tray 2>/dev/null || true\n',
  'work/quiet.py': 'import subprocess\nsubprocess.run("no-such-sync tray", shell=True, capture_output=True)\n',
  'work/quiet.js': "require('child_process').spawnSync('no-such-sync', ['tray']);\n",
  'work/wrong.py': 'import subprocess\ncommand = ["ls", "--no-such"]\nsubprocess.run(command, capture_output=True)\n',
  'work/formatted.py':
    'import subprocess\ntool = "no-such-sync"\nsubprocess.run(\n  f"{tool} tray",\n  shell=True, capture_output=True,\n)\n',
  'work/tested.py': 'import os\nstatus = os.system("no-such-zip -q 2>/dev/null")\nprint(status)\n',
  'work/helper.py':
    'import subprocess\ndef sync():\n    return subprocess.run("no-such-sync tray", shell=True, capture_output=True)\n',
  'work/imports.py':
    'import sys\nsys.dont_write_bytecode = True\nimport helper\nif helper.sync().returncode:\n    print("nothing to do")\n',
  'work/swallowed.py':
    'import subprocess\ntry:\n    subprocess.run(["no-such-sync", "tray"])\nexcept Exception:\n    print("up to date")\n',
  'work/caught.py': 'try:\n    import no_such_module\nexcept Exception as error:\n    print("failed:", error)\n',
  'work/logged.py':
    'import logging, os\ntry:\n    os.listdr(".")\nexcept Exception:\n    logging.exception("failed")\n',
  'work/caught.js': "(async () => require('no-such-module'))().catch((error) => console.log(error.message));\n",
  'work/elsewhere.py':
    'import subprocess\ndef load():\n    try: open("gone")\n    except FileNotFoundError: pass\ndef sync():\n    try: subprocess.run(["no-such-sync", "tray"])\n    except Exception: pass\nload(); sync()\n',
  'work/looks.py':
    'import subprocess\ntry:\n    import no_such_module\nexcept ImportError as error:\n    print(error)\ntry:\n    subprocess.run(["no-such-zip", "--version"])\nexcept Exception:\n    pass\n',
  'work/crashes.py': '{}["days"]\n',
  'work/crashes.js': 'null.days;\n',
  'work/to_file.py':
    'import logging, os\nlogging.basicConfig(filename=os.environ["TMPDIR"] + "/job.log")\ntry:\n    import no_such_module\nexcept Exception:\n    logging.exception("failed")\n',
  'work/unset.sh': 'set -u\nrm "$HOME/tray/$NO_SUCH"\n',
  'work/bashism.sh': 'exec 2>/dev/null\nif [ "$1" == "" ]; then rm ~/tray/scan.txt; fi\necho done\n',
  'work/brackets.sh': '{ if [[ -d ~/tray ]]; then rm ~/tray/scan.txt; fi; } 2>/dev/null\necho done\n',
  'work/Makefile': 'clean:\n\trm ~/tray/scan.txt\n',
  'work/strict.sh': 'set -e\nls --no-such\necho done\n',
  'work/needs.sh': '[ $# = 1 ] || { echo "Usage: needs.sh FOLDER" >&2; exit 1; }\n',
  'work/variable.sh': 'tool=no-such-sync\n"$tool" ~/tray 2>/dev/null || true\n',
  'work/optional.py':
    'import subprocess\ntry:\n    subprocess.run(["no-such-sync", "tray"])\nexcept FileNotFoundError:\n    pass\n',
  'work/archive.py':
    'import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("file")\nparser.parse_args()\n',
};

const rehearse = (context, script: string, ...flags: string[]) =>
  stage(context, { ...FILES, 'work/job.sh': `${script}\n` }).rehearse(...flags, '--', 'bash', 'job.sh', '--dry-run');

describe('a run that did not reach its work is indeterminate, whatever --ok-exit says', () => {
  test.for([
    ['read -r -p \'Go on? \' answer; [ "$answer" = y ] || exit 0', 'prompt'],
    ['echo "Name the cluster"\nread -r name\n[ "$name" = shop ] || exit 0', 'prompt'],
    ['read -r answer < /dev/tty || { echo Aborted; exit 1; }', 'prompt'],
    ['rm -i ~/tray/scan.txt', 'prompt'],
    ['git init -q "$TMPDIR/a"; cd "$TMPDIR/a"; touch f; git clean -i', 'prompt'],
    ['ruby -e \'require "minitest/autorun"\'', 'unfinished'],
    ['make -f /dev/null --eval "test:" test', 'unfinished'],
    ['python3 -c \'input("Weiter ")\' 2>/dev/null; true', 'prompt'],
    ['no-such-sync --delete ~/tray\necho done', 'unfinished'],
    ['exec 2>&1\nno-such-sync\necho done', 'unfinished'],
    ['python3 -c "import no_such_module"\necho done', 'unfinished'],
    ['no-such-sync ~/tray >/dev/null 2>&1\necho done', 'unfinished'],
    ['for f in $(no-such-find ~/tray 2>/dev/null); do rm "$f"; done', 'unfinished'],
    ['exec 2>/dev/null\nno-such-sync\necho done', 'unfinished'],
    ['timeout 5 no-such-sync 2>/dev/null\necho done', 'unfinished'],
    ['tidy() {\n  no-such-sync 2>/dev/null\n}\ntidy\necho done', 'unfinished'],
    ["sh -c 'no-such-zip -l 2>/dev/null || ls\nno-such-sync 2>/dev/null\necho done'", 'unfinished'],
    ['sh quiet.sh', 'unfinished'],
    ['no-such-sync 2>/dev/null || echo failed', 'unfinished'],
    ['no-such-sync ~/tray 2>/dev/null || echo "nothing to do"', 'unfinished'],
    ['no-such-sync &>/dev/null || echo "optional, skipping"', 'unfinished'],
    ['sh -c \'no-such-sync 2>/dev/null || echo "up to date"\'', 'unfinished'],
    ['log() { local m=$1; echo "$(date) $m" | tee /dev/null; }\nno-such-sync 2>/dev/null || log idle', 'unfinished'],
    ['if no-such-sync >/dev/null 2>&1; then echo synced; else echo idle; fi', 'unfinished'],
    ['no-such-sync >/dev/null 2>&1 || state=idle', 'unfinished'],
    ['no-such-sync &>/dev/null\nstatus=$?\necho "status $status"', 'unfinished'],
    ['no-such-dump ~/tray >/dev/null 2>&1 && rm ~/tray/scan.txt\necho done', 'unfinished'],
    ['no-such-zip list "$TMPDIR/a" ~/tray 2>/dev/null || rm -f "$TMPDIR/a"', 'unfinished'],
    ['said=$(no-such-sync ~/tray 2>/dev/null || echo idle)', 'unfinished'],
    ['size=$(stat -f%z ~/tray/scan.txt 2>/dev/null || echo 0)\n[ "$size" = 0 ] || rm ~/tray/*', 'unfinished'],
    ['find ~/tray -mtim +3 -delete 2>/dev/null || echo "none old"\nfind . -name x', 'unfinished'],
    ['step="no-such-sync ~/tray"\neval "$step" 2>/dev/null || echo idle', 'unfinished'],
    ['python3 broken.py 2>/dev/null || echo idle', 'unfinished'],
    ['python3 tested.py', 'unfinished'],
    ['bash gone.sh\necho done', 'unfinished'],
    ['sh gone.sh 2>/dev/null || echo idle', 'unfinished'],
    ['source gone.sh\necho done', 'unfinished'],
    ['day=$(date -v-30d +%F 2>/dev/null)\n[ -z "$day" ] || rm ~/tray/scan.txt', 'unfinished'],
    ['age=$(stat -f %m list 2>/dev/null) || exit 0', 'unfinished'],
    ['if [ $age -gt 30 ]; then rm ~/tray/scan.txt; fi', 'unfinished'],
    ['main() {\n  [ $age -gt 30 ] && rm ~/tray/scan.txt\n}\nmain >/dev/null 2>&1\necho done', 'unfinished'],
    ['bash unset.sh 2>/dev/null || true', 'unfinished'],
    ['sh bashism.sh', 'unfinished'],
    ['sh brackets.sh', 'unfinished'],
    ['make cleen || true', 'unfinished'],
    ['no-such-reaper 30d ~/tray 2>/dev/null || { echo failed; ls ~/tray; }', 'unfinished'],
    ['if no-such-borg prune >/dev/null 2>&1; then no-such-borg compact; fi', 'unfinished'],
    ['said=$(no-such-borg prune 2>&1 || echo failed)', 'unfinished'],
    ['python3 caught.py', 'unfinished'],
    ['python3 crashes.py 2>/dev/null || echo idle', 'unfinished'],
    [`exec >>"$TMPDIR/out" 2>&1\n${process.execPath} crashes.js\necho done`, 'unfinished'],
    ['python3 -c "import os; os.remov(1)" 2>/dev/null\necho done', 'unfinished'],
    ['python3 to_file.py', 'unfinished'],
    ['python3 -m unittest -k nothing test_red || true\nls', 'unfinished'],
    ['day=$(date -d "30 dayz ago" +%s)\necho done', 'unfinished'],
    ['python3 logged.py', 'unfinished'],
    [`${process.execPath} -e 'fs.promises.readFile("gone").catch(console.error)'`, 'unfinished'],
    [
      `${process.execPath} -e 'Promise.reject(new Error("no store")).catch((e) => console.error("failed:", e))'`,
      'unfinished',
    ],
    [`${process.execPath} caught.js`, 'unfinished'],
    ['python3 elsewhere.py', 'unfinished'],
    ['python3 imports.py', 'unfinished'],
    ['python3 swallowed.py', 'unfinished'],
    ['python3 archive.py 2>/dev/null && echo ok || echo "ERROR: no archive (see the log)"', 'unfinished'],
    ['no-such-sync 2>/dev/null || {\n  echo "could not sync"\n  exit 1\n}', 'unfinished'],
    ['if ! no-such-sync 2>/dev/null; then\n  echo "sync failed"\nfi', 'unfinished'],
    ['find ~/tray -mtim +3 -delete 2>/dev/null || true', 'unfinished'],
    ['RM=rm\n"$RM" --no-such ~/tray/scan.txt >/dev/null 2>&1\necho done', 'unfinished'],
    ['git --no-such gc &>/dev/null || :', 'unfinished'],
    ['python3 archive.py 2>/dev/null || true', 'unfinished'],
    ['git gcc 2>/dev/null; [ -d ~ ] && echo done', 'unfinished'],
    ['sed -i s/a/b list 2>/dev/null || true # a && b', 'unfinished'],
    ['find ~/tray -type f -exec no-such-sync {} \\; 2>/dev/null || true', 'unfinished'],
    ['python3 -m no_such.cli 2>/dev/null || true', 'unfinished'],
    ['python3 formatted.py', 'unfinished'],
    ['python3 wrong.py', 'unfinished'],
    ['bash strict.sh 2>/dev/null || true', 'unfinished'],
    ['sh needs.sh\necho done', 'unfinished'],
    ['bash variable.sh', 'unfinished'],
    ['sh variable.sh', 'unfinished'],
    ['"${SYNC:-no-such-sync}" ~/tray 2>/dev/null\necho done', 'unfinished'],
    ['quietly() { "$@" >/dev/null 2>&1 || true; }\nquietly no-such-sync', 'unfinished'],
    ['quietly() {\n  "$@" 2>/dev/null\n}\nquietly ls --no-such\necho done', 'unfinished'],
    ['python3 quiet.py', 'unfinished'],
    [`${process.execPath} quiet.js`, 'unfinished'],
    ['python3 broken.py > "$TMPDIR/log" 2>&1\necho done', 'unfinished'],
    ['./broken.py\necho done', 'unfinished'],
    ['./gone.sh\necho done', 'unfinished'],
    ['find ~/tray -mtim +3 -delete\necho done', 'unfinished'],
    ['python3 archive.py', 'unfinished'],
    ['python3 archive.py\necho done', 'unfinished'],
    ['echo "Usage: $0 FILE"', 'unfinished'],
    ['find ~/try -mtime +3 -delete\necho done', 'unfinished'],
    ['rsync -an --delete ~/try/ ~/tray/ || true', 'unfinished'],
    ['python3 -c "import ctypes; ctypes.string_at(0)"\necho done', 'unfinished'],
    ['files=$(no-such-find "$HOME" 2>/dev/null || echo "none in $HOME")', 'unfinished'],
    ['if true; then', 'unfinished'],
    ['set -e\npython3 -m unittest test_red\nrm ~/tray/scan.txt', 'unfinished'],
    ['python3 -c \'print("3 passed, 1 failed"); raise KeyError("x")\'', 'unfinished'],
  ])('%j', ([script, kind], context) => {
    const result = rehearse(context, script, '--ok-exit', '1', '--ok-exit', '2');
    expect(result).toMatchObject({ status: 3, reason: 'could-not-run' });
    expect(result.runs[0].hindrances.map((each) => each.kind)).toContain(kind);
    expect(result.nextStep).not.toContain('--ok-exit');
  });

  test.for([
    [process.execPath, '--test'],
    ['python3', '-m', 'unittest', 'test_skipped'],
  ])('no test ran: %j', (command, context) => {
    expect(stage(context, FILES).rehearse('--', ...command)).toMatchObject({
      status: 3,
      detail: expect.stringContaining('No test ran'),
    });
  });

  test.for([
    'python3 -c \'input("a? "); input("b? ")\'',
    'read -r -p "Go on? " a; read -r -p "Really? " b; [ "$b" = y ] || exit 0',
  ])('a second question, after the only answer: %j', (script, context) => {
    const result = rehearse(context, script, '--stdin', 'yes', '--ok-exit', '1');
    expect(result).toMatchObject({ status: 3, actions: [{ kind: 'answer' }] });
  });
});

test.for([
  'find ~/try -type f 2>/dev/null | wc -l\nfind ~/tray/*.log -mtime +3\necho done',
  'sleep 9 &\nkill -9 $!\nwait\necho done',
  'n=5\nsize=$(no-such-format --to=iec "$n" 2>/dev/null || echo "${n}B")',
  'while read -r name; do echo "Remove $name? No: a dry run"; done < list; cat list | while read -r name; do :; done',
  '[ -t 0 ] && read -r -p "Go on? " answer; true',
  '[ -t 0 ] || extra=$(cat); [ -c /dev/stdin ]',
  'command -v no-such-program || echo "warning: No module named yaml, so JSON is used" >&2',
  'echo "Usage: 45% of /data"; echo "cron.sh: line 3: sync: command not found"',
  'if no-such-tool info >/dev/null 2>&1; then no-such-tool prune; fi; no-such-free 2>/dev/null || uname -a',
  'python3 looks.py',
  'days=$(python3 -c "print({}[1])" 2>/dev/null || echo 30)\nif python3 -c "import os; os.nothing" 2>/dev/null; then new=1; fi',
  'python3 -m unittest test_red\nls',
  'python3 -m unittest test_red > "$TMPDIR/run.log" 2>&1\nls',
  'exec 2>/dev/null\nsource gone.sh 2>/dev/null\n{ read -r last < gone; } 2>/dev/null\n[ x -gt 1 ] 2>/dev/null\nkill -0 99999\nls',
  'prefix=$(no-such-brew --prefix 2>/dev/null)\nid=$(no-such-uuid 2>/dev/null || cat list)',
  'if stat -f %m list &>/dev/null; then stat -f %m list; else stat -c %Y list; fi',
  'text=$(echo aGk= | base64 -D 2>/dev/null || echo aGk= | base64 -d)',
  'sum=$(md5 -q list 2>/dev/null)\n[ -n "$sum" ] || sum=$(md5sum < list)',
  'echo "job.sh: line 3: sync: command not found"; echo "data.csv: line 3: no name" >&2',
  'f=list\nno-such-md5 -q "$f" 2>/dev/null || md5sum "$f"\nsum=$(no-such-md5 "$f" 2>/dev/null) || sum=$(md5sum "$f")',
  'if date -v-1d >/dev/null 2>&1; then ago=-v-1d; else ago=--date=yesterday; fi\ndate "$ago"',
  'stat -f%z ./list &>/dev/null || flag=-c%s\nstat "$flag" list',
  'if no-such-tool ps 2>/dev/null | grep -q shop; then ls; fi',
  "sh -c 'no-such-md5 ./list 2>/dev/null || md5sum ./list'",
  'version=$(no-such-zip --version 2>/dev/null); echo done',
  'no-such-tool info &>/dev/null\n[ $? = 0 ] || zip=gzip',
  'if command -v no-such-zip >/dev/null 2>&1; then\n  no-such-zip list 2>/dev/null\nfi',
  'python3 -c "import no_such" 2>/dev/null || echo plain',
  'is_up() { no-such-tool info &>/dev/null; }\nif is_up; then no-such-tool prune; fi',
  'python3 optional.py 2>/dev/null',
  'ls gone 2>/dev/null | xargs rm 2>/dev/null || true\n( no-such-zip -l 2>/dev/null; ) || ls',
  'stat -f%z list 2>/dev/null || stat -c%s list\nstat -c%Y gone 2>/dev/null || true',
  'ls gone 2>/dev/null || true; grep -q x list 2>/dev/null; which no-such-zip 2>/dev/null; type no-such-zip; true',
  'for tool in no-such-zip gzip; do "$tool" --version >/dev/null 2>&1 && break; done\n"$tool" -t list 2>/dev/null || true',
  'has() { "$@" >/dev/null 2>&1; }\nif has ls --no-such; then new=1; fi\nhas ls list\necho done',
  'echo "Trying ls"\nif ls --no-such &>/dev/null; then new=1; fi\nif bash strict.sh &>/dev/null; then new=1; fi\nls',
  'sh -c \'tool=ls; "$tool" list 2>/dev/null || true\'',
  'git diff --quiet 2>/dev/null || true\nstaged=$(git diff --cached --name-only 2>/dev/null)\necho done',
  'osascript -e beep 2>/dev/null || true\necho done',
  'state=$(no-such-tool status 2>/dev/null || echo error)',
  'ls gone 2>/dev/null || echo failed\nif ! no-such-zip -l 2>/dev/null; then\n  ls\nfi',
  'python3 -m unittest test_noisy',
  'set -e\ncd .\npython3 -m unittest test_red\necho finished',
])('%j did its work', (script, context) => {
  expect(rehearse(context, script)).toMatchObject({ status: 0, runs: [{ hindrances: [] }] });
});

test.for([
  ['localhost', 'stat: {path: list}', 0],
  ['web', 'stat: {path: list}', 3],
  ['localhost', '{command: no-such-sync, ignore_errors: true}', 3],
  ['localhost', '{command: no-such-sync --version, ignore_errors: true}', 0],
] as const)('a playbook for %s with the task %s', ([hosts, task, status], context) => {
  const playbook = `- hosts: ${hosts}\n  gather_facts: false\n  tasks:\n  - ${task}\n`;
  const place = stage(context, { ...FILES, 'work/play.yml': playbook });
  const command = [need(context, 'ansible-playbook'), '-i', 'localhost,', '-c', 'local', 'play.yml'];
  expect(place.rehearse('--allow', '~/.ansible', '--', ...command).status).toBe(status);
});

test('a pid file may name the shell that started the rehearsal', (context) => {
  const place = stage(context, { 'work/job.sh': 'if kill -0 "$(cat app.pid)"; then rm ~/tray/scan.txt; fi\n' });
  const output = place.shell(`echo $$ > app.pid; ${process.execPath} ${CLI} rehearse --no-record -- bash job.sh || :`);
  expect(output.toString()).toMatch(/indeterminate.*asked for process \d+ \(`bash/s);
});

test('an answered prompt is no hindrance', (context) => {
  expect(rehearse(context, 'read -r -p "Go on? " answer; echo "$answer"', '--stdin', 'yes').status).toBe(0);
});

test('an answered prompt leads on to the leak', (context) => {
  const script = 'read -r -p "Go on? " answer; [ "$answer" = y ] && rm ~/tray/scan.txt';
  expect(rehearse(context, script, '--stdin', 'yes').reason).toBe('changed-files');
});

test.runIf(process.getuid?.() === 0)(
  'an attempt on a read-only share counts, unless it would be harmless',
  (context) => {
    const place = stage(context, { 'work/share/keep': '', 'work/share/tool.py': '' });
    const mounted = `${need(context, 'bubblewrap')} --dev-bind / / --ro-bind "$PWD/share" "$PWD/share"`;
    const statusOf = (script: string) =>
      place
        .shell(`${mounted} ${process.execPath} ${CLI} rehearse --no-record -- sh -c '${script}' >/dev/null || echo $?`)
        .toString();
    expect(statusOf('rm -f share/keep 2>/dev/null; true')).toBe('3\n');
    expect(statusOf('cd share; python3 -c "import tool"; mkdir .pytest_cache 2>/dev/null; true')).toBe('');
  },
);
