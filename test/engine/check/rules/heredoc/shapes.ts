import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { FIXTURES } from '../../../../support/folders';

const FILES = ['heredoc', 'string'].flatMap((family) =>
  readdirSync(path.join(FIXTURES, `${family}-shapes`)).map((file) => ({ family, file })),
);
const INVISIBLE = { '␠': ' ', '␍': '\r', '⍽': '\u00a0' };

/**
 * Each file is named after a rule and holds scripts under `--- title` lines. A line that ends in ◀ must get that
 * rule's finding, and no other line may get an error or a warning. A title that starts with `agent:` marks a
 * coding agent's command.
 */
export const SHAPES = FILES.flatMap(({ family, file }) => {
  const rule = (family === 'string' ? 'string/' : '') + path.basename(file, '.txt');
  const scripts = readFileSync(path.join(FIXTURES, `${family}-shapes`, file), 'utf8')
    .split(/^--- /m)
    .slice(1);
  return scripts.map((script) => {
    const [title, ...lines] = script.split('\n');
    if (!lines[0].startsWith('#!')) lines.unshift('#!/bin/bash');
    const text = lines.join('\n').replace(/[◀␠␍⍽]/g, (mark) => INVISIBLE[mark] ?? '');
    const expected = lines.flatMap((line, index) => (line.endsWith('◀') ? `${rule}:${index + 1}` : []));
    return { rule, title, text, expected, typedByAgent: title.startsWith('agent:') };
  });
});

/** Whole files, each with the findings that real runs showed. */
export const CASES = ['heredoc', 'prose'].flatMap((folder) => {
  const read = (name: string) => readFileSync(path.join(FIXTURES, folder, name), 'utf8');
  const expected: Record<string, { findings: { rule: string; line: number }[] }> = JSON.parse(read('expected.json'));
  return Object.entries(expected).map(([name, { findings }]) => ({ name, text: read(name), findings }));
});
