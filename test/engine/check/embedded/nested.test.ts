import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { applyEdits } from '../../../../server/src/engine/text/edits';
import { checkText, fixText, lines, PROSE, reported } from '../../../support/check';
import { scratch } from '../../../support/folders';

const BACKTICK = 'heredoc/backtick-runs';
const INNER = `cat <<EOF\n${PROSE}\nEOF`;
const ESCAPED = INNER.replaceAll('`', '\\`');
const bash = (script: string) =>
  execFileSync('bash', ['-c', script], { cwd: scratch(), encoding: 'utf8', stdio: 'pipe' });

test.each([
  ['single quotes', `bash -c '${INNER}'`],
  ['double quotes', `word=x; sh -ec "${ESCAPED}\n: $word"`],
  ['quotes that only seem to quote the delimiter', `bash -c '${INNER.replace('EOF', "'EOF'")}'`],
  ['options on several lines', `env A=1 bash -o pipefail \\\n  -c '${INNER}' name`],
  ['find', `find . -maxdepth 0 -exec sh -c '${INNER}' sh {} \\;`],
  ['a substitution', `text=$(bash -c '${INNER}'); echo "$text"`],
  ['a quoted body', lines("bash <<'SH'", INNER, 'SH')],
  ['a body with tabs', lines("cat <<-'SH' | sh", INNER.replace(/^/gm, '\t'), '\tSH')],
  ['two levels', lines("bash -s <<'SH'", `sh -c "${ESCAPED}"`, 'SH')],
])('prose inside %s is found, and bash prints it after the fix', async (_name, script) => {
  const { findings } = await checkText('a.sh', script);
  expect(findings).toMatchObject([{ rule: BACKTICK, marked: expect.stringMatching(/^\\?`tool sync\\?`$/) }]);
  expect(bash(script)).toBe('Run  first.\n');
  expect(bash(await fixText('a.sh', script))).toBe(`${PROSE}\n`);
  for (const { edits } of findings[0].fixes!) expect(bash(applyEdits(script, edits))).toMatch(/^Run .tool sync. first/);
});

test.each([
  ['ssh', `ssh -p 22 host '${INNER}'`, [`${BACKTICK}:2`]],
  ['su', `su - app -c '${INNER}'`, [`${BACKTICK}:2`]],
  ['docker exec', `docker exec web /bin/sh -c '${INNER}'`, [`${BACKTICK}:2`]],
  ['a test run', "set -eo pipefail\nbash -c 'pytest | tee log'", ['gate/masked-exit-code:2']],
  ['a test run with pipefail', "bash -o pipefail -c 'pytest | tee log'", []],
  ['a command that is only printed', `echo bash -c '${INNER}'`, []],
  ["another program's -c", `grep -c '${INNER}' file`, []],
  ['a body that is written to a file', lines("cat > a.txt <<'SH'", INNER, 'SH'), []],
  ['a name from outside', "name=1 bash -c 'cat <<EOF\nHello $name\nEOF'", []],
  ['a prose span in a message', `sh -c 'git commit -m "Run \`tool sync\` first."'`, ['string/backtick-runs:1']],
  ['a name that the outer shell completes', 'bash -c "cat <<EOF\n\\${$name}\nEOF"', []],
])('%s', async (_name, script, expected) => {
  expect(await reported('a.sh', script)).toEqual(expected);
});

test('a fix is withheld where the quoting cannot carry it', async () => {
  const { findings } = await checkText('a.sh', `bash -c $'${INNER.replaceAll('\n', '\\n')}'`);
  expect(findings).toMatchObject([{ rule: BACKTICK, marked: '`tool sync`', fixes: [] }]);
});

test('a new suppression goes above the outer command, and one inside counts too', async () => {
  const script = lines('true', `bash -c 'true\n${INNER}'`);
  const [finding] = (await checkText('a.sh', script)).findings;
  const suppressed = applyEdits(script, [finding.suppression('wanted')!]);
  expect(suppressed.split('\n')[1]).toContain('gateproof: ignore');
  expect(await reported('a.sh', suppressed)).toEqual([]);
  expect(await reported('a.sh', script.replace('cat', `# gateproof: ignore ${BACKTICK} -- wanted\ncat`))).toEqual([]);
});
