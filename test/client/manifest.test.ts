import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { LEGS } from '../../server/src/engine/collector/plan';
import { COMMANDS, LEG_LABELS, SETTINGS } from '../../server/src/protocol/names';
import { ROOT } from '../support/folders';

const { contributes } = manifest;
const read = (file) => readFileSync(path.join(ROOT, file), 'utf8');
const clientSource = readdirSync(path.join(ROOT, 'client/src'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => read(`client/src/${name}`))
  .join('\n');

test('the manifest declares the commands that the code registers', () => {
  expect(contributes.commands.map(({ command }) => command)).toEqual(Object.values(COMMANDS));
});

test('the promised titles are in the palette', () => {
  expect(contributes.commands.map(({ category, title }) => `${category}: ${title}`).slice(0, 10)).toEqual([
    'Gateproof: Probe This Collector',
    'Gateproof: Probe All Collectors',
    'Gateproof: Run Gate',
    'Gateproof: Show Evidence',
    'Gateproof: Check Workspace',
    'Gateproof: Classify Test Log',
    'Gateproof: Verify Fix',
    'Gateproof: Regrade Ledger',
    'Gateproof: Export Evidence',
    'Gateproof: Doctor',
  ]);
});

test('menus, welcome views and the walkthrough name only commands that exist', () => {
  const named = JSON.stringify(contributes).match(/(?<=[cC]ommand(?::|":"))gateproof\.\w+/g);
  expect(new Set(named)).toEqual(new Set(Object.values(COMMANDS)));
  for (const step of contributes.walkthroughs[0].steps) expect(step.description).toContain('](command:');
});

test('the settings and their defaults are those that the code reads', () => {
  const declared = Object.entries(contributes.configuration.properties);
  expect(Object.fromEntries(declared.map(([id, setting]) => [id.replace('gateproof.', ''), setting.default]))).toEqual(
    SETTINGS,
  );
  expect(new Set(clientSource.match(/(?<=\bsetting\(')\w+/g))).toEqual(new Set(Object.keys(SETTINGS)));
});

test("the client's labels for a probe's runs are the engine's", () => {
  expect(Object.entries(LEG_LABELS)).toEqual(Object.entries(LEGS).map(([name, { label }]) => [name, label]));
});

test('an untrusted workspace cannot choose what runs or signs', () => {
  const { supported, restrictedConfigurations } = manifest.capabilities.untrustedWorkspaces;
  const free = Object.keys(contributes.configuration.properties).filter((id) => !restrictedConfigurations.includes(id));
  expect({ supported, free }).toEqual({ supported: 'limited', free: ['gateproof.gateRepeat'] });
});

test('every file that the manifest names exists and is shipped', () => {
  const named = JSON.stringify([manifest.main, manifest.icon, contributes]).match(/(client|dist|syntaxes)\/[\w./-]+/g);
  expect(named.length).toBeGreaterThan(10);
  for (const file of named) {
    expect(existsSync(path.join(ROOT, file)), file).toBe(true);
    expect(
      picomatch.isMatch(
        file,
        manifest.files.flatMap((entry) => [entry, `${entry}/**`]),
      ),
      file,
    ).toBe(true);
  }
});

test('the manual lists every command and setting', () => {
  const manual = read('docs/editor.md');
  for (const { title } of contributes.commands) expect(manual).toContain(`**${title}**`);
  for (const id of Object.keys(contributes.configuration.properties)) expect(manual).toContain(`\`${id}\``);
});
