import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../../support/cli';
import { scratch, writeFiles } from '../../support/folders';
import { git, history, verifyLastCommit } from '../../support/history';
import { need } from '../../support/tools';

const firstOnPath = (program: string) => `${path.dirname(program)}${path.delimiter}${process.env.PATH}`;

test('a Go fix is verified in the sandbox, and the home folder stays empty', (context) => {
  const code = (sign: string) => ({ 'shop.go': `package shop\n\nfunc Total(a, b int) int { return a ${sign} b }\n` });
  const repository = history(
    {
      ...code('-'),
      'go.mod': 'module example.test/shop\n\ngo 1.21\n',
      'shop_test.go': `package shop\n\nimport ("testing"; "time")\n
func TestSlow(t *testing.T) { time.Sleep(3 * time.Second) }\n
func TestTotal(t *testing.T) {\n\tif Total(1, 2) != 3 {\n\t\tt.Fatal("wrong total")\n\t}\n}\n
func TestZero(t *testing.T) {\n\tif Total(0, 0) != 0 {\n\t\tt.Fatal("not zero")\n\t}\n}\n`,
    },
    code('+'),
  );
  const env = { HOME: scratch(), XDG_CONFIG_HOME: scratch(), PATH: firstOnPath(need(context, 'go')), GOPROXY: 'off' };
  const { outcome, json } = verifyLastCommit(repository, ['go', 'test', '-C', '.', './...'], ['--repeat', '2'], env);
  expect(outcome).toBe('verified tests-pass-after-patch patched');
  expect(json).toMatchObject({ targets: [expect.stringContaining('TestTotal')], isolated: true });
  expect(json.runs['patched-2']).toMatchObject({ selected: json.targets, counts: { passed: 1 } });
  expect(readdirSync(env.HOME)).toEqual([]);
});

test.for([
  ['panic("old")', 'indeterminate steps-not-run patched'],
  ['t.Fatal("old")', 'verified tests-pass-after-patch patched'],
])('an old Go test that ends in %s gives %s', ([ending, expected], context) => {
  const code = (sign: string) => ({ 'shop.go': `package shop\n\nfunc Total(a, b int) int { return a ${sign} b }\n` });
  const tests = `package shop\n\nimport "testing"\n
func TestTotal(t *testing.T) {\n\tif Total(1, 2) != 3 {\n\t\tt.Fatal("wrong total")\n\t}\n}\n
func TestOld(t *testing.T) { ${ending} }\n\nfunc TestLater(t *testing.T) {}\n`;
  const repository = history(
    { ...code('-'), 'go.mod': 'module example.test/shop\n', 'shop_test.go': tests },
    code('+'),
  );
  const env = { PATH: firstOnPath(need(context, 'go')), GOPROXY: 'off' };
  const flags = ['--repeat', '1', '--target', 'TestTotal'];
  expect(verifyLastCommit(repository, ['go', 'test', './...'], flags, env).outcome).toBe(expected);
});

test('a Go test that the patch makes skip is no pass inside a script either', (context) => {
  const code = (works: boolean) => ({ 'shop.go': `package shop\n\nconst Works = ${works}\n` });
  const repository = history(
    {
      ...code(true),
      'go.mod': 'module example.test/shop\n\ngo 1.21\n',
      'ci.sh': 'go test ./...\n',
      'shop_test.go': `package shop\n\nimport "testing"\n
func TestTotal(t *testing.T) {\n\tif !Works {\n\t\tt.Skip()\n\t}\n\tt.Fatal("wrong total")\n}\n`,
    },
    code(false),
  );
  const env = { PATH: firstOnPath(need(context, 'go')), GOPROXY: 'off' };
  const { json } = gateproof(['run', '--format', 'json', '--', 'sh', 'ci.sh'], { cwd: repository, env });
  expect(json.reason).toBe('no-tests');
  expect(verifyLastCommit(repository, ['sh', 'ci.sh'], ['--repeat', '1'], env).outcome).toBe(
    'indeterminate no-tests patched',
  );
});

test("a slow Rust suite is repeated through cargo's filter", (context) => {
  const code = (items: string) => ({ 'src/lib.rs': `pub fn total(xs: &[i32]) -> i32 { ${items}.iter().sum() }\n` });
  const repository = history(
    {
      ...code('xs[1..]'),
      'Cargo.toml':
        '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\ntest = false\n',
      'tests/shop.rs': `#[test]\nfn sums() { assert_eq!(shop::total(&[1, 2]), 3); }
#[test]\nfn waits() { std::thread::sleep(std::time::Duration::from_secs(3)); }\n`,
    },
    code('xs'),
  );
  const env = { HOME: scratch(), PATH: firstOnPath(need(context, 'cargo')) };
  const { json } = verifyLastCommit(repository, ['cargo', 'test', '--offline'], ['--repeat', '2'], env);
  expect(json.verdict).toBe('verified');
  expect(json.runs['patched-2']).toMatchObject({ selected: ['shop::sums'], counts: { passed: 1 } });
});

test.for([[], ['--no-isolate']])(
  'two Rust patches under one CARGO_TARGET_DIR each get their own build %j',
  (flags, context) => {
    const code = (items: string) => ({ 'src/lib.rs': `pub fn total(xs: &[i32]) -> i32 { ${items}.iter().sum() }\n` });
    const repository = history({
      ...code('xs[1..]'),
      'Cargo.toml':
        '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\ntest = false\n',
      'tests/shop.rs': '#[test]\nfn sums() { assert_eq!(shop::total(&[1, 2]), 3); }\n',
    });
    const claims = Object.entries({ right: 'xs', wrong: 'xs[..1]' }).map(([id, items]) => {
      writeFiles(repository, code(items));
      return JSON.stringify({ instance_id: id, base_commit: 'HEAD', model_patch: git(repository, 'diff') });
    });
    const env = { HOME: scratch(), PATH: firstOnPath(need(context, 'cargo')), CARGO_TARGET_DIR: scratch() };
    const args = [
      'verify-fix',
      '--batch',
      '-',
      '--jobs',
      '2',
      '--format',
      'json',
      ...flags,
      '--',
      'cargo',
      'test',
      '--offline',
    ];
    const { json } = gateproof(args, { cwd: repository, env, input: claims.join('\n') });
    expect(json.fixes.map(({ verdict }) => verdict)).toEqual(['verified', 'falsified']);
    expect(readdirSync(env.CARGO_TARGET_DIR)).toEqual([]);
  },
);
