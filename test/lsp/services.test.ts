import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { lines } from '../support/check';
import { collector, SNAPSHOT } from '../support/fleet';
import { scratch, writeFiles } from '../support/folders';
import { startLanguageServer } from '../support/lsp';
import { OFFLINE, startApi } from '../support/services';
import { need } from '../support/tools';

beforeEach((context) => void need(context, 'bubblewrap'));

async function serverOn(files: (url: string) => Record<string, string>) {
  const api = await startApi();
  const folder = scratch(files(api.url));
  const server = await startLanguageServer(folder, { env: OFFLINE, initializationOptions: { commandLinks: true } });
  const ask = (method: string, params = {}) => server.request(`gateproof/${method}`, { trusted: true, ...params });
  const subject = async () => {
    const { collectors, rehearsals } = await ask('evidence', { fresh: true });
    return [...collectors, ...rehearsals][0];
  };
  const save = async () => {
    const { text } = await ask('projectText', { key: (await subject()).key });
    writeFiles(folder, { 'gateproof.json': text });
    return JSON.parse(text);
  };
  return { api, folder, server, ask, subject, save };
}

test('a saved rehearsal is let to read, its held write is an error on its line, and the service can be saved', async () => {
  const entry = { name: 'prune', safe: ['bash', 'prune.sh', '--dry-run'] };
  const script = (url: string) =>
    lines(
      `curl -fsS ${url}/items || exit 1`,
      `drop() { curl -sS -X DELETE -d 'why=old' "${url}/items/$1"; }`,
      'drop 7',
    );
  const { api, folder, server, ask, subject, save } = await serverOn((url) => ({
    'prune.sh': script(url),
    'gateproof.json': JSON.stringify({ rehearsals: [entry] }),
  }));
  await server.open('prune.sh', script(api.url));
  const { key } = await subject();
  await ask('rehearse', { key });
  const [offer] = (await subject()).result.offers;
  expect([offer.title, api.log]).toEqual([`Let It Read ${api.service}`, []]);

  await ask('rehearse', { key, read: [offer.action.service] });
  expect(await server.diagnostics('prune.sh', (all) => all[0]?.severity === 1)).toMatchObject([
    {
      range: { start: { line: 1 } },
      message: expect.stringContaining(`tried to send \`DELETE /items/7\` to ${api.service}`),
      relatedInformation: [{ location: { range: { start: { line: 2 } } } }],
    },
  ]);
  expect(await server.hover('prune.sh', 1, 12)).toMatch(
    /held `DELETE \/items\/7` with `why=old`[^]*Called from `prune.sh:3`/,
  );
  expect(new Set(api.log)).toEqual(new Set(['GET /items']));
  expect(await subject()).toMatchObject({ status: { state: 'refused' }, canSave: true, unsavedReads: [api.service] });

  expect((await save()).rehearsals).toEqual([{ ...entry, read: [api.service] }]);
  expect(await subject()).toMatchObject({ status: { state: 'refused' }, canSave: false });
  writeFiles(folder, { 'gateproof.json': JSON.stringify({ rehearsals: [entry] }) });
  expect(await ask('rehearse', { key })).toMatchObject({ reason: 'needs-outside' });
});

test('real traffic is for one run, and is never saved', async () => {
  const { api, server, ask, subject, save } = await serverOn(() => ({}));
  const typed = { folderUri: server.uriOf('.'), safe: `curl -fsS -X POST ${api.url}/reset` };
  const { key, reason } = await ask('rehearse', { ...typed, connect: [api.service] });
  expect([reason, api.log]).toEqual(['unchecked-traffic', ['POST /reset']]);
  expect((await subject()).result.runs[0].requests).toMatchObject([{ unchecked: true }]);
  expect(await ask('rehearse', { key })).toMatchObject({ reason: 'acted-outside' });
  expect(api.log).toHaveLength(1);
  expect(Object.keys((await save()).rehearsals[0])).toEqual(['name', 'safe']);
});

test('a collector is let to read, keeps that for the next probe, and gets an entry for it', async () => {
  const { api, folder, server, ask, subject, save } = await serverOn((url) => ({
    'data/snapshot.json': SNAPSHOT,
    'collect.sh': collector({ first: `curl -fsS ${url}/hosts || exit 7` }),
  }));
  const probe = async (params = {}) =>
    (await ask('probe', { uri: server.uriOf('collect.sh'), ...params })).evidence.reason;
  expect(await probe()).toBe('needs-outside');
  expect(await subject()).toMatchObject({
    key: path.join(folder, 'collect.sh'),
    result: { offers: [{ title: `Let It Read ${api.service}` }] },
  });
  expect([await probe({ read: [api.service] }), await probe()]).toEqual(['guard-held', 'guard-held']);
  expect(await save()).toEqual({ collectors: [{ files: ['collect.sh'], read: [api.service] }] });
});
