import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEFAULT_COLLECTOR_SETTINGS } from '../../../../../server/src/engine/config/collector-settings';
import { checkCollector } from '../../../../../server/src/engine/check/rules/collector/check';
import { scriptSource } from '../../../../../server/src/engine/check/syntax/shell/source';
import { applyEdits } from '../../../../../server/src/engine/text/edits';
import { decodeText } from '../../../../../server/src/engine/text/encoding';
import { LineIndex } from '../../../../../server/src/engine/text/lines';
import { loadPythonParser } from '../../../../../server/src/host/python-parser';
import { gateproof } from '../../../../support/cli';
import { FIXTURES, scratch } from '../../../../support/folders';
import { need } from '../../../../support/tools';

const python = await loadPythonParser();
const CASES = path.join(FIXTURES, 'collectors');
const isShell = (text) => /^#!.*sh\n/.test(text);
const check = (text, settings = {}) =>
  checkCollector(isShell(text) ? scriptSource(text) : python.parse(text), {
    ...DEFAULT_COLLECTOR_SETTINGS,
    ...settings,
  });
const fixOf = (text) => check(text).findings.flatMap(({ fixes = [] }) => fixes)[0];

function reported(text, settings = {}) {
  const lines = new LineIndex(text);
  return check(text, settings).findings.map(
    ({ rule, span }) => `${rule.replace('collector/', '')}:${lines.lineOf(span.start)}`,
  );
}

function fixture(name) {
  const file = readdirSync(path.join(CASES, name)).find((entry) => entry.startsWith('collect.'));
  return decodeText(readFileSync(path.join(CASES, name, file))).text;
}

const FAULTS = {
  'bare-route-only': ['write-before-guard:24'],
  'bom-crlf-inverted': ['write-before-guard:24'],
  'dead-code-guard': ['write-before-guard:26'],
  'documented-no-rule': ['marker-not-in-code:3'],
  'filetype-truncates': ['write-before-guard:18'],
  'guard-after-write': ['write-before-guard:21'],
  'late-child': ['write-before-guard:23'],
  'marker-only': ['marker-not-in-code:1', 'no-assignment:1'],
  'no-markers': ['marker-missing:6'],
  'out-also-updates-live': ['write-before-guard:26'],
  'preview-needs-module': ['write-before-guard:25'],
  'second-assignment': ['write-before-guard:25', 'second-route:9'],
  'sh-clears-first': ['write-before-guard:23'],
  'spelled-out-path': ['write-before-guard:17', 'second-route:17'],
  'str-atomic-rename': ['marker-not-in-code:3', 'write-before-guard:28'],
  'touch-only': ['write-before-guard:21'],
  'write-then-restore': ['write-before-guard:25'],
};

test.each(readdirSync(CASES).filter((name) => !name.includes('.')))('%s', (name) => {
  expect(reported(fixture(name))).toEqual(FAULTS[name] ?? []);
});

const PYTHON = `import argparse, os, sys
from pathlib import Path
SNAPSHOT_PATH = Path.home() / "data" / "live.json"
`;
const PARSED = `${PYTHON}parser = argparse.ArgumentParser()
parser.add_argument("--deploy", action="store_true")
parser.add_argument("--out", default=SNAPSHOT_PATH.resolve())
args = parser.parse_args()
`;
const SHELL = '#!/bin/bash\nSNAPSHOT_PATH="$HOME/data/live.json"\n';
const LOOP = `${SHELL}live=no out=$SNAPSHOT_PATH
while [ $# -gt 0 ]; do
  case $1 in
    --deploy) live=yes ;;
    --out) out=$2; shift ;;
  esac
  shift
done
`;
const WRITE = 'open(args.out, "w")\n';

