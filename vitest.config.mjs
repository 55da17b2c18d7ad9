import { cpSync } from 'node:fs';
import path from 'node:path';
import { defineConfig } from 'vitest/config';

const tags = [{ name: 'built', description: 'An engine test that also runs the built command.' }];
const shared = { tags, setupFiles: ['test/support/dummy-home.ts'], testTimeout: 120_000, hookTimeout: 180_000 };

/** Of all that the build puts in dist, the engine needs only the Python parser. */
function assetsWithoutBuild() {
  const folder = path.resolve('node_modules/.cache/gateproof');
  for (const name of ['web-tree-sitter', 'tree-sitter-python'])
    cpSync(`node_modules/${name}/${name}.wasm`, path.join(folder, `${name}.wasm`));
  return folder;
}

const isQuick = process.env.npm_lifecycle_event === 'test:quick';

export default defineConfig({
  define: { BUILT_ASSETS: JSON.stringify(isQuick ? assetsWithoutBuild() : path.resolve('dist')) },
  test: {
    reporters: ['default', './test/support/summary-reporter.ts'],
    projects: [
      {
        extends: true,
        test: {
          ...shared,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/e2e/**', 'test/fixtures/**'],
          maxWorkers: 2,
          sequence: { groupOrder: 0 },
        },
      },
      {
        extends: true,
        test: {
          ...shared,
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          // An editor and a browser fill two cores.
          maxWorkers: 1,
          // On a busy machine, a wait for the editor now and then runs out.
          retry: 1,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
