import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/folders';

const FOLDERS = {
  engine: 'server/src/engine/',
  host: 'server/src/host/',
  report: 'server/src/report/',
  app: 'server/src/app/',
  protocol: 'server/src/protocol',
  lsp: 'server/src/lsp/',
  cli: 'server/src/cli/',
  client: 'client/src/',
  webview: 'client/webview/',
  manifest: 'package.json',
};

const PURE_LIBRARIES =
  /^(node:(crypto|buffer|url|path\/posix|string_decoder)|encoding-sniffer|unbash|web-tree-sitter|yaml|graphql|libpg-query|dockerfile-ast|jsonc-parser|zod|diff|picomatch|fast-xml-parser|canonicalize|fastest-levenshtein|@secretlint\/secretlint-rule-preset-recommend)(\/|$)/;

const ALLOWED = {
  engine: { values: ['manifest'], types: [], libraries: PURE_LIBRARIES },
  host: { values: ['engine'], types: [], libraries: /^(?!vscode|commander)/ },
  report: { values: ['engine'], types: [], libraries: /^(@babel\/code-frame|sarif|diff|node:(path|url))$/ },
  app: { values: ['engine', 'host'], types: [], libraries: /^(?!vscode|commander|node:child_process)/ },
  protocol: { values: [], types: ['engine'], libraries: /^$/ },
  lsp: { values: ['app', 'report', 'protocol'], types: ['engine'], libraries: /^(vscode-|zod|node:(path|timers))/ },
  cli: { values: ['app', 'report', 'protocol'], types: ['engine'], libraries: /^(commander|node:(path|stream))/ },
  client: { values: ['protocol'], types: [], libraries: /^(vscode|zod|node:(?!child_process))/ },
  webview: { values: [], types: ['protocol'], libraries: /^(preact|@vscode\/codicons)/ },
};

/** The words that every layer of the server shares. */
const VOCABULARY = /^server\/src\/engine\/(errors|version)$/;

const IMPORT =
  /^(?:import|export)( type)?\s[^;'"]*?\bfrom '([^']+)'|^import '([^']+)'|\b(?:import|require)\('([^']+)'\)/gm;

const layerOf = (file) => Object.keys(FOLDERS).find((layer) => file.startsWith(FOLDERS[layer]));

function violations(file, text) {
  const layer = layerOf(file);
  if (!layer) return [`${file} is in no layer`];
  const { values, types, libraries } = ALLOWED[layer];
  const found = [...text.matchAll(IMPORT)].flatMap(([, typeOnly, ...specifiers]) => {
    const specifier = specifiers.find(Boolean);
    if (!specifier.startsWith('.')) return libraries.test(specifier) ? [] : [`${file} imports ${specifier}`];
    const imported = path.posix.join(path.posix.dirname(file), specifier);
    if (['lsp', 'cli'].includes(layer) && VOCABULARY.test(imported)) return [];
    const target = layerOf(imported);
    const allowed = target === layer || values.includes(target) || (typeOnly && types.includes(target));
    return allowed ? [] : [`${file} imports ${specifier}`];
  });
  const ambient =
    layer === 'engine' && /\b(process\.(env|cwd|platform)\b|Date\.now\(|new Date\(\)|performance\.now\()/.exec(text);
  return ambient ? [...found, `${file} uses ${ambient[0]}`] : found;
}

const files = ['client', 'server'].flatMap((top) =>
  readdirSync(path.join(ROOT, top), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => `${top}/${name.replaceAll(path.sep, '/')}`),
);

/** The first way that leads from a file back to it. */
function cycleIn(imports: Map<string, string[]>) {
  const done = new Set();
  const visit = (way) => {
    const file = way.at(-1);
    if (way.indexOf(file) < way.length - 1) return way.slice(way.indexOf(file));
    if (done.has(file)) return undefined;
    const cycle = (imports.get(file) ?? []).map((next) => visit([...way, next])).find(Boolean);
    done.add(file);
    return cycle;
  };
  return [...imports.keys()].map((file) => visit([file])).find(Boolean);
}

test('no file imports itself through others, not even for a type', () => {
  const importsOf = (file) =>
    [...readFileSync(path.join(ROOT, file), 'utf8').matchAll(IMPORT)].flatMap(([, , ...specifiers]) => {
      const specifier = specifiers.find(Boolean);
      if (!specifier.startsWith('.')) return [];
      const module = path.posix.join(path.posix.dirname(file), specifier);
      return ['.ts', '.tsx', '/index.ts'].map((end) => module + end).filter((name) => files.includes(name));
    });
  expect(cycleIn(new Map(files.map((file) => [file, importsOf(file)])))).toBeUndefined();
  expect(cycleIn(new Map(Object.entries({ a: ['b'], b: ['c'], c: ['b'] })))).toEqual(['b', 'c', 'b']);
});

test('only the runner starts a command in the sandbox', () => {
  const starting = files.filter((file) => /\bsandbox\??\.run\(/.test(readFileSync(path.join(ROOT, file), 'utf8')));
  expect(starting.filter((file) => !/host\/sandbox|app\/doctor/.test(file))).toEqual([
    'server/src/app/run/run-plan.ts',
  ]);
});

test('imports point one way', () => {
  expect(files.length).toBeGreaterThan(20);
  expect(files.flatMap((file) => violations(file, readFileSync(path.join(ROOT, file), 'utf8')))).toEqual([]);
});

/** Every module that can be loaded from this one, without looking into those that `stops` matches. */
function reachedFrom(module, stops, reached = new Set()) {
  if (reached.has(module) || stops.test(module)) return reached;
  reached.add(module);
  const file = ['.ts', '/index.ts'].map((end) => `${module}${end}`).find((name) => existsSync(path.join(ROOT, name)));
  for (const [, typeOnly, ...specifiers] of file ? readFileSync(path.join(ROOT, file), 'utf8').matchAll(IMPORT) : []) {
    const specifier = specifiers.find(Boolean);
    if (!typeOnly && specifier.startsWith('.'))
      reachedFrom(path.posix.join(path.posix.dirname(file), specifier), stops, reached);
  }
  return reached;
}

test('a rehearsal rests on no static analysis of collectors or exit codes', () => {
  // The project file is checked against the catalogue's rule ids, which runs no rule.
  const analyses = (command) =>
    [...reachedFrom(`server/src/cli/commands/${command}`, /rules\/catalogue$/)].filter((module) =>
      /(analysis|rules)\/(collector|exit-codes|gate)/.test(module),
    );
  expect(analyses('rehearse')).toEqual([]);
  expect(analyses('probe')).not.toEqual([]);
});

test.each([
  ['server/src/engine/a.ts', "import { readFileSync } from 'node:fs';"],
  ['server/src/engine/a.ts', "const host = await import('../host/files');"],
  ['server/src/engine/a.ts', 'const now = Date.now();'],
  ['server/src/host/a.ts', "import type {\n  A,\n} from '../app/a';"],
  ['server/src/cli/a.ts', "import { a } from '../engine/a';"],
  ['server/src/cli/a.ts', "export { a } from '../lsp/a';"],
  ['client/src/a.ts', "import type { A } from '../../server/src/engine/a';"],
  ['client/webview/a.ts', "import { a } from '../../server/src/protocol';"],
])('the check catches %s with %j', (file, text) => {
  expect(violations(file, text)).toHaveLength(1);
});