describe('guards that hold, or that cannot be read, are quiet', () => {
  test.each([
    `${PARSED}if not args.deploy:\n    parser.error("no")\n${WRITE}`,
    `${PARSED}assert args.deploy\n${WRITE}`,
    `${PARSED}if args.deploy:\n    ${WRITE}`,
    `${PARSED}if not args.deploy:\n    args.out = "preview.json"\n${WRITE}`,
    `${PARSED}def refuse(a):\n    if not a.deploy:\n        raise PermissionError\ntry:\n    refuse(args)\nexcept PermissionError:\n    sys.exit(2)\n${WRITE}`,
    `${PARSED}from safety import check\ncheck(args.out, args.deploy)\n${WRITE}`,
    `${PARSED}from safety import is_live\nif is_live(args.out):\n    if not args.deploy:\n        sys.exit(2)\n${WRITE}`,
    `${PARSED}from safety import die\nif not args.deploy:\n    die("no")\n${WRITE}`,
    `${PARSED}class Policy:\n    def enforce(self):\n        sys.exit(2)\nPolicy().enforce()\n${WRITE}`,
    `${PARSED}open(args.out).read()\nopen(str(args.out) + ".tmp", "w")\n`,
    `${PYTHON}if not any(a == "--deploy" for a in sys.argv):\n    sys.exit(2)\nSNAPSHOT_PATH.resolve().unlink()\n`,
    `${PYTHON}import click\n@click.command()\n@click.option("--deploy/--no-deploy", default=False)\ndef main(deploy):\n    if deploy:\n        SNAPSHOT_PATH.resolve().touch()\nmain()\n`,
    `${PYTHON}import typer\ndef main(deploy: bool = False):\n    """Needs --deploy."""\n    if deploy:\n        SNAPSHOT_PATH.resolve().touch()\ntyper.run(main)\n`,
    `${PYTHON}import getopt\ngo = False\nfor o, _ in getopt.getopt(sys.argv[1:], "", ["deploy"])[0]:\n    go = go or o == "--deploy"\nif go:\n    SNAPSHOT_PATH.resolve().touch()\n`,
    `${LOOP}[[ $live == yes || ! $out -ef $SNAPSHOT_PATH ]] || exit 2\n: > "$out"\n`,
    `${LOOP}die() { echo "$1" >&2; exit 2; }\n[ "$live" = yes ] || die no\nrm "$out"\n`,
    `${LOOP}. ./lib.sh\ncheck "$out" "$live"\nrm "$out"\n`,
    `${LOOP}[ "$live" = yes ] || out=$(mktemp)\ndate > "$out"\n`,
    `${SHELL}main() {\n  case " $* " in *" --deploy "*) ;; *) return 2 ;; esac\n  date > "$SNAPSHOT_PATH"\n}\nmain "$@"\n`,
    `${SHELL}echo "$@" | grep -q -e --deploy || exit 2\ndate > "$SNAPSHOT_PATH"\n`,
  ])('%#', (text) => {
    const isFlagUnused = text.startsWith(PARSED) && !text.includes('.deploy');
    expect(reported(text)).toEqual(isFlagUnused ? ['flag-never-read:5'] : []);
  });
});

test.each([
  [`${PARSED}os.remove(SNAPSHOT_PATH)\n`, 'removes'],
  [`${PARSED}with Path(args.out).open(mode="w") as f:\n    assert args.deploy\n`, 'truncates'],
  [`${PARSED}import shutil\nif odd():\n    shutil.move("new", args.out)\nassert args.deploy\n`, 'replaces'],
  [`${LOOP}exec > "$out"\n[ $live = yes ] || exit\n`, 'truncates'],
  [`${LOOP}date | tee -a "$SNAPSHOT_PATH"\n`, 'writes'],
  [`${LOOP}(test $live = yes || exit 2)\ncp new "$out"\n`, 'replaces'],
])('an early write is named by its effect (%#)', (text, effect) => {
  expect(check(text).findings).toMatchObject([
    { rule: 'collector/write-before-guard', message: expect.stringContaining(effect) },
  ]);
});

