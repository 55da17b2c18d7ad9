import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RunLog } from '../../../server/src/app/run/run-log';
import { maskerFor } from '../../../server/src/app/run/secrets';
import { site } from '../../support/collector-site';

function project(files) {
  const { cwd } = site({});
  for (const [name, text] of Object.entries({ 'gateproof.json': '{}', ...files })) {
    mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    writeFileSync(path.join(cwd, name), String(text));
  }
  return cwd;
}

test.each([
  ['.env', String.raw`DB_PASSWORD="hush w\$rd"`, 'hush w$rd'],
  ['.env', String.raw`DB_PASSWORD="hush\"word"`, 'hush"word'],
  ['.env', 'export DB_PASSWORD=hush#word # live', 'hush#word'],
  ['.env', 'DB_PASSWORD="hush (word)!"', 'hush+%28word%29%21'],
  ['.env', 'DB_PASSWORD="hush (word)!"', String.raw`hush\ \(word\)\!`],
  ['.env', `DB_PASSWORD="hush'word"`, String.raw`hush'\''word`],
  ['.env', 'DB_PASSWORD=hushword', 'aHVzaHdvcmQ='],
  ['.env', 'DATABASE_URL=postgres://ann:hush%40word@db/x', 'hush@word'],
  ['.env', 'SENTRY_DSN=https://k7Qp2Lm9Xw4Zr8Tn@errors.example.test/1', 'k7Qp2Lm9Xw4Zr8Tn'],
  ['apps/api/.env', 'JWT_SECRET=hushword', 'hushword'],
  ['secrets/db_password.txt', 'hush-word\n', 'hush-word'],
  ['.secrets', 'export DEPLOY_TOKEN=hushword\n', 'hushword'],
])('%s with %j hides %j', (file, text, printed) => {
  expect(maskerFor(project({ [file]: text })).text(`<${printed}>`)).toMatch(/^<\[(\$\w+|masked)\]>$/);
});

test('default passwords leave code and logs readable', () => {
  const lines = ['POSTGRES_PASSWORD=postgres', 'DB_PASS=password', 'APP_KEY=secret', 'DB=postgresql://a:postgres@db/x'];
  const mask = maskerFor(project({ '.env': lines.join('\n'), 'db/.env': 'HOST=db.example.test' }));
  const text = 'postgres is up at db.example.test\ndef check(password, secret):';
  expect(mask.text(text, 'code')).toBe(text);
  expect(mask.text('postgresql://a:postgres@db/x')).toBe('postgresql://a:[masked]@db/x');
});

test('a log loses a private key that is printed line by line', async () => {
  const cwd = project({});
  const log = new RunLog(path.join(cwd, 'run.log'), maskerFor(cwd));
  const lines = ['-----BEGIN PRIVATE KEY-----', 'k7Qp2Lm9'.repeat(8), 'Xw4=', '-----END PRIVATE KEY-----', 'done'];
  for (const line of lines) log.write(Buffer.from(`${line}\n`));
  await log.finish(0);
  expect(readFileSync(path.join(cwd, 'run.log'), 'utf8')).toBe(
    `${[lines[0], '[masked]', '[masked]', ...lines.slice(3)].join('\n')}\n`,
  );
});
