import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { inspectCollector } from '../../../server/src/app/collector/inspect-collector';
import { DEFAULT_COLLECTOR_SETTINGS } from '../../../server/src/engine/config/collector-settings';
import { scratch, writeFiles } from '../../support/folders';
import { need } from '../../support/tools';

const inspect = (file, text, settings = {}) =>
  inspectCollector({ file, text, settings: { ...DEFAULT_COLLECTOR_SETTINGS, ...settings } });

const IMPORTS = 'import argparse, os, sys\nfrom pathlib import Path\n';

const NEIGHBOURS = {
  'project/bin/places.py': `${IMPORTS}SNAPSHOT_PATH = "/other"\nROOT = Path(__file__).parent / "d"\ndef at(name):\n    return ROOT / name\n`,
  'project/lib/places.sh': 'DATA=$(dirname "${BASH_SOURCE[0]}")/d\n',
};

afterEach(() => vi.unstubAllEnvs());

function workspace() {
  const root = scratch({
    'home/.fleet/data/hosts.txt': 'a\n',
    'project/bin/notes': '',
    'far/away/notes': '',
    ...NEIGHBOURS,
  });
  symlinkSync(path.join(root, 'far/away'), path.join(root, 'project/link'));
  vi.stubEnv('HOME', path.join(root, 'home'));
  vi.stubEnv('FLEET_SET', path.join(root, 'set'));
  vi.stubEnv('FLEET_EMPTY', '');
  return { root, folder: path.join(root, 'project/bin') };
}

/** Runs the text for real, with a last line that prints the constant. */
function printedBy(program, folder, name, text) {
  writeFiles(folder, { [name]: text });
  return execFileSync(program, [path.join(folder, name), '--deploy'], { cwd: folder, encoding: 'utf8' }).trim();
}