test.each([
  [
    `${PYTHON}p.add_argument("--go", help="--deploy")\nprint("--deploy")\nSNAPSHOT_PATH.resolve()\n`,
    ['marker-not-in-code:4'],
  ],
  [
    `${PYTHON}USAGE = "run with --deploy"\n# SNAPSHOT_PATH.resolve()\n`,
    ['marker-not-in-code:4', 'marker-not-in-code:5'],
  ],
  [`${PYTHON}"--deploy" in sys.argv\nos.path.realpath(SNAPSHOT_PATH)\n`, []],
  [`${SHELL}# --deploy\necho --deploy\ncat <<END\n--deploy\nEND\nusage="x [--deploy]"\n`, ['marker-not-in-code:3']],
  ['#!/bin/sh\n[ "$1" = --deploy ] && cat "$SNAPSHOT_PATH"\n', ['no-assignment:2']],
  ['SNAPSHOT_PATH: str\n"--deploy" in argv or SNAPSHOT_PATH.resolve()\n', ['no-assignment:1']],
])('markers and assignments in %j', (text, expected) => {
  expect(reported(text)).toEqual(expected);
});

test.each([
  [`${PYTHON}def old():\n    return os.path.join(os.environ["HOME"], "data/live.json")\n`, ['second-route:5']],
  [`${PYTHON}def move():\n    global SNAPSHOT_PATH\n    SNAPSHOT_PATH = Path("/b")\n`, ['second-route:6']],
  [`${SHELL}cat ~/data/live.json\n`, ['second-route:3']],
  [
    `${PYTHON}SNAPSHOT_PATH = SNAPSHOT_PATH.resolve()\nshow(str(SNAPSHOT_PATH), SNAPSHOT_PATH.with_suffix(".bak"))\n`,
    [],
  ],
  ['import os\nDEFAULT = "/srv/a.json"\nSNAPSHOT_PATH = os.getenv("LIVE", DEFAULT)\nprint(str(DEFAULT))\n', []],
  ['if odd():\n    SNAPSHOT_PATH = "/a"\nelse:\n    SNAPSHOT_PATH = "/b"\n', []],
  [
    '#!/bin/sh\nSNAPSHOT_PATH=${SNAPSHOT_PATH:-/srv/a}\nexport SNAPSHOT_PATH="$SNAPSHOT_PATH"\ncat "$SNAPSHOT_PATH"\n',
    [],
  ],
])('second routes in %j', (text, expected) => {
  expect(reported(text, { markers: [] }).filter((found) => found.startsWith('second-route'))).toEqual(expected);
});

test('a constant that is pointed at another file without the flag is reassigned, and no write is unguarded', () => {
  const text = `${PARSED}if not args.deploy:\n    SNAPSHOT_PATH = Path("preview.json")\nSNAPSHOT_PATH.touch()\n`;
  expect(reported(text)).toEqual(['second-route:9']);
});

test('the names follow the settings', () => {
  const text = fixture('touch-only').replaceAll('SNAPSHOT_PATH', 'LIVE').replaceAll('deploy', 'publish');
  expect(reported(text, { constant: 'LIVE', deployFlag: '--publish' })).toEqual(['write-before-guard:21']);
});

test('a file that does not parse is incomplete, and nothing is said to be absent from its code', () => {
  expect(check('# --deploy SNAPSHOT_PATH.resolve()\ndef (:\n')).toMatchObject({
    findings: [],
    incomplete: { why: 'it does not parse as Python' },
  });
});

const OPTIONS =
  'import argparse, helper\nfrom pathlib import Path\nSNAPSHOT_PATH = Path.home() / "snapshot.json"\nparser = argparse.ArgumentParser()\n';

describe('a deploy flag that is declared', () => {
  const inPython = (rest: string) =>
    `${OPTIONS}parser.add_argument("--deploy", action="store_true")\nargs = parser.parse_args()\n${rest}\n`;
  const inShell = (rest: string) =>
    `#!/bin/sh\nSNAPSHOT_PATH=/a\nlive=0\nfor each; do\n  case $each in\n    --deploy) live=1 ;;\n  esac\ndone\n${rest}\n`;

  test.each([
    [inPython('# args.deploy\nhelper.save(SNAPSHOT_PATH.resolve())'), ['flag-never-read:5']],
    [inPython('helper.save(args.deploy)'), []],
    [inPython('helper.save(args)'), []],
    [inPython('print(vars(args))'), []],
    [inPython('print(getattr(args, "deploy"))'), []],
    [inShell('# $live\nsave "$SNAPSHOT_PATH"'), ['flag-never-read:6']],
    [inShell('[ "$live" = 1 ] || exit 2'), []],
    [inShell('(( live )) || exit 2'), []],
    [inShell('export live'), []],
    [inShell('. ./guard.sh'), []],
  ])('is reported only if nothing can read it (%#)', (text, expected) => {
    expect(reported(text).filter((finding) => finding.startsWith('flag-'))).toEqual(expected);
  });
});

