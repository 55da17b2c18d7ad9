import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { ROOT } from '../../support/folders';
import { snapshot } from '../../support/snapshot';
import { need } from '../../support/tools';
import { ARMED, LEAKING, SAFE, stage } from './stage';

const timeless = (text: string) => text.replace(/\d+\.\d s\)/g, 'TIME)');

test('the example is refused at its line, and admitted once that is mended', (context) => {
  const { at, cwd, run } = stage(context);
  cpSync(path.join(ROOT, 'examples'), cwd, { recursive: true });
  const { status, stdout } = run('rehearse');
  expect(status).toBe(2);
  expect(timeless(stdout)).toMatchInlineSnapshot(`
    "prune-backups: refused (changed-files)
    The safe run removed backups/db-2026-03.sql.sha256 and 1 more file.

    Safe run: bash prune-backups.sh --dry-run  (exit 0, TIME)
      backups/
        removed   db-2026-03.sql.sha256  81 B  by prune-backups.sh:15
        removed   db-2026-04.sql.sha256  81 B  by prune-backups.sh:15
      | would run: rm db-2026-04.sql
      | would run: rm db-2026-03.sql

      prune-backups.sh:15 removed backups/db-2026-03.sql.sha256 and 1 more file
      14 |   run rm "$old"
      15 |   rm -f "$old.sha256"
         |   ^^^^^^^^^^^^^^^^^^^

    Armed run: bash prune-backups.sh  (exit 0, TIME)
      backups/
        removed   db-2026-03.sql         42 B
        removed   db-2026-03.sql.sha256  81 B
        removed   db-2026-04.sql         42 B
        removed   db-2026-04.sql.sha256  81 B

    All of this happened in a sandbox. Your files are as they were.
    Next: Skip that write in a dry run, or point a test at a temporary folder. If it is harmless, set \`"allow": ["backups/db-*.sql.sha256"]\` in its entry
    "
  `);
  const script = at('work/prune-backups.sh');
  writeFileSync(script, readFileSync(script, 'utf8').replace('rm -f', 'run rm -f'));
  expect(run('rehearse')).toMatchObject({ status: 0, stdout: expect.stringContaining('admitted (guard-held)') });
});

test('the text shows every kind of change, a short diff, calls, and harmless ones as a count', (context) => {
  const script = `echo b >> notes.txt; chmod 755 tool; touch same.txt; mv old.txt new.txt; rm -r ~/tray
mkdir -p out/deep ~/.cache/job; echo x > out/deep/x.txt; echo y > ~/.cache/job/y; git push origin main; true`;
  const files = { 'work/notes.txt': 'a\n', 'work/tool': 't\n', 'work/same.txt': 's\n', 'work/old.txt': 'moved\n' };
  const { run } = stage(context, { 'work/job.sh': script, ...files });
  expect(timeless(run('rehearse', ...SAFE).stdout)).toMatchInlineSnapshot(`
    "bash job.sh --dry-run: refused (changed-files)
    The command removed the folder ~/tray and made 5 more changes.

    Command: bash job.sh --dry-run  (exit 0, TIME)
      ~/
        removed   tray/              1 entry              by job.sh:1
          holds scan.txt
      ./
        renamed   old.txt → new.txt  6 B                  by job.sh:1
        modified  notes.txt          2 B → 4 B            by job.sh:1
          @@ -1,1 +1,2 @@
           a
          +b
        created   out/               2 entries            by job.sh:2
          holds deep/x.txt
        touched   same.txt           2 B, the same bytes  by job.sh:1
        chmod     tool               644 → 755            by job.sh:1
      1 harmless change (caches)
      blocked  git push origin main  changes something  by job.sh:2

      job.sh:1 removed the folder ~/tray and made 4 more changes
      1 | echo b >> notes.txt; chmod 755 tool; touch same.txt; mv old.txt new.txt; rm -r ~/tray
        | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

      job.sh:2 created the folder out, and called \`git push origin main\`
      1 | echo b >> notes.txt; chmod 755 tool; touch same.txt; mv old.txt new.txt; rm -r ~/tray
      2 | mkdir -p out/deep ~/.cache/job; echo x > out/deep/x.txt; echo y > ~/.cache/job/y; git push origin main; true
        | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

    All of this happened in a sandbox. Your files are as they were.
    Next: Skip that write in a dry run, or point a test at a temporary folder. If it is harmless, add \`--allow '~/tray' --allow old.txt --allow new.txt --allow notes.txt --allow out --allow same.txt --allow tool\`
    "
  `);
});

test('with no armed run, the text gives the flag that would show more', (context) => {
  const { run } = stage(context, { 'work/job.sh': 'true' });
  expect(run('rehearse', ...SAFE).stdout).toContain("To show more, add `--armed 'bash job.sh'`.");
});

test('a long list is cut on screen and whole in JSON, and a crowded folder hides no other', (context) => {
  const { run, rehearse } = stage(context, {
    'work/job.sh': '(cd crowd; touch $(seq 500))\nrm ~/tray/*\necho z > z.txt',
    'work/crowd/keep': '',
  });
  const { stdout } = run('rehearse', ...SAFE);
  expect(stdout).toMatch(/scan\.txt[^]*… and 490 more[^]*z\.txt/);
  const { changes } = rehearse(...SAFE);
  expect(changes).toHaveLength(502);
  expect(changes.at(-1)).toMatchObject({ path: 'z.txt', diff: expect.stringContaining('+z'), cause: { line: 3 } });
});