describe('the live path is what the real interpreter computes', () => {
  test.for([
    'SNAPSHOT_PATH = Path.home() / ".fleet" / "data" / "snapshot.json"',
    'SNAPSHOT_PATH: Path = (\n    Path.home()\n    / "a"  # why\n    / "s.json"\n)',
    'SNAPSHOT_PATH = Path("~/.fleet/s.json").expanduser().resolve()',
    'SNAPSHOT_PATH = os.path.expanduser(os.path.join("~", ".fleet", "s.json"))',
    'SNAPSHOT_PATH = os.path.expandvars("$HOME/a/${FLEET_EMPTY}s.json")',
    'SNAPSHOT_PATH = Path.home().joinpath("a", "b.txt").with_suffix(".json")',
    'SNAPSHOT_PATH = Path(__file__).with_name("s.json")',
    'SNAPSHOT_PATH = Path(__file__).resolve().parents[1] / "data" / (Path(__file__).stem + ".json")',
    'SNAPSHOT_PATH = Path(__file__).parent.parent / "link" / ".." / "s.json"',
    'HERE = os.path.dirname(os.path.abspath(__file__))\nSNAPSHOT_PATH = os.path.join(HERE, os.pardir, "s.json")',
    'SNAPSHOT_PATH = os.path.splitext(os.path.realpath(sys.argv[0]))[0] + ".json"',
    'NAME = "s"\nSNAPSHOT_PATH = f"{Path.home()}/{{x}}/{NAME}.json"',
    'SNAPSHOT_PATH = "%s/%s-%d.json" % (os.environ["HOME"], "s", 2)',
    'SNAPSHOT_PATH = "{}/{name}.json".format(str(Path.home()), name="s")',
    'SNAPSHOT_PATH = "/".join([os.getenv("HOME"), "a" "b", r"s.json"])',
    'SNAPSHOT_PATH = Path(os.environ.get("FLEET_UNSET", Path.home() / ".fleet")) / "s.json"',
    'SNAPSHOT_PATH = Path(os.environ.get("FLEET_SET", "/srv")) / "s.json"',
    'SNAPSHOT_PATH = Path(os.getenv("FLEET_EMPTY") or os.getenv("FLEET_UNSET") or "~/d").expanduser() / "s.json"',
    'SNAPSHOT_PATH = os.environ["FLEET_UNSET"] if "FLEET_UNSET" in os.environ else "data/s.json"',
    'import pathlib as p\nfrom os.path import join as j, expanduser\nSNAPSHOT_PATH = p.Path(j(expanduser("~"), "s"))',
    'from os import environ, path\nSNAPSHOT_PATH = path.join(environ["HOME"], *["a", "s.json"])',
    'SNAPSHOT_PATH = Path("s.json")\nif (Path.home() / ".fleet").is_dir():\n    SNAPSHOT_PATH = Path.home() / SNAPSHOT_PATH.name',
    'SNAPSHOT_PATH = Path("s.json")\nif (Path.home() / ".absent").exists():\n    SNAPSHOT_PATH = Path.home() / "s.json"',
    'try:\n    SNAPSHOT_PATH = Path(os.environ["FLEET_UNSET"])\nexcept KeyError:\n    SNAPSHOT_PATH = Path.home() / "s"',
    'try:\n    SNAPSHOT_PATH = Path.home() / "s"\nexcept RuntimeError:\n    SNAPSHOT_PATH = Path("/srv/s")',
    'def data(name="s"):\n    root = os.getenv("FLEET_UNSET")\n    if root:\n        return Path(root)\n    return Path.home() / name\nSNAPSHOT_PATH = data() / "x"',
    'SNAPSHOT_PATH = None\ndef setup():\n    global SNAPSHOT_PATH\n    SNAPSHOT_PATH = Path.home() / "s"\nsetup()',
    'for base in (Path("/absent"), Path.home() / ".fleet", Path("/")):\n    if base.is_dir():\n        break\nSNAPSHOT_PATH = base / "s"',
    'class Config:\n    ROOT = Path.home() / "r"\nSNAPSHOT_PATH = Config.ROOT / "s"',
    'PATHS = {"data": Path.home() / "d"}\nOTHER, SNAPSHOT_PATH = 1, PATHS["data"] / "s"',
    'from places import ROOT\nSNAPSHOT_PATH = ROOT / "s"',
    'SNAPSHOT_PATH = "/a"\nimport places\nSNAPSHOT_PATH = places.at("s")',
    'SNAPSHOT_PATH = Path.home()\nSNAPSHOT_PATH /= "s.json"',
    'os.chdir(Path.home())\nSNAPSHOT_PATH = "s.json"',
    'p = argparse.ArgumentParser()\np.add_argument("--deploy", action="store_true")\np.add_argument("--root", default="~/r")\na = p.parse_args()\nSNAPSHOT_PATH = Path(a.root).expanduser() / ("live" if a.deploy else "preview")',
  ])('%s', async (body, context) => {
    const { folder } = workspace();
    const text = `${IMPORTS}${body}\nprint(os.path.realpath(SNAPSHOT_PATH))\n`;
    const { livePath } = await inspect(path.join(folder, 'collect.py'), text);
    expect(livePath).toEqual({ kind: 'known', path: printedBy(need(context, 'python3'), folder, 'collect.py', text) });
  });

  test.each([
    'SNAPSHOT_PATH="$HOME/.fleet/data/snapshot.json"',
    'readonly SNAPSHOT_PATH=~/.fleet/s.json',
    'export DATA="${FLEET_UNSET:-$HOME/d}"\ndeclare -r SNAPSHOT_PATH="${DATA}"/\'s.json\'',
    'SNAPSHOT_PATH=${FLEET_SET:-/srv}/s.json',
    'SNAPSHOT_PATH=${SNAPSHOT_PATH:-~/s.json}',
    ': "${DATA:=$HOME/d}"\n: "${SNAPSHOT_PATH:=$DATA/s.json}"',
    'SNAPSHOT_PATH="$(dirname "$0")/../s.json"',
    'SNAPSHOT_PATH=`dirname $0`/s.json',
    'HERE="$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." >/dev/null 2>&1 && pwd -P)"\nSNAPSHOT_PATH=$HERE/s.json',
    'HERE=$(CDPATH= cd "$(dirname "$0")" || exit 1; pwd)\nSNAPSHOT_PATH=$HERE/s.json',
    'SNAPSHOT_PATH="$(dirname "$(readlink -f "$0")")/$(basename "$0" .sh).json"',
    'SNAPSHOT_PATH="$(realpath -m ../link/s.json)"',
    'SNAPSHOT_PATH="${0%/*}/${0##*/}.json"',
    'cd "$HOME/.fleet" || exit\nSNAPSHOT_PATH=data/s.json',
    'if [ -d "$HOME/.fleet" ]; then SNAPSHOT_PATH=$HOME/a; else SNAPSHOT_PATH=$HOME/b; fi',
    'SNAPSHOT_PATH=$HOME/a\n[[ -n ${FLEET_UNSET:-} ]] && SNAPSHOT_PATH=$FLEET_UNSET',
    'data() { local d=$HOME/d; printf \'%s/%s\\n\' "$d" "$1"; }\nSNAPSHOT_PATH=$(data s.json)',
    'SNAPSHOT_PATH=$HOME/a\nwhile (($#)); do case $1 in --out) SNAPSHOT_PATH=$2; shift;; --deploy) d=1;; esac; shift; done',
    'DATA=/srv\n. "$(dirname "$0")/../lib/places.sh"\nSNAPSHOT_PATH=$DATA/s.json',
    'SNAPSHOT_PATH=$HOME\nSNAPSHOT_PATH+=/s.json',
  ])('%s', async (body) => {
    const { folder } = workspace();
    const text = `${body}\nrealpath -m "$SNAPSHOT_PATH"\n`;
    const { livePath } = await inspect(path.join(folder, 'collect.sh'), text);
    expect(livePath).toEqual({ kind: 'known', path: printedBy('bash', folder, 'collect.sh', text) });
  });
});

