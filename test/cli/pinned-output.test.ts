import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../support/cli';
import { plainPython, site } from '../support/collector-site';
import { FIXTURES } from '../support/folders';
import { need } from '../support/tools';

const CASES = path.join(FIXTURES, 'collectors');
const expectations: Record<string, { subject: string; reasons: string[] }> = JSON.parse(
  readFileSync(path.join(CASES, 'expected.json'), 'utf8'),
);

/** What differs from run to run, or with the version of Python or bash. */
const VARYING = new Set([
  'durationMs',
  'mtimeNs',
  'ctimeNs',
  'inode',
  'recordedAt',
  'gateVersion',
  'stderrTail',
  'changed',
  'overlay',
]);

const FORMS = [
  ['probe', 'json'],
  ['probe', 'text'],
  ['gate', 'json'],
  ['gate', 'text'],
];

/** One for each shape of output. The others differ only in what the probe's JSON already shows. */
const IN_EVERY_FORM = new Set([
  'sh-guarded',
  'sh-clears-first',
  'no-markers',
  'always-exit-1',
  'quiet-with-side-writes',
]);

// Programs read the JSON, so a field may be added to it, and never changed or removed.
test.for(Object.entries(expectations))('probe and gate print the same for %s', async ([name, each], context) => {
  need(context, 'bubblewrap');
  const python = plainPython(context);
  const place = site();
  cpSync(path.join(CASES, name), place.cwd, { recursive: true });
  writeFileSync(place.at('app/suite.sh'), 'echo "3 passed, 0 failed"\n');
  const flags = [
    ...(each.subject.endsWith('.py') ? ['--interpreter', python] : []),
    ...(each.reasons.includes('timed-out') ? ['--timeout', '0.5'] : []),
  ];
  const steady = (text: string) =>
    text
      .replaceAll(place.root, '<site>')
      .replaceAll(python, '<python>')
      .replace(/\/(usr\/)?bin\/(?=(ba)?sh\b)/g, '')
      .replace(/\b\d{19}\b/g, '<time>')
      .replace(/\b[\d.]+ m?s\b/g, '<duration>')
      // A column of times is as wide as its longest.
      .replace(/(time|<duration>) {2,}/g, '$1  ');
  const printed = (IN_EVERY_FORM.has(name) ? FORMS : FORMS.slice(0, 1)).map(([command, format]) => {
    const suite = command === 'gate' ? ['--', 'sh', 'suite.sh'] : [];
    const run = gateproof([command, each.subject, ...flags, '--format', format, ...suite], place);
    const output =
      format === 'json'
        ? JSON.stringify(run.json, (key, value) => (VARYING.has(key) ? `<${typeof value}>` : value))
        : run.stdout + run.stderr;
    return `## ${command}, ${format}: exit ${run.status}\n${steady(output)}\n`;
  });
  await expect(printed.join('\n')).toMatchFileSnapshot(path.join(FIXTURES, 'pinned-output', `${name}.txt`));
});
