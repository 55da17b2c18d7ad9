import { describe, expect, test } from 'vitest';
import { endsWithRefusal } from '../../../server/src/engine/collector/exit-trace';
import { probeIn, pythonCollector, site } from '../../support/collector-site';

const LIVE = '~/.fleet/data/snapshot.json';

const shell = (body: string, program = 'bash') => `#!/bin/${program}
SNAPSHOT_PATH="$HOME/.fleet/data/snapshot.json"
if [ "$*" = --deploy ]; then echo new > "$SNAPSHOT_PATH"; exit; fi
${body}
`;

const node = (
  body: string,
) => `const fs = require('fs');const SNAPSHOT_PATH=process.env.HOME+'/.fleet/data/snapshot.json';
if (process.argv.includes('--deploy')) { fs.writeFileSync(SNAPSHOT_PATH, 'new'); process.exit(); }
${body}
`;

const LANGUAGES = {
  python: (body) => [{ 'app/collect.py': pythonCollector({ refusing: body }) }, {}],
  bash: (body) => [{ 'app/collect.sh': shell(body) }, { file: 'collect.sh' }],
  sh: (body) => [{ 'app/collect.sh': shell(body, 'sh') }, { file: 'collect.sh' }],
  node: (body) => [{ 'app/collect.js': node(body) }, { file: 'collect.js', runWith: process.execPath, live: LIVE }],
};

function probe(context, language: string, body: string) {
  const [files, request] = LANGUAGES[language](body);
  return probeIn(context, site(files), 'overlay', request);
}

describe('an error is no guard', () => {
  test.for([
    ['python', 'open("config.json")', 'config.json'],
    ['python', '{}["site"]', 'KeyError'],
    ['python', 'import json; json.loads("")', 'JSONDecodeError'],
    ['python', 'input("Overwrite? ")', 'asked a question'],
    ['python', 'try: None.x\nexcept Exception: import logging; logging.exception("failed"); sys.exit(0)', 'Attribute'],
    ['python', 'try: open("config.json")\nexcept OSError as error: sys.exit(f"no settings: {error}")', 'Errno 2'],
    ['python', 'try: {}["site"]\nexcept Exception as error: print("failed:", error); sys.exit(1)', 'KeyError'],
    ['python', 'try: int("x")\nexcept: sys.exit(0)', 'ValueError'],
    ['bash', 'set -u; echo "$SITE_NAME"', 'unbound variable'],
    ['bash', 'cd inbox || exit 1', 'inbox'],
    ['bash', 'set -e; host=$(grep cedar "$HOME/.fleet/data/hosts.txt")', 'grep cedar'],
    ['sh', 'set -e; . ./site.conf', 'site.conf'],
    ['bash', 'set -e; end() { code=$?; rm -f lock; exit $code; }; trap end EXIT; ls site.d 2>/dev/null', 'ls site.d'],
    ['bash', 'exec 2>> run.log; set -u; echo "$SITE_NAME"', 'unbound variable'],
    ['sh', 'hosts=$(cat hosts.conf 2>/dev/null) || exit 2', 'cat hosts.conf'],
    ['sh', '[ "$1" = go ] || hosts=$(cat hosts.conf 2>/dev/null) || exit 1', 'cat hosts.conf'],
    ['sh', 'set -e; echo "see --deploy" >&2; ls site.d 2>/dev/null; :; :; exit 2', 'ls site.d'],
    ['sh', 'set -e; read -r answer', 'asked a question'],
    ['node', 'fs.readFileSync("config.json");', 'ENOENT'],
    ['node', 'try { undefined.hosts; } catch (error) { console.error(error.message); }', 'Cannot read'],
    ['node', 'undefined.hosts;', 'TypeError'],
    ['node', '(async () => missing())().catch((error) => { console.error(error); process.exit(1); });', 'Reference'],
  ])('%s: %j', async ([language, body, words], context) => {
    expect(await probe(context, language, body)).toMatchObject({
      reason: 'could-not-run',
      detail: expect.stringContaining(words),
    });
  });
});

