import { chmodSync, copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { build } from 'esbuild';

const debug = process.argv.includes('--debug');
const common = { bundle: true, minify: !debug, sourcemap: debug, metafile: true, logLevel: 'warning', outdir: 'dist' };
const present = (entries) => Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));

mkdirSync('dist', { recursive: true });
await Promise.all([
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

copyFileSync('node_modules/web-tree-sitter/web-tree-sitter.wasm', 'dist/web-tree-sitter.wasm');
copyFileSync('node_modules/tree-sitter-python/tree-sitter-python.wasm', 'dist/tree-sitter-python.wasm');
chmodSync('dist/cli.js', 0o755);
