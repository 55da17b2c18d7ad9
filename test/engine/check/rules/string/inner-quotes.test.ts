import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { checkText, fixText, lines, reported } from '../../../../support/check';

const script = (command) => lines('#!/bin/bash', command);

/** The last argument that real bash hands to the mended command. */
async function mendedArgument(command) {
  const stub = `${command.split(' ')[0]}() { printf %s "\${@: -1}"; }\n`;
  return execFileSync('bash', ['-c', stub + (await fixText('a.sh', script(command)))], { encoding: 'utf8' });
}

test.each([
  ['python3 -c', "print('hello')"],
  ['python3 -c', `d = load(open('./a.json')); print(d['name'], "$x", d['b c'])`],
  ['python3 -c', "import os\nprint(os.environ['HOME'])\nprint('done')\n"],
  ['node -e', "require('fs').readFileSync('/tmp/a')"],
  ['psql -c', "select * from t where name = 'bob'"],
  ['git commit -m', "Handle 'null' values"],
  ['echo', "Choose 'Save as' next"],
])('single quotes inside single quotes are mended: %s %j', async (command, meant) => {
  expect(await reported('a.sh', script(`${command} '${meant}'`))).toContainEqual(expect.stringMatching(/broken-quote/));
  expect(await mendedArgument(`${command} '${meant}'`)).toBe(meant);
});

test.each([
  `python3 -c 'print('a' + ' '.join(b))'`,
  `python3 -c "print("a" + " ".join(b))"`,
  `python3 -c 'print('a', '"$b"')'`,
])('no fix guesses where %s ends', async (command) => {
  expect(await reported('a.sh', script(command))).toEqual(['string/broken-quote:2']);
  expect(await fixText('a.sh', script(command))).toBe(script(command));
});

test.each([
  `python3 -c 'print('$1', '"$2"')'`,
  `python3 -c 'print('\\''a'\\'', '"'b'"')'`,
  `psql -c 'select ''a'' b'`,
  `echo 'one ' 'two'; echo 'a: '|grep 'b'`,
  `echo 'Name: 'bob; a='b'`,
  `sed 's/a/ 'b'/' file`,
])('%s is as meant', async (command) => {
  expect(await reported('a.sh', script(command))).toEqual([]);
});

test('a fenced block gets its line breaks with the rest of the message', async () => {
  const meant = 'Summary\n\n```sh\nheron test\n```\n';
  expect(await mendedArgument(`gh pr create --body "${meant.replaceAll('\n', '\\n')}"`)).toBe(meant);
});

test('the message shows where the process id lands', async () => {
  const { findings } = await checkText('a.sh', script('echo "password=pa$$word" > a.env'));
  expect(findings[0]?.message).toContain('`password=pa<pid>word`');
});

test('a quoted argument may follow the mended one', async () => {
  expect(await fixText('a.sh', script('curl -d "{"a": 1}" "$1"'))).toBe(script('curl -d "{\\"a\\": 1}" "$1"'));
});
