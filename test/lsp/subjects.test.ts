import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { Subjects } from '../../server/src/lsp/evidence/subjects';
import { Turns } from '../../server/src/lsp/evidence/turns';
import { collector, PATIENCE } from '../support/fleet';
import { scratch } from '../support/folders';

function storeWithCollector() {
  const folder = scratch({ 'a.sh': collector({ guarded: false }) });
  const context = { workspace: { folders: [folder] }, documents: { all: () => [] }, isOpen: () => false };
  const turns = new Turns((message) => expect.fail(message));
  const store = new Subjects(
    context as never,
    turns,
    () => expect.fail('no walk'),
    () => undefined,
  );
  return { store, turns, file: path.join(folder, 'a.sh'), settled: () => turns.take(() => Promise.resolve()) };
}

test('a reading that is under way does not bring back a collector of a removed root', async () => {
  const { store, file, settled } = storeWithCollector();
  await store.collector(file);
  expect(store.get(file)).toBeDefined();
  void store.reread([file]);
  store.dropWhere(() => true);
  await settled();
  expect(store.get(file)).toBeUndefined();
});

test('nor does a change that is noticed while it is being dropped', async () => {
  const { store, turns, file, settled } = storeWithCollector();
  await store.collector(file);
  let release;
  void turns.take(() => new Promise((resolve) => (release = resolve)));
  store.dropWhere(() => true);
  const queued = vi.spyOn(turns, 'logging');
  store.rereadAll();
  await expect.poll(() => queued.mock.calls.length > 0 && release !== undefined, PATIENCE).toBe(true);
  release();
  await settled();
  expect(store.get(file)).toBeUndefined();
});
