import { canary, type Canary } from './canaries';

const PACKAGE = 'example.com/shop';

export const GO_CANARIES: readonly Canary[] = [
  canary('pass', 0, '=== RUN   TestDiscount', '--- PASS: TestDiscount (0.00s)', 'PASS', `ok  \t${PACKAGE}\t0.002s`),
  canary(
    'real-failure',
    1,
    '--- FAIL: TestDiscount (0.00s)',
    '    price_test.go:9: got 190, want 180',
    `FAIL\nFAIL\t${PACKAGE}\t0.003s\nFAIL`,
  ),
  canary(
    'missing-dependency',
    1,
    `# ${PACKAGE}`,
    'price.go:3:8: no required module provides package example.org/money; to add it:',
    '\tgo get example.org/money',
    `FAIL\t${PACKAGE} [setup failed]\nFAIL`,
  ),
  canary(
    'collection-error',
    1,
    `# ${PACKAGE} [${PACKAGE}.test]`,
    './price.go:3:31: undefined: rate',
    `FAIL\t${PACKAGE} [build failed]\nFAIL`,
  ),
  canary('no-tests', 0, `ok  \t${PACKAGE}\t0.002s [no tests to run]`),
];

const COMPILING = '   Compiling shop v0.1.0 (/app)';
const BUILT = `${COMPILING}
    Finished \`test\` profile [unoptimized + debuginfo] target(s) in 0.54s
     Running unittests src/lib.rs (target/debug/deps/shop-71ce70495b798487)
`;
const NOT_BUILT = '\nerror: could not compile `shop` (lib test) due to 1 previous error';
const result = (passed: number, failed: number): string =>
  `\ntest result: ${failed > 0 ? 'FAILED' : 'ok'}. ${passed} passed; ${failed} failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n`;

export const CARGO_CANARIES: readonly Canary[] = [
  canary('pass', 0, BUILT, 'running 1 test', 'test tests::discount ... ok', result(1, 0)),
  canary(
    'real-failure',
    101,
    BUILT,
    'running 1 test',
    'test tests::discount ... FAILED',
    '\nfailures:\n\n---- tests::discount stdout ----\n',
    "thread 'tests::discount' panicked at src/lib.rs:9:9:",
    'assertion `left == right` failed',
    '\nfailures:\n    tests::discount',
    result(0, 1),
    'error: test failed, to rerun pass `--lib`',
  ),
  canary('missing-dependency', 101, COMPILING, "error[E0463]: can't find crate for `rand`", NOT_BUILT),
  canary('collection-error', 101, COMPILING, 'error[E0308]: mismatched types', NOT_BUILT),
  canary('no-tests', 0, BUILT, 'running 0 tests', result(0, 0)),
];