test.each([
  ['collect.py', `${IMPORTS}class Job:\n    def run(self):\n        SNAPSHOT_PATH = Path.home() / "s"\n`],
  ['collect.py', `${IMPORTS}if not os.getenv("FLEET_UNSET"):\n    sys.exit(1)\nSNAPSHOT_PATH = Path.home() / "s"\n`],
  ['collect.sh', 'main() { local SNAPSHOT_PATH=$HOME/s; }\nmain "$@"\n'],
  ['collect.sh', 'SNAPSHOT_PATH=${1:-$HOME/s}\n'],
  ['collect.py', `${IMPORTS}SNAPSHOT_PATH = Path("~/s")\nSNAPSHOT_PATH.expanduser().touch()\n`],
])('finds a path that is local, is expanded later, or that the run does not reach: %s %j', async (name, text) => {
  const { root, folder } = workspace();
  expect((await inspect(path.join(folder, name), text)).livePath.path).toBe(path.join(root, 'home/s'));
});

test.each([
  ['collect.py', `${IMPORTS}SNAPSHOT_PATH = Path(load_config()["path"])`, /on line 3/],
  ['collect.py', `${IMPORTS}SNAPSHOT_PATH = Path(os.environ["FLEET_UNSET"]) / "s"`, /on line 3/],
  ['collect.py', `${IMPORTS}SNAPSHOT_PATH = f"/srv/{today():%Y}.json"`, /on line 3/],
  ['collect.py', `${IMPORTS}from site_config import ROOT\nSNAPSHOT_PATH = ROOT / "s"`, /on line 4/],
  ['collect.py', `${IMPORTS}SNAPSHOT_PATH = "/a"\nif is_staging():\n    SNAPSHOT_PATH = "/b"`, /which assignment/],
  ['collect.py', `${IMPORTS}parts = ["/a"]\nparts.append("b")\nSNAPSHOT_PATH = Path(*parts)`, /on line 5/],
  [
    'collect.py',
    `${IMPORTS}def f():\n    if odd():\n        return "/a"\n    return "/b"\nSNAPSHOT_PATH = f()`,
    /line 7/,
  ],
  ['collect.py', `${IMPORTS}load_dotenv()\nSNAPSHOT_PATH = os.getenv("FLEET_UNSET", "/a")`, /on line 4/],
  ['collect.py', 'SNAPSHOT_PATH = None', /never given a path/],
  ['collect.sh', 'SNAPSHOT_PATH="$HOME/$(hostname).json"', /on line 1/],
  ['collect.sh', 'SNAPSHOT_PATH="$FLEET_UNSET/s.json"', /on line 1/],
  ['collect.sh', '. ./site.conf\nSNAPSHOT_PATH="${FLEET_UNSET:-/srv}/s.json"', /on line 2/],
  ['collect.sh', 'SNAPSHOT_PATH=/a\ngrep -q x conf && SNAPSHOT_PATH=/b', /which assignment/],
  ['collect.rb', 'SNAPSHOT_PATH = "/a"', /only Python and shell/],
])('never guesses: %s %j', async (name, text, why) => {
  const { livePath } = await inspect(path.join(workspace().folder, name), text);
  expect(livePath).toEqual({ kind: 'unknown', why: expect.stringMatching(why) });
});

test('spans index a CRLF text, skip docstrings, and name the deciding assignment', async () => {
  const lines = ['"""', 'SNAPSHOT_PATH = 1', '"""', 'SNAPSHOT_PATH = "/a"', 'SNAPSHOT_PATH = "/b"', ''];
  const text = lines.join('\r\n');
  const { assignments, destination, parses } = await inspect('collect.py', text);
  expect(assignments.map(({ start, end }) => text.slice(start, end))).toEqual(lines.slice(3, 5));
  expect({ destination, parses }).toEqual({ destination: assignments[1], parses: true });
});

