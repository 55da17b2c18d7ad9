import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RunLog } from '../../../server/src/app/run/run-log';
import { learnHomeFolder, maskerFor, readsLearner } from '../../../server/src/app/run/secrets';
import { Masker } from '../../../server/src/engine/run/mask/masker';
import { enter, site } from '../../support/collector-site';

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

function afterReading(name: string, text: string, mode: number, isSuite = false) {
  const { cwd, at } = site({ [name]: text });
  chmodSync(at(name), mode);
  const mask = new Masker();
  readsLearner(mask, { cwd, isSuite } as never)(at(name));
  return mask;
}

const base64 = (text: string) => Buffer.from(text).toString('base64');

test.each([
  ['.vars', 0o600, 'export REGION=eu-central-1\nDB="Tr0ub4dor&3"\n', 'Tr0ub4dor&3', 'eu-central-1'],
  ['.restic', 0o600, 'correct-horse-battery\n', 'correct-horse-battery', 'correct'],
  ['.dbpw', 0o600, 'swordfish\r\n', 'swordfish', 'dbpw'],
  ['.login', 0o600, 'deployer:hush-word\n', 'hush-word', 'deployer'],
  [
    '.netrc',
    0o644,
    'machine api.example.test login deployer password hushword',
    'hushword',
    'api.example.test deployer',
  ],
  ['.netrc', 0o600, 'machine h\n  login deployer\n  password "hush word"\n', 'hush word', 'deployer'],
  [
    '.pgpass',
    0o600,
    '# live\ndb.example.test:5432:shop:deployer:hush\\:word\n',
    'hush:word',
    'db.example.test:5432 shop',
  ],
  [
    '.aws/credentials',
    0o600,
    '[default]\naws_secret_access_key = hush/word\nregion = eu-west-1',
    'hush/word',
    'default eu-west-1',
  ],
  ['.my.cnf', 0o600, '[client]\nuser=deployer\npassword=hush;word(1)\n', 'hush;word(1)', 'deployer client'],
  ['.docker/config.json', 0o600, `{"auths":{"r.test":{"auth":"${base64('ann:hush-word')}"}}}`, 'hush-word', 'r.test'],
  ['.kube/config', 0o600, 'users:\n- name: deployer\n  user:\n    token: hushword\n', 'hushword', 'deployer'],
  ['.git-credentials', 0o600, 'https://deployer:hushword@git.example.test\n', 'hushword', 'git.example.test'],
  ['rclone.conf', 0o600, '[backup]\ntype = sftp\npass = hushword\n', 'hushword', 'backup sftp'],
  ['s.json', 0o600, '{"db": {"key": "colour", "pass": "hush word"}}', 'hush word', 'colour'],
  ['settings.py', 0o600, 'SECRET = "hush-word"\npassword = "changed"\n', 'hush-word', 'changed'],
  ['run/secrets/db', 0o444, 'swordfish', 'swordfish', 'secrets'],
  ['app.ini', 0o644, 'password = hush4word\nsort_key = created_at\npasswd: files\n', 'hush4word', 'created_at files'],
  ['job.sh', 0o755, 'DB_PASSWORD=hush4word\nTOKEN=$(cat file1)\n', 'hush4word', '$(cat file1)'],
])('a run that reads %s shows no secret of it, and all else', (name, mode, text, secret, ordinary) => {
  expect(afterReading(`home/${name}`, text, mode).text(`<${secret}> ${ordinary}`).replace(/\$DB/, 'masked')).toBe(
    `<[masked]> ${ordinary}`,
  );
});

test.each([
  'production',
  '2026-03-01T10:00:00Z',
  'db1.example.test',
  '/srv/shop/releases/12',
  'v1.22.3',
  'release-2026-03-01',
  'shop-1.4.2',
  '{"sort_key": "created_at"}',
  'ann@example.test',
  '{"commit": "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567"}',
  'web01-prod\nweb02-prod',
  'credential_source = Environment\ntoken_expiry = tomorrow',
  'user ann says the password must change',
  'Remember to renew the lease.',
])('%j stays readable, though its file is private', (text) => {
  expect(afterReading('home/.state', `${text}\n`, 0o600).text(text)).toBe(text);
});

const COMMIT = '9fceb02d0ae598e95dc970b74767f19372d61af8';

test.each([
  ['app/.git/refs/heads/main', COMMIT, COMMIT],
  ['home/last-commit', COMMIT, COMMIT],
  ['home/host', 'backup01', 'backup01'],
  ['home/ids.txt', `${COMMIT}\n${COMMIT}`, `${COMMIT}\n${COMMIT}`],
  ['home/secret-id', COMMIT, '[masked]'],
  ['home/.github', COMMIT, '[masked]'],
  ['home/.dbpw', 'winter-2026-03-01', '[masked]'],
  ['home/.state', 'k7Qp2Lm9Xw4Zr8Tn-2026-03-01', '[masked]'],
])('the name of the private file %s tells whether its value is a secret', (name, text, shown) => {
  expect(afterReading(name, `${text}\n`, 0o600).text(text)).toBe(shown);
});

test.each([
  'lftp -u ann,@ ftp.example.test',
  'ldapsearch -x -D cn=admin -w @ uid=ann',
  'echo "ann:@" | sudo chpasswd',
  "chpasswd <<< 'ann:@'",
])('the password of %j is masked', (line) => {
  expect(new Masker().text(line.replace('@', 'hushword'))).toBe(line.replace('@', '[masked]'));
});

test('a key file with a very long gap is read to its end', () => {
  const text = `key = x${' '.repeat(500_000)}!\npassword = hushword\n`;
  expect(afterReading('home/api.token', text, 0o600).text('hushword')).toBe('[masked]');
});

test("the made-up passwords of a suite's fixtures stay in its tests' names", () => {
  const name = 'test_login[hush4word]';
  expect(afterReading('app/users.json', '{"password": "hush4word"}', 0o644, true).text(name, 'code')).toBe(name);
});

test('without a sandbox, the credentials in the home folder are known', () => {
  enter(site({ 'home/.aws/credentials': 'aws_secret_access_key = hushword\n' }));
  const mask = new Masker();
  learnHomeFolder(mask);
  expect(mask.text('<hushword>')).toBe('<[masked]>');
});

test('a log loses a secret that is learnt after it was printed, however long the log is', async () => {
  const [file, mask] = [path.join(project({}), 'run.log'), new Masker()];
  const log = new RunLog(file, mask);
  const filler = 'a line of no interest\n'.repeat(3000);
  for (let count = 0; count < 40; count++) log.write(Buffer.from(filler));
  log.write(Buffer.from('using hushword\n'));
  mask.learn('hushword');
  await log.finish(0);
  expect(readFileSync(file, 'utf8') === `${filler.repeat(40)}using [masked]\n`).toBe(true);
});

test('a log loses a value that `set -x` has called a secret', async () => {
  const file = path.join(project({}), 'run.log');
  const log = new RunLog(file, new Masker());
  log.write(Buffer.from('+ TOKEN=hush4word\n+ login hush4word\n'));
  await log.finish(0);
  expect(readFileSync(file, 'utf8')).toBe('+ TOKEN=[masked]\n+ login [masked]\n');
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
