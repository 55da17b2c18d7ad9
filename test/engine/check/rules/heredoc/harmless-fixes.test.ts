import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { fixText, lines } from '../../../../support/check';
import { scratch } from '../../../../support/folders';
import { need } from '../../../../support/tools';
import { CASES, SHAPES } from './shapes';

/** Any other program only prints how it was called, so that its arguments and its input are compared too. */
const REAL_PROGRAMS = ['bash', 'cat', 'tee', 'tr', 'sort', 'basename', 'dirname'];
const START = 'unset RANDOM; command_not_found_handle() { echo "[$*]"; cat; }';
const RUN_AND_LIST = 'bash "$0" 2>&1; echo "status $?"; for file in *; do echo "== $file"; cat "$file"; done';

/** What a script prints and writes. Only its own folder is writable, and its process ids repeat. */
function behaviour(bubblewrap, script) {
  const folder = scratch({ 'script.sh': script, 'start.sh': START, 'bin/.keep': '', 'work/.keep': '' });
  for (const name of REAL_PROGRAMS) symlinkSync(which.sync(name), path.join(folder, 'bin', name));
  const walls = `--ro-bind / / --dev /dev --tmpfs /tmp --unshare-all --die-with-parent --chdir /tmp/run/work`;
  const env = { PATH: '/tmp/run/bin', HOME: '/tmp/run/work', BASH_ENV: '/tmp/run/start.sh' };
  const command = [...walls.split(' '), '--bind', folder, '/tmp/run', 'bash', '-c', RUN_AND_LIST, '../script.sh'];
  const { stdout } = spawnSync(bubblewrap, command, { env, encoding: 'utf8', input: '', timeout: 60_000 });
  expect(stdout).toMatch(/status \d+/);
  return stdout;
}

/** These work as their authors meant, although a rule may doubt it. */
const DOUBTED = [
  ['an unknown command as a value', 'cat <<EOF', 'The address is `public-address`.', 'EOF'],
  ['a command that acts, under a heading', 'cat <<EOF', 'Removed:', '`rm -v old`', 'EOF'],
  ['a name from a sourced file', '. ./site.sh; export "host"=web', 'cat <<EOF', 'proxy_pass http://$host;', 'EOF'],
  ['a library function in a Makefile', 'cat > Makefile <<EOF', 'REV = $(revision)', 'EOF'],
  ["the generator's argument", 'set -- a', 'cat > run.sh <<EOF', '#!/bin/sh', 'cd $1', 'EOF'],
  ['an argument after a pattern', 'f() { cat <<EOF', 'rewrite ^/(.*)$ /$1 last;', 'EOF', '}; f a'],
  ['a value in instructions', 'cat <<EOF', 'Add this:', '  export PATH="$(heron prefix)/bin"', 'EOF'],
  ['a command in a document', 'cat > a.md <<EOF', 'heron run \\', '  --fast', 'EOF'],
  ['a TeX escape', 'cat > a.tex <<EOF', '50\\\\% done', 'EOF'],
  ['lines for a second shell', "bash <<'EOF'", 'ssh inner', 'uptime', 'EOF'],
  ["a test's expected output", "cat > expected <<'EOF'", 'Run \\`a\\` first.', 'EOF'],
  ['a value in a sentence', 'cat <<EOF', 'Done. See $(pwd) for the results.', 'EOF'],
  ['a function of a sourced file', '. ./lib.sh', 'echo "See `log_path` for details."'],
  ['a command that may be meant to run', 'heron start || echo "Start failed. `heron logs --tail 5`"'],
  ['a name at the end of a commit message', 'git commit -m "Nightly build `build-name`"'],
  ['a stray terminator that is never reached', "cat <<'E'", 'cat <<E', 'E', 'echo done; exit', 'E'],
  ['a status that is read', 'if [ "$STRICT" ]; then set -e; fi', "read -r -d '' a <<E", 'E', 'echo $?'],
  ['a blank after a terminator, of which bash only warns', ': <<E', 'old', 'E ', 'rm -r data'],
  ['a stray terminator that the script survives', "cat <<'E'", 'cat <<E', 'E', 'echo a', 'E', 'echo b'],
  ['a failed command that the script survives', 'psql <<E', "DROP TABLE `a'", 'E', 'echo done'],
  ['a placeholder that a build fills in', 'set -e', 'cat > a.md <<E', 'Version ${project.version}', 'E'],
  ['a failure in a subshell', '(set -e', "read -d '' a <<E", 'E', 'rm a)', 'echo done'],
  ['a failure in a function that is tested', 'set -e', 'f() { cat <<E', '`', 'E', '}', 'f || echo none'],
  ['a failure that a trap ends well', 'set -e', "trap 'exit 0' EXIT", "read -d '' a <<E", 'E', 'rm a'],
  ['a failure after errexit may be off', 'set -e', '[ "$CI" ] || set +e', 'cat <<E', '`', 'E', 'echo done'],
  ['a failure in an inner shell', "bash <<'O' || true", 'set -e', "read -d '' a <<E", 'E', 'rm a', 'O'],
].map(([title, ...script]) => ({ title, name: 'a.sh', text: lines('#!/bin/bash', ...script) }));

