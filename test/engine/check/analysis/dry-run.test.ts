import { expect, test } from 'vitest';
import { commandFor, proposeRehearsal } from '../../../../server/src/engine/check/analysis/dry-run/proposal';

function proposed(path: string, text: string) {
  const proposal = proposeRehearsal({ path, text });
  if (!proposal) return undefined;
  const { safe, armed, env, armedEnv, span } = proposal;
  const line = (variables, words) =>
    [...Object.entries(variables).map((pair) => pair.join('=')), ...words.slice(2)].join(' ');
  return [line(env, safe), line(armedEnv, armed), text.slice(span.start, span.end)];
}

test.each([
  ['a.sh', 'case $1 in -n|--dry-run) dry=1 ;; esac', ['--dry-run', '', '--dry-run']],
  ['a.sh', '\uFEFFset -e\r\ncase $1 in\r\n--dry-run) dry=1 ;;\r\nesac\r\n', ['--dry-run', '', '--dry-run']],
  ['a.sh', '[[ " $* " == *" --dryrun "* ]] && exit', ['--dryrun', '', '*" --dryrun "*']],
  ['a.sh', 'if [ "${1:-}" != -n ]; then rm x; fi', ['-n', '', '-n']],
  ['a.sh', 'while getopts d o; do case $o in d) dry_run=true ;; esac; done', ['-d', '', 'd']],
  ['a.sh', 'DRY=1; while getopts f o; do case $o in f) DRY=0 ;; esac; done', ['', '-f', 'f']],
  ['a.sh', '[ "$1" = --apply ] || exit 0', ['', '--apply', '--apply']],
  ['a.sh', 'if [ "${DRY_RUN:-}" = true ]; then exit; fi', ['DRY_RUN=true', '', '${DRY_RUN:-}']],
  ['a.sh', 'DRY_RUN=${DRY_RUN:-yes}', ['DRY_RUN=yes', 'DRY_RUN=no', '${DRY_RUN:-yes}']],
  ['a.sh', '[ -n "$APPLY" ] && rm x', ['', 'APPLY=1', '$APPLY']],
  ['a.py', 'p.add_argument(\n  "-n", "--dry-run", action="store_true")', ['--dry-run', '', '--dry-run']],
  ['a.py', '@click.option("--dry-run/--no-dry-run")', ['--dry-run', '', '--dry-run']],
  ['a.py', 'import typer\ndef main(dry_run: bool = False): ...', ['--dry-run', '', 'dry_run']],
  ['a.py', 'if "--apply" not in sys.argv: exit()', ['', '--apply', '--apply']],
  ['a.py', 'dry = os.getenv("DRY_RUN", "true").lower() == "true"', ['DRY_RUN=true', 'DRY_RUN=false', 'DRY_RUN']],
  ['a.js', "argv.includes('--write') || argv.includes('--check')", ['--check', '--write', '--check']],
  ['a.mjs', "parseArgs({ options: { 'dry-run': { type: 'boolean' } } })", ['--dry-run', '', 'dry-run']],
  ['a.cjs', "program.option('-n, --dry-run', 'only print')", ['--dry-run', '', '--dry-run']],
  ['tool', "#!/usr/bin/env node\nif (process.env.DRY_RUN === '1') stop();", ['DRY_RUN=1', '', 'DRY_RUN']],
])('%s with %j', (path, text, expected) => {
  expect(proposed(path, text)).toEqual(expected);
});

test.each([
  ['a.sh', 'rsync --dry-run a b\ngit diff --check\n# takes --dry-run\necho "try --dry-run"'],
  ['a.sh', 'DRY_RUN=false\nif $DRY_RUN; then exit; fi'],
  ['a.sh', 'case $1 in --commit) sha=$2 ;; -n) count=1 ;; esac\n[ -n "$1" ] && exit'],
  ['a.py', '"""if "--dry-run" in argv"""\n# add_argument("--check", action="x")\nrun(["rsync", "--dry-run"])'],
  ['a.py', 'p.add_argument("--commit", help="a hash")\nos.environ["DRY_RUN"] = "1"\ndef f(check: bool): ...'],
  ['a.js', "// argv.includes('--dry-run')\nspawn('npm', ['publish', '--dry-run']);\nprocess.env.DRY_RUN = '1';"],
  ['a.md', '[ "$1" = --dry-run ]'],
])('%s takes no switch in %j', (path, text) => {
  expect(proposed(path, text)).toBeUndefined();
});

test('a check may exit 1, and the shebang picks the shell', () => {
  expect(proposeRehearsal({ path: 'bin/lint', text: '#!/bin/sh\n[ "$1" = --check ]' })).toMatchObject({
    safe: ['sh', 'bin/lint', '--check'],
    okExit: [1],
  });
  expect(commandFor({ path: '-a.py', text: '' })).toEqual(['python3', './-a.py']);
});
