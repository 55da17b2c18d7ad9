import { expect, test } from 'vitest';
import { permissionFor } from '../../../server/src/engine/services/access';
import { excerpt } from '../../../server/src/engine/services/excerpt';
import { parseService, spell } from '../../../server/src/engine/services/names';
import { Traffic } from '../../../server/src/engine/services/traffic';

const reaches = (text, endpoint) => {
  const parsed: any = parseService(text);
  return permissionFor({ read: [parsed.value], connect: [], network: false }, endpoint) === 'read';
};

test.each([
  ['api.example.com', 'api.example.com', 8443, true],
  ['API.Example.com.', 'api.example.com', 443, true],
  ['api.example.com', 'other.api.example.com', 443, false],
  ['api.example.com:443', 'api.example.com', 80, false],
  ['*.example.com', 'a.b.example.com', 443, true],
  ['*.example.com', 'example.com', 443, false],
  ['*.example.com', 'badexample.com', 443, false],
  ['https://api.example.com/v1/items?a=b', 'api.example.com', 443, true],
  ['https://api.example.com', 'api.example.com', 80, false],
  ['postgresql+psycopg://ann:p%40ss@db.example.com/shop', 'db.example.com', 5432, true],
  ['redis://:pw@localhost', '127.0.0.1', 6379, true],
  ['127.0.0.1:80', 'localhost', 80, true],
  ['[::1]:80', 'localhost', 80, true],
  ['localhost', '127.0.0.2', 80, false],
  ['2001:DB8:0::1', '2001:db8::1', 80, true],
  ['bücher.example', 'xn--bcher-kva.example', 80, true],
  ['POST search.example.com/*/_search', 'search.example.com', 443, true],
])('%s names %s:%d: %s', (text, host, port, expected) => {
  expect(reaches(text, { host, port })).toBe(expected);
});

test.each(['/run/a.sock', 'unix:///run/a.sock', 'unix:/run/a.sock'])('%s is a socket', (text) => {
  expect(reaches(text, { socket: '/run/a.sock' })).toBe(true);
});

test.each([
  ['', 'no host'],
  ['https://', 'no host'],
  [':80', 'no host'],
  ['8080', 'localhost:8080'],
  ['host:0', 'port'],
  ['host:65536', 'port'],
  ['host:http', 'port'],
  ['*', '--network'],
  ['api.*.com', 'star'],
  ['a b c', 'white space'],
  ['a,b', 'no name'],
  ['ann@host', 'no name'],
  ['host/path', 'no path'],
  ['DELETE host/items', 'Only a POST'],
  ['POST host', 'no path'],
])('%j is refused', (text, cause) => {
  expect(parseService(text)).toEqual({ ok: false, problem: expect.stringContaining(cause) });
});

test('what we print for a service names it again', () => {
  for (const host of ['127.0.0.1', '::1', '2001:db8::1', 'a_b.example'])
    expect(reaches(spell({ host, port: 81 }), { host, port: 81 })).toBe(true);
});

test.each(['{"a": "SECRET WITH SPACES"}', 'a=1&token=SECRET/+with', "values ('SECRET two')", '<a>SECRET two</a>'])(
  'an excerpt holds all of a secret or none of it: %s',
  (text) => {
    const [secret] = /SECRET[^"'<]*/.exec(text)!;
    for (let lead = 170; lead < 205; lead++) {
      const cut = excerpt(`${'x '.repeat(lead)}${text}${' y'.repeat(50)}`);
      expect(cut.includes(secret) || !cut.includes('S')).toBe(true);
    }
  },
);

test('the list is bounded, and a write after the bound still counts', () => {
  const traffic = new Traffic();
  const write = (summary) => traffic.add({ service: 'db:1', summary, effect: 'changes' });
  for (let count = 0; count < 500; count++) write(`delete ${count}`).isRolledBack = true;
  write('drop table');
  for (let count = 0; count < 3; count++) traffic.countSent('db:1', 'reads');
  const requests = traffic.requests();
  expect(requests).toHaveLength(103);
  expect(requests.slice(-3).map(({ outcome, count }) => [outcome, count])).toEqual([
    ['rolled-back', 400],
    ['held', undefined],
    ['sent', 3],
  ]);
});
