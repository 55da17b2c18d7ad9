// Only what is known to be rebuilt is listed here. Tokens and queues also live in folders that are called caches.

export const CACHE_ANYWHERE = atOrBelow('', [
  /__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis/,
  /node_modules\/\.(?:cache|vite|vite-temp)|\.(?:es|style)lintcache|\.parcel-cache|[^/]*\.tsbuildinfo/,
  // Ansible also uses the account's own home folder, whatever HOME says.
  /\.rustc_info\.json|\.ansible\/(?:tmp|cp)/,
]);

export const CACHE_IN_HOME = atOrBelow('^', [
  /\.kube\/cache|\.gradle\/caches|\.config\/go\/telemetry/,
  /\.npm\/(?:_cacache|_logs|_update-notifier-last-checked)/,
  /\.cargo\/(?:registry|\.(?:package|global)-cache[\w-]*)/,
]);

/** Below `~/.cache`. A new file of any other tool is harmless too, but a change to an existing one is not. */
export const KNOWN_IN_CACHE_HOME = atOrBelow('^', [
  /pip|pip-tools|pipenv|pdm|uv|pypoetry\/(?:cache|artifacts)|black|pylint|mypy|ruff|jedi|matplotlib|pre-commit/,
  /node|node-gyp|yarn|pnpm|deno|typescript|composer/,
  /go-build|gopls|golangci-lint|staticcheck|s?ccache|zig|bazel/,
  /fontconfig|mesa_shader_cache\w*/,
]);

export const CACHE_IN_TEMPORARY = atOrBelow('^', [
  /(?:node|v8)-compile-cache[\w-]*|jest(?:_\w+)?|tsx-\w+|hsperfdata_[^/]+/,
]);

// These tools drop their own oldest entries as they run.
export const ROTATED_IN_HOME = /^\/\.npm\/_logs\//;
export const ROTATED_IN_CACHE_HOME = /^\/go-build\/[\da-f]{2}\/[\da-f]{64}-[ad]$/;
export const ROTATED_IN_TEMPORARY = /^\/pytest-of-[^/]+\//;

/** By the Cache Directory Tagging Specification, a tool marks a folder that it can rebuild with this file. */
export const CACHE_TAG = { name: 'CACHEDIR.TAG', start: 'Signature: 8a477f597d28d172789f06886806bc55' };

const REPORT_FILE =
  /\/(?:\.coverage(?:\.[^/]+)?|(?:cover(?:age)?|cobertura|clover|jacoco)(?:[.-][\w-]+)?\.(?:xml|json|out|lcov|html)|lcov\.info|(?:junit|test-?results?|test-?report)[\w.-]*\.(?:xml|json|html)|[^/]+\.(?:gcda|profraw))$/;
const REPORT_FOLDER = atOrBelow('', [
  /\.?coverage|htmlcov|\.nyc_output|test-(?:results|reports)|playwright-report|surefire-reports/,
]);
const REPORT_CONTENT = /(?:\.(?:html|css|js|json|xml|info|lcov|txt|png|svg|webm|zip|md|ttf)|\/\.gitignore)$/;

/** Whether a file is named as coverage tools and test runners name their reports. */
export function isNamedAsReport(file: string, isFolder = false): boolean {
  return REPORT_FILE.test(file) || (REPORT_FOLDER.test(file) && (isFolder || REPORT_CONTENT.test(file)));
}

/** Matches a path at or below one of these names. With `^`, the name must come first. */
function atOrBelow(anchor: '^' | '', names: readonly RegExp[]): RegExp {
  return new RegExp(`${anchor}/(?:${names.map(({ source }) => source).join('|')})(?:/|$)`);
}
