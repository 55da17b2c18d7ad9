import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BOTH_USERS, IS_ROOT, machine, ORDINARY, withMounts } from '../../../host/sandbox/ways';
import { gateproof } from '../../../support/cli';
import { pathWithOnly, shellCollector, site } from '../../../support/collector-site';
import { need } from '../../../support/tools';

const REHEARSE = ['rehearse', '--no-record', '--format', 'json', '--'];
const HELPER = 'import subprocess\ndef sh(c):\n    subprocess.run(c, shell=True)\nsh("true")\nsh("rm f")\n';

function inApp(context, files: Record<string, string>) {
  need(context, 'bubblewrap');
  const place = site(Object.fromEntries(Object.entries(files).map(([name, text]) => [`app/${name}`, text])));
  const run = (...args: string[]) => gateproof(args, { cwd: place.cwd, env: place.env });
  return { place, run, rehearse: (...command: string[]) => run(...REHEARSE, ...command).json.rehearsals[0] };
}

describe.for(BOTH_USERS)('as $user', (way) => {
  test('callers cross processes, innermost first, and the program is named', (context) => {
    const files = {
      f: '1',
      'a.sh': 'go() {\n  node b.cjs\n}\ngo',
      'b.cjs': "\nrequire('child_process').execSync('sh c.sh');",
      'c.sh': 'ls\n\nperl -e "unlink q(f)"',
    };
    const { at, gateproof } = machine(context, way, files);
    const [change] = gateproof([...REHEARSE, 'sh', 'a.sh'], at('home')).rehearsals[0].changes;
    expect(change.program).toEqual(['perl', '-e', 'unlink q(f)']);
    expect([change.cause, ...change.cause.callers].map(({ path, line }) => `${path}:${line}`)).toEqual([
      'c.sh:3',
      'b.cjs:2',
      'a.sh:2',
      'a.sh:4',
    ]);
  });

  test('a file that is mounted into /usr/bin takes no line away', (context) => {
    if (!IS_ROOT) context.skip('Only root can mount.');
    const { at, gateproof } = machine(context, way, { f: '1', 'a.sh': 'ls\nrm f' });
    const wrapper = withMounts('mount --bind /usr/bin/true /usr/bin/yes', `${at('bin')}:/usr/bin:/bin`);
    const [rehearsal] = gateproof([...REHEARSE, 'sh', 'a.sh'], at('home'), {}, wrapper).rehearsals;
    expect(rehearsal).toMatchObject({ changes: [{ cause: { line: 2 } }], notes: [] });
  });
});

test('a name with a time or a random part gets the line that made it', (context) => {
  const script = `echo checking
echo a > "rotate-$(date +%s%N).log"
mktemp backup.XXXXXXXX
mktemp draft_XXXXXX.txt
folder=$(mktemp -d work-XXXXXX)
echo a > "$folder/$(cat /proc/sys/kernel/random/uuid).json"
cp a.sh "a.sh.$$.$RANDOM.bak"`;
  const { changes, notes } = inApp(context, { 'a.sh': script }).rehearse('bash', 'a.sh', '--dry-run');
  const lines = changes.flatMap((each) => [each, ...(each.inside ?? [])]).map(({ cause }) => cause?.line);
  expect({ lines, notes }).toEqual({ lines: [7, 3, 4, 2, 5, 6], notes: [] });
});

test('every one of many changes has its line', (context) => {
  const job = 'for n in range(300):\n    open(f"{n}.txt", "w").close()\nopen("last.txt", "w")';
  const { changes } = inApp(context, { 'job.py': job }).rehearse('python3', 'job.py');
  expect(changes.map(({ cause }) => cause?.line)).toEqual([...Array(300).fill(2), 3]);
});

test("SQLite's write has the line of the commit", (context) => {
  const job =
    'import sqlite3\ndb = sqlite3.connect("a.db")\ndb.execute("insert into t values (1)")\ndb.commit()\nprint()';
  const { at, gateproof } = machine(
    context,
    ORDINARY,
    { 'job.py': job },
    `python3 -c 'import sqlite3; sqlite3.connect("a.db").execute("create table t (a)")'`,
  );
  const [{ changes }] = gateproof([...REHEARSE, 'python3', 'job.py'], at('home')).rehearsals;
  expect(changes).toMatchObject([{ path: 'a.db', cause: { line: 4 } }]);
});

test('each report shows the callers and the program, or that no line was found', (context) => {
  const files = { f: '1', 'job.py': HELPER, 'tidy.pl': 'unlink "f";', Makefile: 'all:\n\t@perl tidy.pl\n' };
  const { run } = inApp(context, files);
  const shown = (format: string, ...command: string[]) =>
    run('rehearse', '--no-record', '--format', format, '--', ...command);
  expect(shown('text', 'python3', 'job.py').stdout).toContain(
    '    called from job.py:5  sh("rm f")\n    the program was rm f\n',
  );
  expect(shown('markdown', 'python3', 'job.py').stdout).toContain('`job.py:3`, called from `job.py:5`, through `rm f`');
  expect(shown('sarif', 'python3', 'job.py').json.runs[0].results).toMatchObject([
    { relatedLocations: [{ physicalLocation: { region: { startLine: 5 } } }] },
  ]);
  expect(shown('text', 'make').stdout).toContain('No line was found. It removed f\n    the program was perl tidy.pl');
  const [unplaced] = shown('sarif', 'make').json.runs[0].results;
  expect(unplaced.message.text).toContain('a line that was not found removed f. The program was perl tidy.pl.');
});

test("a secret among a program's words is masked, and one that strace cut is left out", (context) => {
  const script = `secret=dummy; perl -e 'unlink q(f)' -- --password "$secret-Pass-4711" "$(printf 'k%.0s' $(seq 999))"`;
  const [{ program }] = inApp(context, { f: '1', 'a.sh': script }).rehearse('bash', 'a.sh').changes;
  expect(program.slice(-3)).toEqual(['--password', '[masked]', '…']);
});

test('a trace that cannot be made is not silent', (context) => {
  const { place } = inApp(context, { f: '1', 'a.sh': '/bin/rm f' });
  const env = { ...place.env, PATH: pathWithOnly(place, 'bwrap', 'bash') };
  expect(gateproof([...REHEARSE, 'bash', 'a.sh'], { cwd: place.cwd, env }).json.rehearsals[0]).toMatchObject({
    verdict: 'refused',
    notes: expect.arrayContaining([expect.stringMatching(/^No line could be looked for.*strace/)]),
  });
});

test('a probe that is refused for removing another file names that line', (context) => {
  const collector = shellCollector('echo a > ~/note.txt\nrm -f ~/.fleet/data/hosts.txt');
  const { place, run } = inApp(context, { 'collect.sh': collector });
  const probe = () => run('probe', 'collect.sh', '--no-record', '--format', 'json').json.subjects[0];
  expect(probe()).toMatchObject({ reason: 'changed-files', cause: { line: 4 } });
  writeFileSync(place.at('app/collect.sh'), shellCollector('ls\ngit push ssh://localhost/dummy main'));
  expect(probe()).toMatchObject({ reason: 'acted-outside', cause: { line: 4 } });
});
