import { expect, test } from 'vitest';
import { withEntry, withSettings } from '../../../server/src/engine/config/edit-project';
import { parseConfig } from '../../../server/src/engine/config/parse-config';

const ENTRY = { name: 'prune', safe: ['bash', 'a b.sh', '[\n]'], env: { DRY: '1' }, armedEnv: {}, allow: [] };
const withRehearsal = (text: string, entry: object) => withEntry(text, 'rehearsals', entry);
const OTHER = '{ "name": "x", "safe": ["true"] }';

test('a new file is laid out as a person would write it', () => {
  expect(withRehearsal('', { name: 'prune', safe: ['bash', 'prune.sh'], env: { DRY: '1' }, okExit: [] })).toBe(
    '{\n  "rehearsals": [\n    {\n      "name": "prune",\n      "safe": ["bash", "prune.sh"],\n      "env": { "DRY": "1" }\n    }\n  ]\n}\n',
  );
});

test.each([
  '// only a comment',
  '{}',
  '{ /* nothing yet */ }',
  '{ "exclude": [] }',
  '{\n  // nothing yet\n}\n',
  '{\r\n\t"exclude": ["a"] // why\r\n}\r\n',
  '{\n    "exclude": [], // a trailing comma\n}',
  '{ "rehearsals": [] }',
  `{ "rehearsals": [${OTHER}] }`,
  `{\n  "rehearsals": [\n    ${OTHER} // the first, /* and */ only\n    // more to come\n  ],\n  "exclude": []\n}`,
  `{ "rehearsals": [${OTHER} /* a, b */ ,] }`,
])('%j takes an entry and allowed paths, and loses no character', (text) => {
  const at = ['rehearsals', Number(text.includes(OTHER))];
  const edited = [['a'], ['a', 'b'], ['a', 'b']].reduce(
    (each, allow) => withSettings(each, at, { allow }),
    withRehearsal(text, ENTRY),
  );
  const parsed = parseConfig(edited, []);
  expect(parsed.ok && parsed.config.rehearsals.at(-1), edited).toEqual({
    ...ENTRY,
    armedEnv: undefined,
    allow: ['a', 'b'],
  });
  for (const comment of text.match(/\/\/[^\r\n]*|\/\*.*?\*\//g) ?? []) expect(edited).toContain(comment);
  const kept = edited.replace(/\s/g, '');
  const found = text
    .replace(/\s/g, '')
    .split('')
    .reduce((at, mark) => (at < 0 ? at : kept.indexOf(mark, at) + 1 || -1), 0);
  expect(found).toBeGreaterThan(0);
  if (text.includes('\r')) expect(edited).not.toMatch(/(?<!\r)\n|^ /m);
});

test('a comment stays on the line of the entry that it is about', () => {
  const edited = withRehearsal(`{\n  "rehearsals": [\n    ${OTHER} // slow\n  ]\n}`, ENTRY);
  expect(edited).toContain(`${OTHER}, // slow\n    {\n`);
});

test('a setting is replaced, added to or removed, and the others keep their comments', () => {
  const text = `{ "rehearsals": [{ "name": "x", /* why */ "safe": ["a"], "okExit": [1 /* none */], "armed": ["b"] }] }`;
  expect(withSettings(text, ['rehearsals', 0], { name: 'x', safe: ['c', 'd'], okExit: [1, 2], armed: undefined })).toBe(
    `{ "rehearsals": [{ "name": "x", /* why */ "safe": ["c", "d"], "okExit": [1, /* none */ 2] }] }`,
  );
});

test('an entry goes before another, and each comment stays with its own', () => {
  const [first, second] = ['    { "files": ["a"] }, // A.\n', '    // B.\n    { "files": ["b"] }\n'];
  const added = '    {\n      "files": ["c"]\n    },\n';
  const list = (entries: string) => `{\n  "collectors": [\n${entries}  ]\n}\n`;
  const at = (index: number) => withEntry(list(first + second), 'collectors', { files: ['c'] }, index);
  expect([at(0), at(1)]).toEqual([list(added + first + second), list(first + added + second)]);
});
