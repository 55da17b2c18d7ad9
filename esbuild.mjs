import { chmodSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { writeCodeCaches } from './scripts/code-cache.mjs';
import { loadSource } from './scripts/load-source.mjs';
import { thirdPartyNotices } from './scripts/notices.mjs';
import { loadedOnUse, onlyCommands, quickStart, servicesApart } from './scripts/quick-start.mjs';

const debug = process.argv.includes('--debug');
const common = { bundle: true, minify: !debug, sourcemap: debug, metafile: true, logLevel: 'warning', outdir: 'dist' };
const forNode = {
  ...common,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  external: ['vscode'],
  plugins: [servicesApart],
  // A script from the code cache has no `import()`.
  supported: { 'dynamic-import': false },
  alias: {
    // Its UMD entry cannot be bundled.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // The full entry adds 150 KB of tables for encodings that no byte order mark names.
    '@exodus/bytes/encoding.js': '@exodus/bytes/encoding-lite.js',
    // Its ESM entry needs `import.meta`.
    'web-tree-sitter': './node_modules/web-tree-sitter/web-tree-sitter.cjs',
  },
};
// server/src/host/launch.ts compiles these as they are, and calls the function.
const forLauncher = {
  ...forNode,
  banner: { js: '(function (require, __filename, __dirname) {' },
  footer: { js: '})' },
};
const TRACERS = ['tracer.bash', 'tracer.py', 'ending.bash', 'ending.py'].map((name) => `server/src/host/trace/${name}`);
const WASM = [
  'node_modules/web-tree-sitter/web-tree-sitter.wasm',
  'node_modules/tree-sitter-python/tree-sitter-python.wasm',
  'node_modules/libpg-query/wasm/libpg-query.wasm',
];

// Whatever lies in dist is packaged, and V8 would take an old code cache for any bundle of the same length.
rmSync('dist', { recursive: true, force: true });
const builds = await Promise.all([
  build({
    ...forNode,
    entryPoints: {
      cli: 'server/src/host/launch.ts',
      yaml: 'yaml',
      'token-rules': '@secretlint/secretlint-rule-preset-recommend',
      'web-tree-sitter': './node_modules/web-tree-sitter/web-tree-sitter.cjs',
      server: 'server/src/lsp/main.ts',
      gateway: 'server/src/host/services/gateway.ts',
      listener: 'server/src/host/services/listener-main.ts',
      'graphql-parser': './node_modules/graphql/language/parser.mjs',
      'sql-parser': './node_modules/libpg-query/wasm/index.cjs',
      'node-tracer': 'server/src/host/trace/node-tracer.ts',
      extension: 'client/src/extension.ts',
    },
  }),
  build({ ...forLauncher, entryPoints: { command: 'server/src/cli/main.ts' } }),
  build({
    ...forLauncher,
    entryPoints: { check: 'server/src/cli/check-main.ts' },
    plugins: [onlyCommands('check', 'hook'), quickStart],
  }),
  ...['probe', 'rehearse'].map((name) =>
    build({
      ...forLauncher,
      entryPoints: { [name]: 'server/src/cli/main.ts' },
      plugins: [onlyCommands(name), servicesApart, loadedOnUse(/^node:crypto$/)],
    }),
  ),
  build({
    ...common,
    entryPoints: { webview: 'client/webview/main.tsx' },
    platform: 'browser',
    target: 'es2022',
    format: 'iife',
    loader: { '.svg': 'text' },
  }),
]);
chmodSync('dist/cli.js', 0o755);
for (const file of [...WASM, ...TRACERS]) copyFileSync(file, path.join('dist', path.basename(file)));
const metafiles = builds.map(({ metafile }) => metafile);
writeCodeCaches(metafiles);

const { jsonSchema } = await loadSource(`
  import { projectJsonSchema } from './server/src/engine/config/schema';
  import { RULES } from './server/src/engine/check/rules/catalogue';
  export const jsonSchema = projectJsonSchema(RULES);
`);
writeFileSync('dist/gateproof.schema.json', `${JSON.stringify(jsonSchema, undefined, 2)}\n`);

writeFileSync('dist/THIRD-PARTY-NOTICES.txt', `${thirdPartyNotices(metafiles, WASM)}\n`);
