import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holdsSecrets, maskFile } from '../../../server/src/engine/run/mask/file-text';
import { Masker } from '../../../server/src/engine/run/mask/masker';

function knowing(variables) {
  const mask = new Masker();
  mask.learnVariables(variables);
  return mask;
}

test.each([
  ['API_KEY2', 'k3y5'],
  ['MYSQL_PWD', 'correct horse'],
  ['DB_PASSWORD_PROD', 'a&b=c'],
  ['PGPASSWORD', 'postgres'],
  ['STRIPE', 'k7Qp2Lm9Xw4Zr8Tn'],
  ['BLOB', 'q+Zr8TnLm9Xw4k7/Qp2=='],
])('the value of %s is a secret', (name, value) => {
  expect(knowing({ [name]: value }).text(`<${value}>`)).toBe(`<[$${name}]>`);
});

test.each([
  ['PGHOST', '127.0.0.1'],
  ['APP_ENV', 'staging-europe'],
  ['PWD', '/tmp/tmp.k7Qp2Lm9Xw'],
  ['VIRTUAL_ENV', '/tmp/tmp.k7Qp2Lm9Xw/venv'],
  ['TOKEN_FILE', '/run/secrets/token'],
  ['MAX_TOKENS', '4096'],
  ['CACHE_KEY', 'linux-node-20'],
  ['GITHUB_SHA', '0a1b2c3d4e5f60718293a4b5c6d7e8f901234567'],
  ['API', 'https://api.example.test:8443/v2/items'],
  ['STARTED', '20261231T111641Z'],
  ['SETTINGS', 'shop.settings.ProductionConfig'],
])('the value of %s stays readable', (name, value) => {
  expect(knowing({ [name]: value }).text(`<${value}>`)).toBe(`<${value}>`);
});

test('an address keeps all but its password or token, also where those are printed alone', () => {
  const mask = knowing({
    DATABASE_URL: 'postgres://ann:s3cret!@db/x',
    HOOK: 'https://hooks.example.test/k7Qp2Lm9Xw4Zr8Tn',
  });
  expect(mask.text('postgres://ann:s3cret!@db/x s3cret! https://hooks.example.test/k7Qp2Lm9Xw4Zr8Tn')).toBe(
    'postgres://ann:[masked]@db/x [masked] https://hooks.example.test/[masked]',
  );
});

test('no secret survives, whatever it holds, however long it is and however it is escaped', () => {
  const values = fc.string({ unit: 'grapheme-ascii', minLength: 12, maxLength: 600, size: 'max' });
  const property = fc.property(values, (body) => {
    const value = body.replaceAll(' ', '_');
    for (const spelling of [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)])
      expect(knowing({ TOKEN: value }).text(`<${spelling}>`)).toMatch(/^<(\[\$TOKEN\])+>$/);
  });
  fc.assert(property, { seed: 4 });
});

test.each([
  ["assert 'Qm7rT2xLp9Vw...nYc3DfG6jUe1A' == ''", "assert '[masked]...[masked]' == ''"],
  ["'Bearer [12 chars]4Kb8HsZnYc3DfG6jUe1A'", "'Bearer [12 chars][masked]'"],
  ['using Qm7rT2xL…', 'using [masked]…'],
  ['Summer2026 sales of Password1', 'Summer2026 sales of Password1'],
])('what is left of a shortened secret goes: %s', (text, masked) => {
  const mask = knowing({ APP_SECRET: 'Qm7rT2xLp9Vw4Kb8HsZnYc3DfG6jUe1A', DB_PASSWORD: 'Summer2026!Password1x' });
  expect(mask.text(text)).toBe(masked);
});

test.each([
  ['zip -P Ca2bbXq9w2zz out.zip', 'zip -P [masked] out.zip'],
  ['job --auth bob:Ar6ffXq9w2zz --pw hunter22', 'job --auth bob:[masked] --pw [masked]'],
  ['smtp.login("bob", "Ar6ffXq9w2zz")', 'smtp.login("bob", "[masked]")'],
  ['POST /bot1234:AAHq7Zt3kLm9Xw2Vb5Nc8Rd1Fg4Js6Yp0Ue/send', 'POST /bot1234:[masked]/send'],
  ['go test -run TestV2ToV3Upgrade -tags Base64Encode'],
  ['git log -S 0a1b2c3d4e5f6071 --since 2026-12-31T11:16:41Z -o /tmp/tmp.k7Qp2Lm9Xw'],
  ['DELETE /customers/cus_NffrFeUfNV2Hib/3f2a9c1e-5b7d-4e8f-9a0b-1c2d3e4f5a6b/Quarterly-Sales-Report-2026'],
])('a scrambled value is known by its place: %s', (text, masked = text) => {
  expect(new Masker().text(text)).toBe(masked);
});

