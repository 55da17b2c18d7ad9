import { expect, test } from 'vitest';
import { kindOf } from '../../../server/src/engine/check/kind';

test.each([
  ['DEPLOY.SH', '', 'bash'],
  ['a.sh', '#!/bin/sh\n', 'sh'],
  ['tool', '#! /usr/bin/env -S zsh -f\r\n', 'zsh'],
  ['config.guess', '\uFEFF#!/bin/busybox ash\n', 'dash'],
  ['a.bats', '', 'bats'],
  ['tool', '#!/bin/ksh93\n', 'ksh'],
  ['install.sh.in', '#!@SHELL@\n', 'bash'],
  ['kamailio.in', '#!@BASH_SHELL@\n', 'bash'],
  ['tool.in', '#!@PYTHON@ -tt\n', 'python'],
  ['tool.in', '#!@PERL@\n', undefined],
  ['dir/.zshrc', '', 'zsh'],
  ['collect', '#!/usr/bin/python3.12\n', 'python'],
  ['C:\\app\\Dockerfile.dev', '', 'dockerfile'],
  ['action.YAML', '', 'yaml'],
  ['docs/SKILL.md', '', 'markdown'],
  ['Justfile', '#!/usr/bin/env just --justfile\n', 'just'],
  ['.justfile', '', 'just'],
  ['wrapper.sh', '#!/usr/bin/perl\n', undefined],
  ['dockerfile.ts', '', undefined],
  ['constructor', '#!/bin/toString\n', undefined],
])('%s starting %j is %s', (name, text, expected) => {
  const kind = kindOf(name, text);
  expect(kind?.language === 'shell' ? kind.dialect : kind?.language).toBe(expected);
});

test("the editor's language decides for an untitled buffer", () => {
  expect(kindOf('Untitled-1', 'echo', 'shellscript')?.language).toBe('shell');
  expect(kindOf('Untitled-1', 'echo', 'plaintext')).toBeUndefined();
});
