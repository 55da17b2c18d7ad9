import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { need } from '../support/tools';
import { ourTokens } from './tokenize';

const HOSTS = [
  { scope: 'source.shell', extension: 'shellscript', code: 'cat <file', quoted: 'echo "a # gateproof: collector"' },
  { scope: 'source.python', extension: 'python', code: 'x = run(a)', quoted: '"""\n# gateproof: collector\n"""' },
  { scope: 'source.yaml', extension: 'yaml', code: 'steps:\n  - run: make', quoted: 'a: "b # gateproof: collector"' },
  { scope: 'source.dockerfile', extension: 'docker', code: 'RUN make', quoted: 'ENV A="b # gateproof: collector"' },
];

const OPENING = [
  ['#', 'punctuation.definition.comment'],
  ['gateproof:', 'keyword.control.directive'],
];
const IGNORE = '# gateproof: ignore heredoc/backtick-runs, gate/masked-exit-code -- meant, see the-docs';
const IGNORE_TOKENS = [
  ...OPENING,
  ['ignore', 'keyword.control.ignore'],
  ['heredoc/backtick-runs', 'entity.name.type.rule'],
  [',', 'punctuation.separator.rule'],
  ['gate/masked-exit-code', 'entity.name.type.rule'],
  ['--', 'punctuation.separator.reason'],
  ['meant, see the-docs', 'markup.italic.reason'],
];

const tokensIn = (context, { scope, extension }, text: string) =>
  ourTokens(scope, text, [
    path.join(need(context, 'code-server'), 'share/code-server/lib/vscode/extensions', extension),
  ]);

describe.each(HOSTS)('in $scope', (host) => {
  test.for([
    ['first in the file', `${IGNORE}\n${host.code}`],
    ['on a line of its own', `${host.code}\n${IGNORE}\n${host.code}`],
    ['indented', `${host.code}\n  ${IGNORE}\n${host.code}`],
    ['after code', `${host.code}  ${IGNORE}\n${host.code}`],
  ])('a suppression is coloured %s', async ([, text], context) => {
    expect(await tokensIn(context, host, text)).toEqual(IGNORE_TOKENS);
  });

  test('a collector is declared', async (context) => {
    expect(await tokensIn(context, host, `#gateproof:collector\n${host.code}`)).toEqual([
      ...OPENING,
      ['collector', 'keyword.control.collector'],
    ]);
  });

  test('strings and other comments are left alone', async (context) => {
    const text = `${host.quoted}\n# gateproof: ignored it\n# ask gateproof: ignore this`;
    expect(await tokensIn(context, host, text)).toEqual([]);
  });
});

test("a suppression is coloured on a heredoc's opening line, and not in its body", async (context) => {
  expect(await tokensIn(context, HOSTS[0], `cat <<EOF ${IGNORE}\n${IGNORE}\nEOF`)).toEqual(IGNORE_TOKENS);
});

test("a suppression is coloured in a workflow's script", async (context) => {
  const text = `steps:\n  - run: |\n      make\n      ${IGNORE}\n      make test\n  - run: make`;
  expect(await tokensIn(context, HOSTS[2], text)).toEqual(IGNORE_TOKENS);
});
