import path from 'node:path';
import { defineConfig } from 'vitest/config';

const shared = { setupFiles: ['test/support/dummy-home.ts'], testTimeout: 120_000, hookTimeout: 180_000 };

export default defineConfig({
  define: { BUILT_ASSETS: JSON.stringify(path.resolve('dist')) },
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
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
