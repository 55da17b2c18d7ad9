import { expect, test } from 'vitest';
import { maskFile, maskWords } from '../../../server/src/engine/run/secrets';

const masked = (file: string, text: string) => maskFile(file, text, String);

test.each([
  ['/w/.env.local', 'export A="x y"\r\n# OLD=z\r\nEMPTY=\r\n', 'export A=[masked]\r\n# OLD=[masked]\r\nEMPTY=\r\n'],
  ['/w/.env', 'CERT="first\nc2Vjb25k=\n"\n', 'CERT=[masked]\n[masked]\n[masked]\n'],
  ['/h/.aws/credentials', '[default]\nid = abc\n', '[default]\nid = [masked]\n'],
  ['/h/.netrc', 'machine a login b password c\n', '[masked]\n'],
  [
    '/w/a.txt',
    '-----BEGIN EC PRIVATE KEY-----\nabc\n-----END EC',
    '-----BEGIN EC PRIVATE KEY-----\n[masked]\n-----END EC',
  ],
  [
    '/w/a.yml',
    'db_password: hunter2\nurl: postgres://ann:pw@db/x',
    'db_password: [masked]\nurl: postgres://ann:[masked]@db/x',
  ],
  ['/w/a.py', 'API_KEY = "abcd1234"', 'API_KEY = "[masked]"'],
  ['/w/a.txt', `ghp_${'a'.repeat(36)}`, '[masked]'],
])('%s with %j', (file, text, expected) => {
  expect(masked(file, text)).toBe(expected);
});

test.each([
  ['/w/a.py', 'token = next_token\npassword = ask("Password: ")\n'],
  ['/w/a.sh', 'TOKEN=$1\nSECRET="${SECRET:-}"\n'],
  ['/w/a.json', '{ "author": "Ann Example", "tokens": 1200, "auth": false }'],
  ['/w/tokenizer.txt', 'see https://example.test:8080/a@b'],
])('%s keeps %j', (file, text) => {
  expect(masked(file, text)).toBe(text);
});

test('a command loses its secrets and keeps the rest', () => {
  expect(maskWords('curl -u ann:pw --token abcd --api-key=efgh -X POST'.split(' ')).join(' ')).toBe(
    'curl -u ann:[masked] --token [masked] --api-key=[masked] -X POST',
  );
});
