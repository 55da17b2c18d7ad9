import { chmodSync, copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { loadSource } from './scripts/load-source.mjs';
import { thirdPartyNotices } from './scripts/notices.mjs';

const debug = process.argv.includes('--debug');
const common = { bundle: true, minify: !debug, sourcemap: debug, metafile: true, logLevel: 'warning', outdir: 'dist' };
const present = (entries) => Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));
const WASM = [
  'node_modules/web-tree-sitter/web-tree-sitter.wasm',
  'node_modules/tree-sitter-python/tree-sitter-python.wasm',
];

mkdirSync('dist', { recursive: true });
const builds = await Promise.all([
  build({
    ...common,
    entryPoints: present({
      cli: 'server/src/cli/main.ts',
      server: 'server/src/lsp/main.ts',
      extension: 'client/src/extension.ts',
    }),
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    external: ['vscode'],
    // The UMD entry of jsonc-parser cannot be bundled.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    define: { 'import.meta.url': 'importMetaUrl' },
    inject: ['scripts/import-meta-url.mjs'],
  }),
  build({
    ...common,
    entryPoints: present({ webview: 'client/webview/main.tsx' }),
    platform: 'browser',
    target: 'es2022',
    format: 'iife',
    loader: { '.svg': 'text' },
  }),
]);
chmodSync('dist/cli.js', 0o755);
for (const file of WASM) copyFileSync(file, path.join('dist', path.basename(file)));

const { jsonSchema } = await loadSource(`
  import { projectJsonSchema } from './server/src/engine/config/schema';
  import { RULES } from './server/src/engine/rules/catalogue';
  export const jsonSchema = projectJsonSchema(RULES);
`);
writeFileSync('dist/gateproof.schema.json', `${JSON.stringify(jsonSchema, undefined, 2)}\n`);

const metafiles = builds.map(({ metafile }) => metafile);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', `${thirdPartyNotices(metafiles, WASM)}\n`);