test.each(['code', 'data'] as const)("a connection string's password is masked in %s", (kind) => {
  expect(new Masker().text('Server=db;UID=sa;PWD=marmalade42; Host=db;Password=sunflower77', kind)).toBe(
    'Server=db;UID=sa;PWD=[masked]; Host=db;Password=[masked]',
  );
});

test('password files are known by their usual names', () => {
  const secret = [
    '.vault_pass',
    'vault_pass.txt',
    '.restic-pw',
    '.passwd-s3fs',
    'env.local',
    '.dev.vars',
    'creds.json',
  ];
  expect([...secret, 'first_pass.txt', 'env.py', 'bypass'].filter(holdsSecrets)).toEqual(secret);
});

test('encoded text that holds a secret goes whole, wherever in it the secret starts', () => {
  const mask = knowing({ TOKEN: 'hush?word>>' });
  for (let lead = 0; lead < 130; lead++) {
    const bytes = Buffer.from(`${'u'.repeat(lead)}:hush?word>>\n`);
    const wrapped = bytes.toString('base64').replace(/.{76}(?=.)/g, '$&\n');
    for (const text of [bytes.toString('base64'), bytes.toString('base64url'), wrapped])
      expect(mask.text(`got ${text} back`)).toBe(`got ${text.replace(/.+/g, '[masked]')} back`);
  }
  const other = Buffer.from('ann:another word').toString('base64');
  expect(mask.text(other)).toBe(other);
});

test.each([
  [
    'a.txt',
    '-----BEGIN EC PRIVATE KEY-----\nabc\n-----END EC',
    '-----BEGIN EC PRIVATE KEY-----\n[masked]\n-----END EC',
  ],
  [
    'a.yml',
    'db_password: hunter2\nurl: postgres://ann:pw@db/x',
    'db_password: [masked]\nurl: postgres://ann:[masked]@db/x',
  ],
  ['a.py', 'API_KEY = "abcd1234"', 'API_KEY = "[masked]"'],
  ['a.json', '{"password": "two words"}', '{"password": "[masked]"}'],
  ['a.xml', '<password>hunter2</password>', '<password>[masked]</password>'],
  ['a.ini', 'password = a&hunter2', 'password = [masked]'],
  ['a.php', "define('DB_PASSWORD', 'k7Qp2Lm9Xw');", "define('DB_PASSWORD', '[masked]');"],
  ['a.log', 'GET /items?api_key=hunter2&page=3', 'GET /items?api_key=[masked]&page=3'],
  ['a.txt', `ghp_${'a1'.repeat(18)}`, '[masked]'],
  ['a.txt', `sk_live_${'aB3'.repeat(8)}`, '[masked]'],
  ['a.txt', `eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.${'aB3'.repeat(14)}`, '[masked]'],
  ['a.go', 'password := "hunter2"', 'password := "[masked]"'],
  ['a.ts', 'const password: string = "hunter2";', 'const password: string = "[masked]";'],
  ['a.py', 'environ["API_TOKEN"] = "hunter2"', 'environ["API_TOKEN"] = "[masked]"'],
  ['a.sh', 'x="${DB_PASSWORD:-hunter2}"', 'x="${DB_PASSWORD:-[masked]}"'],
  ['a.log', String.raw`{\"token\":\"hunter2\"}`, String.raw`{\"token\":\"[masked]\"}`],
  ['a.txt', 'ann:hunter2@tcp(db:3306)/shop', 'ann:[masked]@tcp(db:3306)/shop'],
  ['a.txt', 'machine h login ann password hunter2', 'machine h login ann password [masked]'],
  ['a.txt', 'db:5432:*:ann:hunter2', 'db:5432:*:ann:[masked]'],
  ['a.yml', 'password:\n  hunter2\n', 'password:\n  [masked]\n'],
  [
    'a.yml',
    'data:\n  db: aHVudGVy\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  db: shop\n',
    'data:\n  db: [masked]\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  db: shop\n',
  ],
  ['a.txt', `hf_${'aB'.repeat(17)}`, '[masked]'],
])('%s with %j', (file, text, expected) => {
  expect(maskFile(file, text, new Masker())).toBe(expected);
});

