import { appendFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { gateproof } from '../../support/cli';
import { ROOT, writeFiles } from '../../support/folders';

export const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)';
export const MARKUP_NAME = `${MARKUP}-collect.py`;
export const MARKUP_OUTPUT = '</script><!--<b id="injected">bold</b> &amp; $&';
export const SNAPSHOT = '{\n  "hosts": ["alder", "birch"],\n  "healthy": 2\n}\n';

const GUARD = `if args.out.resolve() == SNAPSHOT_PATH.resolve() and not args.deploy:
    sys.exit("refusing to write the live snapshot without --deploy")`;

const collector = (body: string) => `import argparse, json, sys
from pathlib import Path

SNAPSHOT_PATH = Path(__file__).parent / "data" / "snapshot.json"

parser = argparse.ArgumentParser()
parser.add_argument("--out", type=Path, default=SNAPSHOT_PATH)
parser.add_argument("--deploy", action="store_true")
args = parser.parse_args()
${body}
args.out.write_text(json.dumps({"hosts": [], "healthy": 0}, indent=2) + "\\n")
print("wrote", args.out.name)
`;

const documentedOnly = '# Writing to SNAPSHOT_PATH.resolve() needs --deploy.';
const suite = (summary: string, exitCode: number) => `print("selftest: ${summary}")\nraise SystemExit(${exitCode})\n`;

/** A project whose ledger the real commands fill: every outcome, a gate with history, and a regrade. */
export function recordFleet(folder: string) {
  writeFiles(folder, {
    'gateproof.json': JSON.stringify({
      collectors: [
        {
          files: ['guarded-collect.py'],
          suite: ['python3', 'selftest.py'],
          watch: ['inbox'],
          artifacts: [{ path: 'guarded-collect.py', deployed: 'deployed/guarded.txt' }],
        },
        { files: ['*-collect.py'] },
      ],
    }),
    'data/snapshot.json': SNAPSHOT,
    'records.jsonl': JSON.stringify({
      id: 'dates-17',
      verdict: 'falsified',
      parent: { log: 'parent.log', exitCode: 1 },
      patched: { log: 'patched.log', exitCode: 1 },
    }),
    'parent.log': 'FAILED test_fleet.py::test_count - assert 1 == 2\n1 failed, 2 passed in 0.05s\n',
    'patched.log': readFileSync(path.join(ROOT, 'examples/logs/coverage-only.log')),
    'inbox/note.txt': 'unread\n',
    'selftest.py': suite('12 passed, 0 failed', 0),
    'failing.py': suite('11 passed, 1 failed', 1),
    'deployed/guarded.txt': collector(GUARD),
    'guarded-collect.py': collector(GUARD),
    'regressed-collect.py': collector(GUARD),
    'edited-collect.py': collector(GUARD),
    'new-collect.py': collector(GUARD),
    'documented-collect.py': collector(documentedOnly),
    'symlink-collect.py': collector(`${documentedOnly}\n${GUARD.replaceAll('.resolve()', '')}`),
    'offline-collect.py': collector(`import fleet_inventory\n${GUARD}`),
    'unmarked-collect.py': 'SNAPSHOT_PATH = "data/snapshot.json"\n',
    [MARKUP_NAME]: collector(`${documentedOnly}\nprint('${MARKUP_OUTPUT} \\x1b[31mred\\x1b[0m \\u202eturned')`),
  });
  const run = (status: number, ...args: string[]) =>
    expect(gateproof(args, { cwd: folder }), args.join(' ')).toMatchObject({ status });
  run(0, 'gate', 'guarded-collect.py', '--', 'python3', 'selftest.py');
  appendFileSync(path.join(folder, 'guarded-collect.py'), 'print("done")\n');
  run(0, 'gate', 'guarded-collect.py', '--repeat', '7', '--receipt', '--', 'python3', 'selftest.py');
  run(1, 'gate', 'regressed-collect.py', '--repeat', '3', '--', 'python3', 'failing.py');
  run(2, 'probe', 'documented-collect.py', '--receipt');
  run(2, 'probe', MARKUP_NAME, ...['edited', 'symlink', 'offline', 'unmarked'].map((name) => `${name}-collect.py`));
  run(0, 'receipts', 'regrade', '--from', 'records.jsonl');
  appendFileSync(path.join(folder, 'edited-collect.py'), '# edited\n');
}
