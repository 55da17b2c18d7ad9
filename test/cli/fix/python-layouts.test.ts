import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../support/folders';
import { commit, git, history, verifyLastCommit } from '../../support/history';
import { snapshot } from '../../support/snapshot';
import { need } from '../../support/tools';

const ONCE = ['--repeat', '1'];
const VERIFIED = 'verified tests-pass-after-patch patched';
const total = (expression) => `def total(a, b):\n    return ${expression}\n`;
const TEST = 'from shop.price import total\n\ndef test_total():\n    assert total(1, 2) == 3\n';
const INSTALL = ['-m', 'pip', 'install', '-q', '--no-build-isolation', '--no-deps', '--no-index'];

/** The package is not at the root, so only an install makes it importable. */
function packaged(folder, setuptools = '') {
  const parent = {
    '.gitignore': '.venv\n*.egg-info\nbuild\n',
    'pyproject.toml': `[project]\nname = "shop"\nversion = "1"\n${setuptools}`,
    [`${folder}/__init__.py`]: '',
    [`${folder}/price.py`]: total('a - b'),
    'tests/test_price.py': TEST,
  };
  return history(parent, { [`${folder}/price.py`]: total('a + b') });
}

function virtualEnvironment(context, folder, cwd, ...install) {
  execFileSync(need(context, 'pytest'), ['-m', 'venv', '--without-pip', '--system-site-packages', folder]);
  const python = path.join(folder, 'bin/python');
  if (install.length > 0) execFileSync(python, [...INSTALL, ...install], { cwd, stdio: 'pipe' });
  return python;
}

test("an editable install in the project's .venv imports each checkout, and the .venv stays as it is", (context) => {
  const repository = packaged('src/shop');
  virtualEnvironment(context, path.join(repository, '.venv'), repository, '-e', '.');
  const before = snapshot(path.join(repository, '.venv'));
  const activated = { PATH: `${path.join(repository, '.venv/bin')}:${process.env.PATH}` };
  expect(verifyLastCommit(repository, ['python', '-m', 'pytest'], ONCE, activated).outcome).toBe(VERIFIED);
  expect(verifyLastCommit(repository, ['.venv/bin/python', '-I', '-m', 'pytest'], ONCE).outcome).toBe(VERIFIED);
  expect(snapshot(path.join(repository, '.venv'))).toEqual(before);
});

test('an editable install elsewhere is redirected, or reported where the command prevents that', (context) => {
  const repository = packaged('src/shop');
  const python = virtualEnvironment(context, scratch(), repository, '-e', '.');
  expect(verifyLastCommit(repository, [python, '-m', 'pytest'], ONCE).outcome).toBe(VERIFIED);
  // With the fault in the work tree, judging it would falsify a true fix.
  writeFiles(repository, { 'src/shop/price.py': total('0') });
  const isolated = verifyLastCommit(repository, [python, '-I', '-m', 'pytest'], ONCE);
  expect(isolated.outcome).toBe('indeterminate outside-checkout parent');
});

test('an editable install that works through an import hook is redirected too', (context) => {
  const repository = packaged('lib', '[tool.setuptools]\npackages = ["shop"]\npackage-dir = { shop = "lib" }\n');
  const python = virtualEnvironment(context, scratch(), repository, '-e', '.');
  expect(verifyLastCommit(repository, [python, '-m', 'pytest', '-n', '1'], ONCE).outcome).toBe(VERIFIED);
});

test('an installed copy of the project is reported, and --setup installs into a copy of the .venv', (context) => {
  const repository = packaged('src/shop');
  git(repository, 'checkout', 'HEAD~1');
  virtualEnvironment(context, path.join(repository, '.venv'), repository, '.');
  git(repository, 'checkout', '-');
  const before = snapshot(path.join(repository, '.venv'));
  const command = ['.venv/bin/python', '-m', 'pytest'];
  const stale = verifyLastCommit(repository, command, ONCE);
  expect(stale.outcome).toBe('indeterminate outside-checkout patched');
  expect(stale.signed.detail).toContain('site-packages/shop/price.py');
  const setup = ['--setup', `.venv/bin/python ${INSTALL.join(' ')} .`];
  expect(verifyLastCommit(repository, command, [...ONCE, ...setup]).outcome).toBe(VERIFIED);
  expect(snapshot(path.join(repository, '.venv'))).toEqual(before);
});

test('a test that puts the work tree on its own path is never judged', (context) => {
  const repository = packaged('src/shop');
  const source = JSON.stringify(path.join(repository, 'src'));
  commit(repository, { 'tests/conftest.py': `import sys\nsys.path.insert(0, ${source})\n` });
  const { outcome } = verifyLastCommit(repository, [need(context, 'pytest'), '-m', 'pytest'], ONCE);
  expect(outcome).toBe('indeterminate outside-checkout parent');
});

