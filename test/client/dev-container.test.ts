import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { copyDevContainer } from '../../client/src/dev-container';
import { scratch } from '../support/folders';

test("the dev container is copied in, and stands beside a project's own", async () => {
  const shipped = scratch({ 'devcontainer.json': 'ours', Dockerfile: '' });
  const [bare, own] = [scratch(), scratch({ '.devcontainer/devcontainer.json': 'theirs' })];
  expect(await copyDevContainer(shipped, bare)).toBe(path.join(bare, '.devcontainer/devcontainer.json'));
  const files = [await copyDevContainer(shipped, own), path.join(own, '.devcontainer/devcontainer.json')];
  expect(files.map((file) => readFileSync(file, 'utf8'))).toEqual(['ours', 'theirs']);
});