test.each([
  ['collect.py', '# --deploy SNAPSHOT_PATH.resolve()', {}, []],
  ['collect.py', '# --deploy os.path.realpath(SNAPSHOT_PATH)', {}, []],
  ['collect.py', 'SNAPSHOT_PATH = 1', {}, ['--deploy', 'SNAPSHOT_PATH.resolve()']],
  ['collect', '#!/bin/sh\nSNAPSHOT_PATH=1', {}, ['--deploy']],
  ['collect.py', '# --live', { deployFlag: '--live', constant: 'OUT' }, ['OUT.resolve()']],
  ['collect.py', '# --deploy', { markers: ['APPROVED'] }, ['APPROVED']],
])('missing markers of %s %j', async (name, text, settings, missing) => {
  expect((await inspect(name, text, settings)).missingMarkers).toEqual(missing);
});

test.each([
  ['collect.py', 'def broken(:\n'],
  ['collect.sh', 'if true; then\n'],
  ['collect.py', `x = ${'('.repeat(20_000)}1${')'.repeat(20_000)}`],
  ['collect.sh', `${'{ '.repeat(5000)}true${'; }'.repeat(5000)}`],
])('%s that is broken or too deep does not parse (%#)', async (name, text) => {
  expect(await inspect(name, text)).toMatchObject({ parses: false, assignments: [], destination: undefined });
});

test('another language is searched as text', async () => {
  const text = '// SNAPSHOT_PATH = old\nexport const SNAPSHOT_PATH: string = live();\nif (SNAPSHOT_PATH == out) {}\n';
  const { language, assignments } = await inspect('collect.ts', text);
  expect(language).toBe('other');
  expect(assignments.map(({ start, end }) => text.slice(start, end))).toEqual([text.split('\n')[1]]);
});

test.each([
  ['const a=1;const SNAPSHOT_PATH=live()', 1],
  ['const a = 1, SNAPSHOT_PATH = live();', 1],
  ['(() => { let SNAPSHOT_PATH = live(); })()', 1],
  ['fetch("http://a");var SNAPSHOT_PATH=live()', 1],
  ['a(); // once: b(); SNAPSHOT_PATH = old', 0],
  [' * first a(); SNAPSHOT_PATH = old', 0],
])('%j holds %i assignments', async (text, count) => {
  expect((await inspect('collect.js', text)).assignments).toHaveLength(count);
});

describe('the sentinel rewrite', () => {
  const sentinel = '/sentinel/it\'s "é😀" $HOME.json';

  test.for([
    ['SNAPSHOT_PATH = (\r\n  Path.home()\r\n  / "s"\r\n)  # live\r\n', 'PosixPath'],
    ['SNAPSHOT_PATH = os.getenv("FLEET_UNSET")\nif SNAPSHOT_PATH is None: SNAPSHOT_PATH = "/a"\n', 'str'],
    ['A, SNAPSHOT_PATH = 1, "/a"\nSNAPSHOT_PATH += ".json"\n', 'str'],
  ])('keeps the type and line ends in %j', async ([body, type], context) => {
    const text = `${IMPORTS}${body}print(type(SNAPSHOT_PATH).__name__, SNAPSHOT_PATH)\n`;
    const rewritten = (await inspect('collect.py', text)).withSentinel(sentinel);
    expect(rewritten.match(/\r?\n/g)).toEqual(text.match(/\r?\n/g));
    expect(printedBy(need(context, 'python3'), scratch(), 'collect.py', rewritten)).toBe(`${type} ${sentinel}`);
  });

  test.each([
    'readonly A=1 SNAPSHOT_PATH="$HOME/s"',
    'true && : "${SNAPSHOT_PATH:=$HOME/s}"',
    'SNAPSHOT_PATH=\nf() { SNAPSHOT_PATH=/a; }\nf\nSNAPSHOT_PATH+=.json',
  ])('wins over the environment in %j', async (body) => {
    vi.stubEnv('SNAPSHOT_PATH', '/inherited');
    const rewritten = (await inspect('collect.sh', `${body}\necho "$SNAPSHOT_PATH"\n`)).withSentinel(sentinel);
    expect(printedBy('bash', scratch(), 'collect.sh', rewritten)).toBe(sentinel);
  });
});