test.each([
  ['a.py', 'token = next_token\npassword = ask("Password: ")\n'],
  ['a.sh', 'TOKEN=$1\nSECRET="${SECRET:-}"\n'],
  ['a.json', '{ "author": "Ann Example", "tokens": 1200, "auth": false, "key": "colour" }'],
  ['a.sh', 'x="${TOKEN:-none}${TOKEN:-$1}"\n'],
  ['a.log', 'password required\nthe user ann password expired'],
  ['a.txt', 'see https://example.test:8080/a@b'],
  ['a.txt', 'removing token.txt: done\nwould rotate api-key.json: yes'],
])('%s keeps %j', (file, text) => {
  expect(maskFile(file, text, new Masker())).toBe(text);
});

test('a test log keeps the names of its tests', () => {
  const log = [
    '--- PASS: TestToken (0.00s)',
    'test auth::token::expires ... ok',
    'tests/test_token.py::test_login[password=hunter] PASSED',
    'ok 3 - secret: is rotated',
    '    at new Token (src/token.js:10:15)',
  ].join('\n');
  expect(knowing({ PGPASSWORD: 'test', DB_PASS: 'log' }).text(log, 'code')).toBe(log);
});

test.each([
  [
    'curl -u ann:pw --token abcd --api-key=efgh -X POST',
    'curl -u ann:[masked] --token [masked] --api-key=[masked] -X POST',
  ],
  ['mysql -uroot -phunter2 shop', 'mysql -uroot -p[masked] shop'],
  ['env PGPASSWORD=hunter2 APP=shop psql -p 5432', 'env PGPASSWORD=[$PGPASSWORD] APP=shop psql -p 5432'],
  ['redis-cli -a hunter2 ping', 'redis-cli -a [masked] ping'],
  ['redis-cli config set requirepass hunter2', 'redis-cli config set requirepass [masked]'],
  ["redis-cli acl setuser bob on '>hunter2'", "redis-cli acl setuser bob on '>[masked]'"],
  [`psql -c "alter role ann password 'hunter2'"`, `psql -c "alter role ann password '[masked]'"`],
  ['redis-cli acl setuser bob off >out.txt', 'redis-cli acl setuser bob off >out.txt'],
  [
    'mkdir -p logs --token-file token.txt --password-stdin registry',
    'mkdir -p logs --token-file token.txt --password-stdin registry',
  ],
])('the command %s', (line, expected) => {
  expect(new Masker().words(line.split(' ')).join(' ')).toBe(expected);
  expect(new Masker().words(['sh', '-c', line])[2].replace('[masked]', '[$PGPASSWORD]')).toBe(
    expected.replace('[masked]', '[$PGPASSWORD]'),
  );
});

test("a record loses its command's secrets in every field, and keeps its paths, ids and digests", () => {
  const record = {
    stdoutTail: 'logged in with hunter2',
    command: ['login', '--password', 'hunter2'],
    changes: [{ path: '/srv/admitted/a', later: { note: 'hunter2' }, sha256: '12345678' }],
    verdict: 'admitted',
  };
  const mask = knowing({ PASSWORD: 'admitted', PIN: '12345678' });
  expect(mask.all(record)).toEqual({
    stdoutTail: 'logged in with [masked]',
    command: ['login', '--password', '[masked]'],
    changes: [{ path: '/srv/admitted/a', later: { note: '[masked]' }, sha256: '12345678' }],
    verdict: 'admitted',
  });
  expect(mask.all(mask.all(record))).toEqual(mask.all(record));
});

test('files that exist to hold secrets are known by name, also as copies', () => {
  const secret = ['.env', '.env.local', 'prod.env', '.pgpass.bak', 'id_ed25519', 'a/credentials', 'tls.key.20261231'];
  const plain = ['.env.example', 'id_ed25519.pub', 'tokenizer.txt', 'secrets.py', 'environment.yml'];
  expect([...secret, ...plain].filter(holdsSecrets)).toEqual(secret);
});
