import { chmodSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../support/cli';
import { scratch, writeFiles } from '../support/folders';
import { commit, git, history } from '../support/history';
import { startLanguageServer } from '../support/lsp';

const shop = (sign: string, retries: number) =>
  `exports.total = (a, b) => a ${sign} b;\n\nexports.retries = ${retries};\n`;
const TESTS =
  "require('node:test')('sums $(all)', () => require('node:assert').equal(require('./shop').total(1, 2), 3));\n";
const FIXED = shop('+', 0);
const COMMAND = [process.execPath, '--test'];
const FRESH = ['0 ✓ needed by sums $ (all)', '2 ! no test needs this change'];

async function fixedShop(env = {}) {
  const folder = history({ 'shop.js': shop('-', 3), '.gitignore': '.gateproof\n' });
  writeFiles(folder, { 'shop.js': FIXED, 'shop.test.js': TESTS });
  const capabilities = { workspace: { codeLens: { refreshSupport: true } } };
  const server = await startLanguageServer(folder, { env, capabilities });
  await server.open('shop.js', FIXED, 'javascript');
  return {
    folder,
    server,
    verify: (params = {}) =>
      server.request('gateproof/verifyFix', {
        trusted: true,
        folderUri: server.uriOf('.'),
        command: COMMAND,
        ...params,
      }),
    changed: (name: string) =>
      server.connection.sendNotification('workspace/didChangeWatchedFiles', {
        changes: [{ uri: server.uriOf(name), type: 2 }],
      }),
    lenses: async () => {
      const lenses = await server.request('textDocument/codeLens', { textDocument: { uri: server.uriOf('shop.js') } });
      return lenses.map(({ range, command }) => `${range.start.line} ${command.title}`);
    },
  };
}

test('each hunk gets a lens and a hover, which turn stale on an edit and go with the commit', async () => {
  const { folder, server, verify, lenses, changed } = await fixedShop();
  expect(await lenses()).toEqual([]);
  expect(await verify()).toMatchObject({ verdict: 'verified' });
  expect(await lenses()).toEqual(FRESH);
  expect(await server.hover('shop.js', 0, 5)).toContain('these tests do not pass:\n\n- `sums $(all)`');
  expect(await server.hover('shop.js', 1, 0)).toBeUndefined();
  expect(await server.hover('shop.js', 2, 5)).toContain('The targets pass without this change');

  await server.change('shop.js', `// The shop.\n${shop('+', 1)}`);
  expect(await lenses()).toEqual(['1 ○ stale: needed by sums $ (all)', '3 ○ stale: no test needs this change']);
  expect(await server.hover('shop.js', 1, 5)).toContain('Verify the fix again');
  await server.change('shop.js', FIXED.replaceAll('\n', '\r\n'));
  expect(await lenses()).toEqual(FRESH);

  server.received.length = 0;
  await server.open('shop.test.js', `${TESTS}// More.\n`, 'javascript');
  expect((await lenses())[0]).toContain('stale');
  expect(server.received.map(({ method }) => method)).toContain('workspace/codeLens/refresh');
  await server.close('shop.test.js');
  expect(await lenses()).toEqual(FRESH);

  commit(folder, {});
  await changed('shop.js');
  expect(await lenses()).toEqual([]);
});

test("the panel's view holds the patch, with each mark above its hunk", async () => {
  const { server, verify } = await fixedShop();
  await verify();
  const [{ patch }] = (await server.request('gateproof/evidence', {})).receipts;
  expect([patch.summary, ...patch.files.map(({ path }) => path)]).toEqual([
    'The targets need 1 of 2 hunks.',
    'shop.js',
    'shop.test.js',
  ]);
  expect(patch.files[0].rows.map((row) => row.phrase ?? row.slice(0, 14))).toEqual([
    '@@ -1,3 +1,3 @',
    'needed by sums $(all)',
    '-exports.total',
    '+exports.total',
    ' ',
    'no test needs this change',
    '-exports.retri',
    '+exports.retri',
  ]);
});

test("the command's receipt gives lenses too, unless a stranger signed it or it is about another patch", async () => {
  const { folder, lenses, changed } = await fixedShop();
  const run = async (flags: string[], options = {}) => {
    const { json } = gateproof(['verify-fix', '--repeat', '1', '--format', 'json', ...flags, '--', ...COMMAND], {
      cwd: folder,
      ...options,
    });
    expect(json.hunks).toHaveLength(2);
    await changed(json.receipt);
    return lenses();
  };
  expect(await run([], { env: { XDG_CONFIG_HOME: scratch() } })).toEqual([]);
  git(folder, 'add', '--all');
  expect(
    await run(['--patch', '-'], { input: git(folder, 'diff', 'HEAD').replace('retries = 0', 'retries = 7') }),
  ).toEqual([]);
  expect(await run([])).toEqual(FRESH);
});

test('where no sandbox starts, only the request can say to go without, and no project file', async () => {
  const HOME = scratch();
  const bin = scratch({ bwrap: '#!/bin/sh\nexit 1\n' });
  chmodSync(`${bin}/bwrap`, 0o755);
  const { folder, verify } = await fixedShop({ HOME, PATH: `${bin}:${process.env.PATH}` });
  writeFiles(folder, {
    'gateproof.json': '{ "isolate": false }',
    'shop.test.js': `${TESTS}require('fs').writeFileSync('${HOME}/ran', 'yes');`,
  });
  const refused = await verify();
  expect([refused.gateReason, refused.receipt, existsSync(path.join(HOME, 'ran'))]).toEqual([
    'sandbox-failed',
    undefined,
    false,
  ]);
  expect(await verify({ isolate: false })).toMatchObject({ verdict: 'verified' });
  expect(readFileSync(path.join(HOME, 'ran'), 'utf8')).toBe('yes');
});