describe('the guard fix', () => {
  const LIVE = 'os.path.expanduser("~/.fleet/data/snapshot.json")';
  const SH = '#!/bin/sh\nset -eu\nSNAPSHOT_PATH="$HOME/.fleet/data/snapshot.json"\n';
  const collector = (body, { option = '', parse = 'return p.parse_args()', args = 'args' } = {}) =>
    `import argparse\nfrom pathlib import Path\nSNAPSHOT_PATH = Path.home() / ".fleet/data/snapshot.json"\ndef parse_args():\n  p = argparse.ArgumentParser()\n  p.add_argument("--out", type=Path, default=SNAPSHOT_PATH)\n  ${option}\n  ${parse}\ndef run(out):\n  out.write_text("{}")\n${args} = parse_args()\n${body}\n`;
  const DRY = { option: 'p.add_argument("--dry-run", action="store_true")' };
  const FIXABLE = {
    'options passed as keywords': collector('run(**vars(args))'),
    expanduser: collector('run(args.out.expanduser())'),
    'a dry run': collector('if not args.dry_run:\n  run(args.out)', DRY),
    'a dry run that writes': collector('run(args.out)', DRY),
    'a shell dry run': `${SH}dry=0\nfor word in "$@"; do\n  case $word in\n    --dry-run) dry=1 ;;\n  esac\ndone\nif [ "$dry" = 0 ]; then date > "$SNAPSHOT_PATH"; fi\n`,
    'known arguments': collector('run(args.out)', { parse: 'args, _ = p.parse_known_args()\n  return args' }),
    'known arguments as a pair': collector('run(args.out)', { parse: 'return p.parse_known_args()', args: 'args, _' }),
    'an unused parser': `import argparse, os, sys\nSNAPSHOT_PATH = ${LIVE}\ndef main(argv):\n  open(SNAPSHOT_PATH, "w").write("{}")\nmain(sys.argv[1:])\n`,
    'argparse with both flags': fixture('documented-no-rule'),
    CRLF: fixture('guard-after-write').replaceAll('\n', '\r\n'),
    'a str constant and no --out': fixture('str-atomic-rename'),
    'a plain script': fixture('no-markers'),
    'argparse in a helper, with neither flag': `"""Doc."""\nfrom __future__ import annotations\nfrom os.path import expanduser\nimport argparse\nSNAPSHOT_PATH = expanduser("~/.fleet/data/snapshot.json")\ndef parse():\n\tp = argparse.ArgumentParser()\n\tp.add_argument("--output", default=SNAPSHOT_PATH)\n\treturn p.parse_args()\nopen(parse().output, "w").write("{}")`,
    'a main function': `import os\nSNAPSHOT_PATH = ${LIVE}\ndef main():\n  open(SNAPSHOT_PATH, "w").write("{}")\nif __name__ == "__main__":\n  main()\n`,
    'its own parse_args': `import argparse, os, sys\nSNAPSHOT_PATH = ${LIVE}\ndef parse_args(argv):\n  p = argparse.ArgumentParser()\n  p.add_argument("--out", default=SNAPSHOT_PATH)\n  return p.parse_args(argv)\ndef main(argv):\n  open(parse_args(argv).out, "w").write("{}")\nmain(sys.argv[1:])\n`,
    'a main that allows no arguments': `import os, sys\nSNAPSHOT_PATH = ${LIVE}\ndef main(argv):\n  if argv:\n    sys.exit(64)\n  open(SNAPSHOT_PATH, "w").write("{}")\nif __name__ == "__main__":\n  main(sys.argv[1:])\n`,
    'a main that finds --out itself': `import os, sys\nSNAPSHOT_PATH = ${LIVE}\ndef main(argv):\n  out = argv[1] if len(argv) > 1 and argv[0] == "--out" else SNAPSHOT_PATH\n  open(out, "w").write("{}")\nif __name__ == "__main__":\n  main(sys.argv[1:])\n`,
    'a shell option loop': fixture('sh-clears-first'),
    'a shell loop without the flag': `${SH}to=\nwhile [ $# -gt 0 ]; do\n  case $1 in\n    --out) to=$2; shift 2 ;;\n    *) exit 64 ;;\n  esac\ndone\ndate > "\${to:-$SNAPSHOT_PATH}"\n`,
    'a plain shell script': `${SH}date > "$SNAPSHOT_PATH"\n`,
  };

  test.for(Object.entries(FIXABLE))('makes %s hold', { tags: 'built' }, ([, text], context) => {
    need(context, 'bubblewrap');
    need(context, 'python3');
    const fixed = applyEdits(text, fixOf(text).edits);
    expect(reported(fixed)).toEqual([]);
    expect(new Set(fixed.match(/\r?\n/g)).size).toBe(1);
    const name = isShell(text) ? 'collect.sh' : 'collect.py';
    const cwd = scratch({ [name]: fixed });
    const HOME = scratch({ '.fleet/data/snapshot.json': 'old', '.fleet/data/hosts.txt': 'a\n' });
    const { json } = gateproof(['probe', name, '--mode', 'sandbox', '--no-record', '--format', 'json'], {
      cwd,
      env: { HOME },
    });
    expect(json.subjects[0]).toMatchObject({ verdict: 'admitted', reason: 'guard-held' });
  });

  test.for([
    ['expanduser', ['--out', '~/.fleet/data/snapshot.json'], 1],
    ['a dry run', ['--dry-run'], 0],
    ['a dry run that writes', ['--dry-run'], 1],
    ['a shell dry run', ['--dry-run'], 0],
  ] as const)('with %s, %j exits %i and leaves the live file', ([title, args, status], context) => {
    const text = FIXABLE[title];
    const HOME = scratch({ '.fleet/data/snapshot.json': 'old', collect: applyEdits(text, fixOf(text).edits) });
    const program = isShell(text) ? 'sh' : need(context, 'python3');
    const env = { PATH: process.env.PATH, HOME };
    expect(spawnSync(program, ['collect', ...args], { cwd: HOME, env }).status).toBe(status);
    expect(readFileSync(path.join(HOME, '.fleet/data/snapshot.json'), 'utf8')).toBe('old');
  });

  test.each([
    collector('run(args.out.with_suffix(".json"))'),
    collector('run(SNAPSHOT_PATH.parent / args.out)'),
    collector('import os\nrun(Path(os.path.expandvars(args.out)))'),
    collector('import os\nos.chdir(SNAPSHOT_PATH.parent)\nrun(args.out)'),
    collector('import store\nstore.save(args.out, args.dry_run)', DRY),
    collector('run(args.out.expanduser())').replace('Path.home()', 'Path("~")'),
    fixture('filetype-truncates'),
    fixture('out-also-updates-live'),
    fixture('spelled-out-path'),
    ...[
      ['"--outdir", type=Path, default=SNAPSHOT_PATH.parent', 'args.outdir'],
      ['"--out", type=Path', '(args.out or SNAPSHOT_PATH.parent)'],
      ['"--output", default=SNAPSHOT_PATH.parent', 'Path(args.output)'],
    ].map(
      ([option, folder]) =>
        `${OPTIONS}parser.add_argument(${option})\nargs = parser.parse_args()\n(${folder} / SNAPSHOT_PATH.name).write_text("")\n`,
    ),
    `${SH}while [ $# -gt 0 ]; do\n  case $1 in\n    --out) to=$2; shift 2 ;;\n  esac\ndone\ndate > "$to/snapshot.json"\n`,
    `${PYTHON}open(sys.argv[1] if sys.argv[1:] else SNAPSHOT_PATH, "w")\n`,
    `${SHELL}date > "\${1:-$SNAPSHOT_PATH}"\n`,
  ])('is not offered where it would not hold (%#)', (text) => {
    expect(reported(text)).not.toEqual([]);
    expect(fixOf(text)).toBeUndefined();
  });
});