const SCRIPTS = [
  ...CASES.filter(({ name }) => /\.sh\b/.test(name)),
  ...SHAPES.filter(({ typedByAgent }) => !typedByAgent),
].map(({ name, rule, title, text }) => ({ title: name ?? `${rule}: ${title}`, name: name ?? 'a.sh', text }));

test.for(DOUBTED)('--fix leaves $title alone', async ({ name, text }) => {
  expect(await fixText(name, text, 'safe')).toBe(text);
});

test.for([
  ['Press ` to open.', 'Built by `echo me`.'],
  ['Built by `echo me`.', 'Press ` to open.'],
  ['Press ` or ` or ` to open.'],
  ['host=`echo me'],
  ['host=echo me`'],
])('only an unsafe fix picks the backtick to escape in %j', async (body) => {
  const text = lines('#!/bin/bash', 'set -e', 'cat <<E', ...body, 'E');
  expect(await fixText('a.sh', text, 'safe')).toBe(text);
  expect(await fixText('a.sh', text, 'unsafe')).not.toBe(text);
});

const fixed = await Promise.all(
  SCRIPTS.map(async (each) => ({ ...each, after: await fixText(each.name, each.text, 'safe') })),
);
const CHANGED = fixed.filter(({ text, after }) => after !== text);

const FAILURE = /^status [1-9]/m;

test.for(CHANGED)('--fix changes $title, on which bash fails', ({ text }, context) => {
  expect(behaviour(need(context, 'bubblewrap'), text)).toMatch(FAILURE);
});

test.for([
  ['if true; then', '  cat <<E', 'a', '  E', 'fi'],
  ['f() {', '  cat <<-E', 'a', '  E', '}', 'f'],
  ['for a in 1; do cat <<E', 'a', 'E;', 'done'],
  ['a=$(cat <<E', 'a', ' E', ')'],
  ['set -eu', "read -d '' a <<E", 'a', 'E'],
  ['set -o errexit', 'cat <<E', 'Press ` for \\`help\\`.', 'E'],
])('--fix mends %j, which no run gets past', async (script, context) => {
  const bubblewrap = need(context, 'bubblewrap');
  const text = lines('#!/bin/bash', ...script);
  expect(behaviour(bubblewrap, text)).toMatch(FAILURE);
  expect(behaviour(bubblewrap, await fixText('a.sh', text, 'safe'))).toMatch(/^status 0/m);
});

test('the comparison sees what a fix changes, and takes a working script for one', async (context) => {
  const bubblewrap = need(context, 'bubblewrap');
  const text = lines('#!/bin/bash', 'git commit -m "Run `heron sync` first"');
  expect(CHANGED.length).toBeGreaterThan(2);
  expect(behaviour(bubblewrap, text)).toContain('[git commit -m Run [heron sync] first]');
  expect(behaviour(bubblewrap, text)).not.toMatch(FAILURE);
  expect(behaviour(bubblewrap, await fixText('a.sh', text, 'unsafe'))).toContain(
    '[git commit -m Run `heron sync` first]',
  );
});