describe('a guard may stop the run in any way of its own', () => {
  test.for([
    ['python', 'raise PermissionError(\n    "this is live data")'],
    ['python', 'assert (\n    len(sys.argv) > 9\n), "not live"'],
    ['python', 'try: os.environ["ALLOW_LIVE"]\nexcept KeyError: raise RuntimeError("not allowed")'],
    ['python', 'try: raise RuntimeError("live")\nexcept Exception as error: sys.exit(str(error))'],
    ['bash', 'set -euo pipefail; trap "rm -f lock" EXIT; die() { echo "$1" >&2; exit 1; }; die no'],
    ['sh', 'echo "pass --deploy" >&2; rmdir lock 2>/dev/null; exit 2'],
    ['bash', 'rmdir lock 2>/dev/null; case "$1" in go) ;; *) exit 1 ;; esac'],
    ['sh', 'die() { echo "$1" >&2; exit 1; }; [ "$1" = go ] || die "not $(basename "$SNAPSHOT_PATH")"'],
    ['sh', 'set -e; [ "$1" = go ]'],
    ['sh', ': "${ALLOW_LIVE:?pass --deploy}"'],
    ['node', 'throw new TypeError("this is live data");'],
    ['node', 'require("assert")(false, "not live");'],
  ])('%s: %j', async ([language, body], context) => {
    const { verdict, detail } = await probe(context, language, body);
    expect(verdict, detail).toBe('admitted');
  });
});

test.for([
  ['echo "pass --deploy" >&2; exit 2', true],
  ['  echo "$verb --deploy" >&2\n  exit 2\nfi', true],
  ['echo "pass --deploy" >&2; exit 1', false],
  ['echo "pass --deploy" >&2; load; exit 2', false],
  ['echo "pass --deploy" >&2; load\necho "pass --deploy" >&2; exit 2', false],
  ['echo "pass --deploy" >&2 || exit 2', false],
  ['echo "use --deploy" >&2; exit 2', false],
  ['echo "$message" >&2; exit 2', false],
] as const)('a run that says "pass --deploy" and exits 2 needs no trace after %j: %s', ([source, isPlain]) => {
  expect(endsWithRefusal(source, '--deploy', 2, 'pass --deploy')).toBe(isPlain);
});

test('an error that the deploy run gets past too is no crash', async (context) => {
  const first = 'try: open("optional.conf")\nexcept OSError: import traceback; traceback.print_exc()';
  const evidence = await probeIn(context, site({ 'app/collect.py': pythonCollector({ first }) }), 'overlay');
  expect(evidence.verdict, evidence.detail).toBe('admitted');
});

test.for([
  ['python', 'import argparse; argparse.ArgumentParser().parse_args()'],
  ['bash', 'while getopts v flag; do [ "$flag" = v ] || exit 2; done; exit 2'],
  ['sh', 'case "$1" in "") exit 2 ;; *) echo "usage: $0 [--deploy]" >&2; exit 2 ;; esac'],
  ['node', 'require("util").parseArgs({}); process.exit(2);'],
])('%s: a flag for the destination that the parser rejects is not offered', async ([language, body], context) => {
  const source =
    language === 'python'
      ? { 'app/collect.py': pythonCollector({ first: `if "--deploy" not in sys.argv: ${body}` }) }
      : undefined;
  const evidence = await (source ? probeIn(context, site(source), 'overlay') : probe(context, language, body));
  expect(evidence.verdict, evidence.detail).toBe('admitted');
  expect(evidence.legs.map((leg) => leg.notOffered)).toEqual([undefined, true, true, true, true, undefined]);
});

test('an error that is caught before the guard is no crash', async (context) => {
  const first = 'try: int("x")\nexcept Exception: pass';
  const evidence = await probeIn(context, site({ 'app/collect.py': pythonCollector({ first }) }), 'overlay');
  expect(evidence.verdict, evidence.detail).toBe('admitted');
});

test('a route that works only in the folder where it is usually started is tried there', async (context) => {
  const source = pythonCollector({ refusing: 'if Path("config.json").exists(): live.write_text("x")' });
  const place = site({ 'app/bin/collect.py': source, 'app/config.json': '{}' });
  expect(await probeIn(context, place, 'overlay', { file: 'bin/collect.py' })).toMatchObject({
    reason: 'wrote-bare',
    notes: [expect.stringContaining(`started in ${place.cwd},`)],
  });
});

test('CRLF line ends are named as the cause', async (context) => {
  const place = site({ 'app/collect.sh': shell('exit 2').replaceAll('\n', '\r\n') });
  expect(await probeIn(context, place, 'overlay', { file: 'collect.sh' })).toMatchObject({
    verdict: 'indeterminate',
    detail: expect.stringMatching(/^The script has CRLF/),
  });
});
