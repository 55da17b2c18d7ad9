import { expect, test } from 'vitest';
import { reachesLastStep, stepsOf } from '../../../server/src/engine/fix/steps';
import { endsWithTests } from '../../../server/src/engine/run/command-steps';

const scripts = (all) => ({ 'package.json': JSON.stringify({ scripts: all }) });
const MAKEFILE =
  'RUN ?= python -m pytest\n.PHONY: test\ntest: lint unit\n\t@$(RUN) \\\n  b\n\t@echo done\nunit:\n\t$(RUN) a\nlint:\n\truff .\n';

test.each([
  [['python', '-m', 'pytest'], {}, 'pytest'],
  [['sh', '-c', 'cd a && pytest a && go test | tee log || exit 1'], {}, 'pytest go'],
  [['make', 'test'], { Makefile: MAKEFILE }, 'other pytest pytest'],
  [['make'], { Makefile: MAKEFILE }, 'other pytest pytest'],
  [['make', 'unit'], { Makefile: MAKEFILE }, 'pytest'],
  [['make', '-f', 'ci.mk', 'test'], { 'ci.mk': MAKEFILE, Makefile: 'test:\n\tjest\n' }, 'other pytest pytest'],
  [['make', '-C', 'lib'], { 'lib/Makefile': MAKEFILE }, 'other pytest pytest'],
  [['python', 'ci.py'], { 'ci.py': 'for d in "ab":\n    subprocess.check_call(["pytest", d])\n' }, 'pytest other'],
  [['node', 'ci.js'], { 'ci.js': "execSync('npx jest');\nexecSync('tsc');\n" }, 'jest other'],
  [['python', 'ci.py'], { 'ci.py': 'sys.exit(subprocess.call([sys.executable, "-m", "pytest"]))\n' }, 'pytest'],
  [['python', 'test_a.py'], { 'test_a.py': 'import unittest\nfor n in ns:\n    subprocess.run(["shop"])\n' }, 'other'],
  [['just', 'test'], { justfile: 'test:\n    cargo test\n    bats t\n' }, 'cargo tap'],
  [
    ['npm', 'test'],
    scripts({ pretest: 'tsc', test: 'npm run unit', unit: 'c8 mocha', posttest: 'eslint .' }),
    'other mocha other',
  ],
  [['npm', 't'], scripts({ test: 'run-s test:*', 'test:a': 'node --test', 'test:b': 'jest' }), 'node jest'],
  [['npx', 'mocha', '--bail'], {}, 'mocha'],
  [['make'], { Makefile: 'test:\n\tmocha --bail\n' }, 'mocha other'],
  [['./ci'], { './ci': '#!/bin/sh\nset -e\nfor d in a b; do pytest "$d"; done\n' }, 'pytest other'],
  [['tox'], { 'tox.ini': '[testenv]\ncommands =\n    pytest {posargs}\n    mypy .\n[flake8]\n' }, 'pytest other'],
])('%j has the steps it names', async (command, files, expected) => {
  expect((await stepsOf(command, (path) => Promise.resolve(files[path] ?? ''))).join(' ')).toBe(expected);
});

test.each([
  ['pytest', 'pytest', true],
  ['other pytest', 'pytest', true],
  ['pytest pytest', 'pytest', false],
  ['pytest pytest', 'pytest pytest', true],
  ['pytest other', 'pytest', false],
  ['pytest', 'pytest tox', true],
  ['other', 'tap', true],
  ['other other', 'tap', false],
])('of the steps %s, runs of %s reach the last: %s', (steps, runs, expected) => {
  expect(reachesLastStep(steps.split(' '), runs.split(' '))).toBe(expected);
});

test.each([
  [['make', '-j', '2', 'unit'], { Makefile: MAKEFILE }, true],
  [['make', 'test'], { Makefile: 'test:\n\tpython check.py\n' }, true],
  [['make', 'test'], { Makefile: 'test:\n\tpytest\n\t./publish\n' }, false],
  [['make', 'test', 'publish'], {}, false],
  [['make', '-C', 'docs', 'test', 'publish'], { Makefile: 'test:\n\tpytest\n' }, false],
  [['sh', '-c', 'mkdir -p tests && pytest | tee log; echo done'], {}, true],
  [['sh', '-c', 'echo tests; ./publish'], {}, false],
  [['./ci.sh'], { './ci.sh': 'if pytest; then\n  cp a b\nfi\n' }, false],
  [['npm', 'test'], scripts({ test: 'jest', posttest: 'rm -r live' }), false],
])('%j with %j ends with its tests: %s', async (command, files, expected) => {
  expect(await endsWithTests(command, (path) => Promise.resolve(files[path] ?? ''))).toBe(expected);
});
