import { createRequire } from 'node:module';
import { basename, join } from 'node:path';

/** An esbuild plugin that leaves out the other commands, and the parsers that few files need. */
export function onlyCommands(...names) {
  const setup = (build) => {
    build.onResolve({ filter: /^\.\/commands\// }, ({ path }) => ({ external: !names.includes(basename(path)) }));
    build.onResolve({ filter: /^@secretlint\// }, () => ({ path: './token-rules.js', external: true }));
    build.onResolve({ filter: /^(?:yaml|web-tree-sitter)$/ }, ({ path }) => ({ path: `./${path}.js`, external: true }));
  };
  return { name: 'only-commands', setup };
}

const SERVICE_BUNDLES = {
  './gateway': './gateway.js',
  'graphql/language/parser': './graphql-parser.js',
  'libpg-query': './sql-parser.js',
};

/** An esbuild plugin that leaves out what only a run with services needs. Those are bundles of their own. */
export const servicesApart = {
  name: 'services-apart',
  setup(build) {
    build.onResolve({ filter: /^(?:\.\/gateway|graphql\/language\/parser|libpg-query)$/ }, ({ path }) => ({
      path: SERVICE_BUNDLES[path],
      external: true,
    }));
  },
};

/**
 * An esbuild plugin for the bundle of `check` and `hook`, which runs before each of an agent's commands. It puts
 * off Node's slower modules, which together take as long to load as the check.
 */
export const quickStart = {
  name: 'quick-start',
  setup(build) {
    // jsonc-parser's formatter fills tables as it loads, and nothing here formats.
    build.onResolve({ filter: /^\.\/impl\/(?:format|edit)(?:\.js)?$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.replace(/(?:\.js)?$/, '.js')),
      sideEffects: false,
    }));
    // Only classes that nothing here uses extend it.
    build.onResolve({ filter: /^node:stream$/ }, () => ({ external: true, sideEffects: false }));
    loadedOnUse(/^node:(?:crypto|child_process|os)$/).setup(build);
  },
};

/** An esbuild plugin that loads these modules of Node at their first call. */
export function loadedOnUse(filter) {
  const setup = (build) => {
    build.onResolve({ filter }, ({ path, namespace }) =>
      namespace === 'on-use' ? { external: true } : { path, namespace: 'on-use' },
    );
    build.onLoad({ filter: /./, namespace: 'on-use' }, ({ path }) => ({ contents: forwardersTo(path) }));
  };
  return { name: 'loaded-on-use', setup };
}

/** Only plain functions are forwarded, so that importing anything else fails the build. */
function forwardersTo(name) {
  return Object.entries(Object.getOwnPropertyDescriptors(createRequire(import.meta.url)(name)))
    .filter(([key, { value }]) => /^[a-z]/.test(key) && typeof value === 'function')
    .map(([key]) => `export function ${key}(...args) { return require('${name}').${key}(...args); }`)
    .join('\n');
}