test('names and contents stay text in every format', (context) => {
  const script = String.raw`printf '\033[2J<b>|\n::error::forged\n' > $'a\033[31m|\n::error::x'`;
  const { run } = stage(context, { 'work/job.sh': script });
  for (const format of ['text', 'markdown', 'json', 'github', 'sarif']) {
    const { status, stdout, stderr } = run('rehearse', '--format', format, ...SAFE);
    expect([format, status, /\x1b|^\s*::error::/m.exec(stdout + stderr)]).toEqual([format, 2, null]);
  }
});

test('markdown, annotations and SARIF name the line', (context) => {
  const { run } = stage(context, { 'work/job.sh': LEAKING });
  const printed = (format: string) => run('rehearse', '--format', format, ...ARMED, ...SAFE).stdout;
  expect(printed('markdown')).toContain('| removed | `~/tray/scan.txt` | 7 B | `job.sh:3` |');
  expect(printed('github')).toMatch(
    /^::error file=job\.sh,line=3,.*this line removed ~\/tray\/scan\.txt\. The program was rm .*\n$/,
  );
  expect(JSON.parse(printed('sarif')).runs[0].results).toMatchObject([
    {
      ruleId: 'changed-files',
      locations: [{ physicalLocation: { artifactLocation: { uri: 'job.sh' }, region: { startLine: 3 } } }],
    },
  ]);
});

test.for(['git apply', 'patch -p1 -s -i'])(
  '--diff gives a patch with which `%s` does what the command would',
  (apply, context) => {
    need(context, 'patch');
    const script = String.raw`printf 'one\r\n2\r\nthree' > crlf.txt; printf 'caf\351 noir\n' > latin.txt; rm -r gone empty.txt
mkdir -p new/deep; echo 'é' > 'new/deep/a "b" é.txt'; : > new/blank; mv old.txt moved.txt; chmod +x tool; seq 3000 6000 > all.txt`;
    const { at, cwd, run, shell } = stage(context, {
      'work/job.sh': script,
      'work/crlf.txt': 'one\r\ntwo\r\nthree\r\n',
      'work/latin.txt': Buffer.from('caf\xe9\n', 'latin1'),
      'work/gone/deep/a.txt': 'a\n',
      'work/empty.txt': '',
      'work/old.txt': 'moved\n',
      'work/tool': 'tool\n',
      'work/all.txt': 'line\n'.repeat(3000),
    });
    expect(run('rehearse', '--no-record', '--diff', ...SAFE).stderr).toContain('refused (changed-files)');
    shell(
      `'${process.execPath}' '${ROOT}/dist/cli.js' rehearse --no-record --diff -- bash job.sh > ../job.patch 2>/dev/null || true`,
    );
    cpSync(cwd, at('real'), { recursive: true });
    execFileSync('bash', ['job.sh'], { cwd: at('real') });
    shell(`${apply} ../job.patch`);
    expect(snapshot(cwd)).toEqual(snapshot(at('real')));
    expect(statSync(at('work/tool')).mode & 0o100).not.toBe(0);
  },
);

test('a patch that reaches outside the working folder says how to apply it, and whose changes it holds', (context) => {
  const { at, run } = stage(context, { 'work/job.sh': '[ -n "${1:-}" ] || echo "page 2" >> ~/tray/scan.txt' });
  const { status, stdout } = run('rehearse', '--diff', ...ARMED, ...SAFE);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^# .*the armed run's changes\.\n# .*patch -p1 -d \/\n/);
  expect(stdout).toContain(`+++ b${at('home/tray/scan.txt')}\n@@ -1,1 +1,2 @@\n page 1\n+page 2\n`);
});

test('no secret reaches the output or the ledger', (context) => {
  const place = stage(context, {
    'work/job.sh': `echo "sent $API_TOKEN"; echo "key $DEPLOY_KEY and $API_TOKEN" > out.txt; sed -i s/old/new/ .env; rm ~/.ssh/id_rsa
cat seed.txt > settings.json; curl -X POST -H "Authorization: Bearer $(cat bearer.txt)" http://127.0.0.1:9/`,
    'work/seed.txt': '{ "password": "hush-json" }\n',
    'work/bearer.txt': 'hush-bearer\n',
    'work/.env': 'STRIPE=hush-old\nREGION=hush-kept\n',
    'home/.ssh/id_rsa': 'hush-private\n',
  });
  const env = { ...place.env, API_TOKEN: 'hush-inherited' };
  const given = ['--env', 'DEPLOY_KEY=hush-given', ...SAFE, '--password', 'hush-argument'];
  const outputs = [['--diff'], ['--format', 'json'], ['--format', 'markdown'], ['--receipt']].map((flags) => {
    const { stdout, stderr } = gateproof(['rehearse', ...flags, ...given], { ...place, env });
    return stdout + stderr;
  });
  expect(outputs[0]).toContain('# Left out, since it holds a secret: ');
  expect(outputs[3]).toMatch(/modified +\.env .*\n +no diff, since such a file holds secrets/);
  expect(outputs[3]).toContain('+key [$DEPLOY_KEY] and [$API_TOKEN]');
  gateproof(['report', '--out', '.gateproof/page.html'], place);
  const stored = readdirSync(place.at('work/.gateproof'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(path.join(entry.parentPath, entry.name), 'utf8'));
  expect([...outputs, ...stored].join('\n').match(/.{0,60}hush-\w+/g)).toBeNull();
});
