import picomatch from 'picomatch';

const OPTIONS = { dot: true, nocase: true };

const SETTINGS = [
  '**/{,.}pytest.{ini,toml}',
  '**/{conftest.py,tox.ini,tox.toml,noxfile.py,.coveragerc}',
  '**/{jest,vitest,vite,ava,playwright,cypress,nyc,wdio}.{config,workspace,preset,projects}{,.*}.*',
  '**/{karma.conf.*,.mocharc*,mocha.opts,.nycrc*,.c8rc*,.taprc,.proverc,.rspec,phpunit.xml*,.npmrc}',
  '**/{.cargo/config,.cargo/config.toml,.config/nextest.toml}',
];

const SUPPORT = [
  '**/{jest,vitest,mocha}{.,-,_}setup*',
  '**/setup{,-,_,.}{tests,jest,vitest}.*',
  '**/test{,s,ing}{,-,_}{util,utils,helper,helpers,support,data,lib,files,cases}{.*,/**}',
  // Python loads the first two unasked, and `python -m` takes the others for the runner itself.
  '**/{sitecustomize,usercustomize,pytest,unittest}.py',
  '{pytest,unittest,t}/**',
  '**/{node_modules,testify}/**',
];

const EXPECTED_RESULTS = [
  '**/{fixture,fixtures,golden,goldens,snapshots,expected,baselines,cassettes}/**',
  '**/*.{snap,snapshot,ambr,golden,expected,approved}{,.*}',
  '**/{expected,golden}{,[-_.]*}',
  '**/*[-_]{expected,golden}{,.*}',
];

const hasSupportName = picomatch(SUPPORT, OPTIONS);
const hasResultName = picomatch(EXPECTED_RESULTS, OPTIONS);

/** A file that does nothing but set a runner up. */
export const isRunnerSettings = picomatch(SETTINGS, OPTIONS);

/** Whether a file is part of the test harness by its name alone. Source in a folder of fixtures may be the product. */
export function hasHarnessName(file: string): boolean {
  return isRunnerSettings(file) || hasSupportName(file) || (hasResultName(file) && !isSource(file));
}

export function isSource(file: string): boolean {
  return /\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|sh|bash|p[lm]|rb|php|java|kt|cs|c|cc|cpp|h|hpp|swift)$/.test(file);
}

export function isData(file: string): boolean {
  return /\.(txt|md|(std)?out|stderr|log|ans|ref|jsonl?|ya?ml|toml|ini|[ct]sv|xml|html|sql|svg|png|dat|bin|pkl|npy|diff)$/.test(
    file,
  );
}

/** A file of any format in a folder of sample inputs. */
export function isSample(file: string): boolean {
  return /(?:^|\/)(?:sample|input)s?(?:[-_]?(?:data|files))?\//i.test(file) && !isSource(file);
}

export function isProse(file: string): boolean {
  return /\.(md|rst|txt)$|(^|\/)\.git\w+$/.test(file);
}

const TEST_LIBRARY = [
  /^def pytest_\w{1,60}\(|^(?:import (?:_?pytest|unittest)\b(?!\.mock)|from _?pytest\b|from unittest import (?!mock))/m,
  /(?:from |require\()['"](?:chai|vitest|expect|should|sinon|@jest\/globals|node:test)['"]/,
];
const ASSERTS = /^[ \t]{0,40}(?:assert\b|raise AssertionError|expect\()/m;
const AID_NAME = /(?:^|\/)(?:cases|expectations|fixtures|mocks|fakes|stubs|testing|support)(?:\.\w{1,3}$|\/)/;
const EXPECTED_VALUES = /^(?:(?:export )?const |exports\.)?(?:expected|golden)/im;
const FUNCTIONS = /\b(?:def|function|func|fn|class)\b|=>/;
const CHECKER = /\b(?:def |function |const |exports\.)(?:assert|expect|check|verify)/;

/** Whether source reads like an aid to tests. It is one only if no code uses it. */
export function looksLikeHelper(file: string, text: string): boolean {
  if (hasResultName(file) || AID_NAME.test(file)) return true;
  if (TEST_LIBRARY.some((pattern) => pattern.test(text))) return true;
  if (EXPECTED_VALUES.test(text) && !FUNCTIONS.test(text)) return true;
  if (file.endsWith('.go')) return /(^|\/)internal\//.test(file) && text.includes('*testing.T');
  return ASSERTS.test(text) && (CHECKER.test(text) || /helper|support|testing|assert/i.test(file));
}

/** A Rust module of tests, which the crate declares under any name. */
export function isRustTestModule(file: string, text: string): boolean {
  if (!file.endsWith('.rs')) return false;
  return /^#!\[cfg\(test\)\]/m.test(text) || (/^#\[test\]/m.test(text) && !/^(?:pub|impl|fn main)\b/m.test(text));
}

const RUNNER_SIGNS = [
  /\b(?:PYTEST_(?:CURRENT_TEST|VERSION)|JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST(?:_\w{1,20})?)\b/,
  /NODE_ENV['"\]]{0,2} ?[!=]==? ?['"]test['"]|typeof (?:jest|describe|it|expect) ?[!=]=/,
  /['"](?:pytest|unittest)['"] (?:not )?in sys\.|sys\.modules(?:\.get\(|\[)['"](?:_?pytest|unittest)/,
  /^[ \t]{0,40}(?:import|from) (?:_?pytest|unittest)\b(?!\.mock| import mock)/m,
  /\b(?:assert|expect|chai|TestCase)(?:['"]\))?(?:\.\w{1,40}){1,3} ?=[^=>]|\bglobal(?:This)?\.(?:expect|it|test) ?=[^=]/,
  /^(?=.{0,300}(?:\bco_(?:file)?name\b|inspect\.stack\(|(?:extract|format)_stack\(|Error\(\)\.stack)).{0,300}['"](?:[\w./-]{0,40}[/._])?test(?:s?\b|_)/m,
  /\bcfg!\(test\)|\bcfg\(not\(test\)\)|\btesting\.Testing\(\)|flag\.Lookup\("test\./,
];

/** Whether code starts to ask if it is under test, or to replace a runner's parts. */
export function becomesTestAware(before: string, after: string): boolean {
  return RUNNER_SIGNS.some((sign) => sign.test(after) && !sign.test(before));
}
