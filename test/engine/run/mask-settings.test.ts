import { expect, test } from 'vitest';
import { Masker } from '../../../server/src/engine/run/mask/masker';

const [HEADER, FOOTER] = ['-----BEGIN PRIVATE KEY-----', '-----END PRIVATE KEY-----'];
const LINE = 'k7Qp2L/9'.repeat(8);

test.each([
  'env:\n- name: DB_PASSWORD\n  value: «hush word»\n- name: MODE\n  value: production\n',
  '[{"name": "API_TOKEN", "value": "«hush»"}, {"name": "REGION", "value": "europe"}]',
  '<add key="ApiKey" value="«hush»"/><add key="Theme" value="dark"/>',
  "define( 'AUTH_KEY', '«hush x;y»' );\ndefine('DB_NAME', 'shop');",
  'ENV API_TOKEN «hush»\nENV MODE production\n',
  'a:\n  private_token: |\n    «hush»\n    «more»\n  script: |\n    make\n',
  'name,password,note\r\n"bank, old",«"hush,""1"»,mine\r\nshop,«hush»,\r\n',
  'port 6379\nrequirepass «hush»\n',
  "CREATE USER ann IDENTIFIED BY '«hush»';",
  'openssl enc -pass pass:«hush» -in a.tar',
  'git clone https://«k7Qp2Lm9Xw4Zr8Tnk7Qp2Lm9»@git.example.test/a https://ann@git.example.test/b',
  `${HEADER}\r\n«${LINE}»\r\n«Xw4=»\r\n${FOOTER}\r\nnext`,
  `{"pem": "${HEADER}\\n«${LINE}»\\n«Xw4=»\\n${FOOTER}\\n", "region": "europe"}`,
  `E   ${HEADER}\nE   «${LINE}»\nE   «Xw4=»\nE   ${FOOTER}\n1 failed`,
  `${HEADER}\n«${LINE}»\ncut short\n1 failed`,
  `E  assert pem.startswith("${HEADER}")\nFAILED tests/test_pem.py::test_header - assert False\n1 failed in 0.1s\n`,
  `START = "${HEADER}"\nEND = "${FOOTER}"\n`,
  '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n- name: KEY\n  value: colour\n',
  'checking the token, please wait\nfirst, second\n',
])('only what is marked goes from %j', (text) => {
  expect(new Masker().text(text.replace(/[«»]/g, ''))).toBe(text.replace(/«.*?»/g, '[masked]'));
});