test('absolute paths into the work tree, in PYTHONPATH and in arguments, mean the checkout', (context) => {
  const repository = packaged('src/shop');
  const pytest = path.join(path.dirname(need(context, 'pytest')), 'pytest');
  const command = [pytest, '-qq', '-ra', path.join(repository, 'tests/test_price.py::test_total')];
  const { outcome } = verifyLastCommit(repository, command, ONCE, { PYTHONPATH: path.join(repository, 'src') });
  expect(outcome).toBe(VERIFIED);
});

test('an interpreter in an ignored folder is found by its relative path', (context) => {
  const repository = packaged('shop');
  virtualEnvironment(context, path.join(repository, '.tox/py'), repository);
  expect(verifyLastCommit(repository, ['.tox/py/bin/python', '-m', 'pytest'], ONCE).outcome).toBe(VERIFIED);
});

test("the interpreter's own sitecustomize still runs", (context) => {
  const site = scratch({ 'sitecustomize.py': 'import builtins\nbuiltins.OFFSET = 0\n' });
  const repository = history(
    { 'shop/price.py': total('a - b'), 'test_price.py': TEST },
    { 'shop/price.py': total('a + b + OFFSET') },
  );
  const { outcome } = verifyLastCommit(repository, [need(context, 'pytest'), '-m', 'pytest'], ONCE, {
    PYTHONPATH: site,
  });
  expect(outcome).toBe(VERIFIED);
});

test('pytest behind a script still names its tests, so a regression is told from a failure', (context) => {
  const guard = '\ndef test_zero():\n    assert total(0, 0) == 0\n';
  const repository = history(
    { 'shop/price.py': total('a - b'), 'shop/price_test.py': TEST + guard, 'run.sh': '"$1" -m pytest -q -ra\n' },
    { 'shop/price.py': total('3') },
  );
  const { outcome, signed } = verifyLastCommit(repository, ['sh', 'run.sh', need(context, 'pytest')], ONCE);
  expect(outcome).toBe('falsified regression patched');
  expect(signed.regressions).toEqual(['shop/price_test.py::test_zero']);
});

test('unittest, with a test file that the patch adds and a target named by its method', (context) => {
  const unit = (name, sum) =>
    `import unittest\nfrom price import total\n\nclass Price(unittest.TestCase):\n    def test_${name}(self):\n        """Sums."""\n        self.assertEqual(${sum})\n`;
  const repository = history(
    { 'price.py': total('a - b'), 'test_old.py': unit('zero', 'total(0, 0), 0') },
    { 'price.py': total('a + b'), 'test_new.py': unit('total', 'total(1, 2), 3') },
  );
  const command = [need(context, 'python3'), '-m', 'unittest'];
  const { outcome, signed } = verifyLastCommit(repository, command, [...ONCE, '--target', 'test_total']);
  expect(outcome).toBe(VERIFIED);
  expect(signed).toMatchObject({ compared: 'tests', targets: ['test_new.Price.test_total'] });
});

test('a package that differs between the runs is drift, unless the patch declares it', (context) => {
  const repository = history({ '.gitignore': '.venv\n', 'shop/price.py': total('a - b'), 'test_price.py': TEST });
  const python = virtualEnvironment(context, path.join(repository, '.venv'), repository);
  const site = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0])'], {
    encoding: 'utf8',
  }).trim();
  mkdirSync(path.join(site, 'tax_table-1.0.dist-info'));
  writeFileSync(path.join(site, 'tax_table-1.0.dist-info/METADATA'), 'Name: tax-table\nVersion: 1.0\n');
  const upgrade = `! grep -q + shop/price.py || (cd ${path.relative(repository, site)} && mv tax_table-1.0.dist-info tax_table-2.0.dist-info)`;
  const verify = () =>
    verifyLastCommit(repository, ['.venv/bin/python', '-m', 'pytest'], [...ONCE, '--setup', upgrade]);

  commit(repository, { 'shop/price.py': total('a + b') });
  const undeclared = verify();
  expect(undeclared.outcome).toBe('indeterminate drift parent');
  expect(undeclared.signed.detail).toContain('python:tax_table (1.0, then 2.0)');

  git(repository, 'reset', '--soft', 'HEAD~1');
  commit(repository, { 'requirements.txt': 'tax-table==2.0\n' });
  expect(verify().outcome).toBe(VERIFIED);
});

test('a JUnit report serves where the log says nothing, and a missing one is a crash', (context) => {
  const repository = history(
    { 'shop/price.py': total('a - b'), 'test_price.py': TEST },
    { 'shop/price.py': total('a + b') },
  );
  const command = ['sh', '-c', '"$0" -m pytest --junitxml=out/report.xml >/dev/null', need(context, 'pytest')];
  const flags = [...ONCE, '--target', 'test_price.py::test_total', '--junit'];
  const { outcome, signed } = verifyLastCommit(repository, command, [...flags, 'out/report.xml']);
  expect(outcome).toBe(VERIFIED);
  expect(signed.files.filter((file) => file.type === 'xml')).toHaveLength(2);
  const missed = verifyLastCommit(repository, command, [...flags, 'other.xml']);
  expect([missed.outcome, missed.json.detail]).toEqual([
    'indeterminate crashed parent',
    expect.stringContaining('no report'),
  ]);
});
