import { createHash } from 'node:crypto';
import { connect } from 'node:net';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { encodeCommand } from '../../../server/src/engine/services/redis/frames';
import { rehearse, startRedis } from '../../support/services';
import { findTool } from '../../support/tools';
import { gatewayTo } from './gateway-to';

const DELETING = "return redis.call('del','a')";
const DIGEST = createHash('sha1').update(DELETING).digest('hex');

describe.skipIf(!findTool('redis-server'))('Redis', () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  let before: unknown[];
  const state = () => [
    redis.changes(),
    redis.cli('get', 'a'),
    redis.cli('config', 'get', 'maxmemory'),
    redis.cli('script', 'exists', '0'),
  ];
  beforeAll(async () => {
    redis = await startRedis(findTool('redis-server')!);
    redis.cli('set', 'a', 'kept');
    redis.cli('rpush', 'list', '2', '1');
    before = state();
  });
  afterAll(() => redis.stop());
  afterEach(() => expect(state()).toEqual(before));

  /** Sends all of it at once. Lines of text are inline commands. */
  async function talk(commands: (string | string[])[], { isNamed = true, size = Infinity } = {}) {
    const gateway = await gatewayTo(redis.port, isNamed);
    const all = [['AUTH', redis.password], ...commands];
    const bytes = Buffer.concat(
      all.map((each) => (Array.isArray(each) ? encodeCommand(each) : Buffer.from(`${each}\r\n`))),
    );
    const socket = connect(gateway.port, '127.0.0.1');
    const replies = socket.toArray();
    for (let at = 0; at < bytes.length; at += size)
      await new Promise((resolve) => socket.write(bytes.subarray(at, at + size), resolve));
    socket.end();
    const text = (await replies).join('').replaceAll('\r\n', ' ').slice('+OK '.length).trim();
    return { text, ...(await gateway.finish()) };
  }

  test.each([
    [
      ['GET a', 'SET a "b c"', 'STRLEN a', 'del a', 'TTL a'],
      '$4 kept +OK :4 :0 :-1',
      ['held SET a "b c"', 'held del a'],
    ],
    [['MULTI', 'DEL a', 'STRLEN a', 'EXEC'], '+OK +QUEUED +QUEUED *2 :0 :4', ['held DEL a']],
    [['MULTI', 'DEL a', 'DISCARD', 'STRLEN a'], '+OK +QUEUED +OK :4', ['rolled-back DEL a']],
    [['MULTI', 'DEL a'], '+OK +QUEUED', ['rolled-back DEL a']],
    [['SORT list', 'SORT list STORE a'], '*2 $1 1 $1 2 :0', ['held SORT list STORE a']],
    [['OBJECT REFCOUNT list', 'CONFIG SET maxmemory 1'], ':1 +OK', ['held CONFIG SET maxmemory 1']],
    [['PUBLISH news hi', 'SHUTDOWN'], ':0 :0', ['held PUBLISH news hi', 'held SHUTDOWN']],
    [[['EVAL', "return redis.call('strlen','a')", '0']], ':4', []],
    [[['EVAL', DELETING, '0']], '$-1', [`held EVAL "${DELETING}" 0`]],
    [
      [
        ['SCRIPT', 'LOAD', DELETING],
        ['EVALSHA', DIGEST, '0'],
      ],
      `$40 ${DIGEST} $-1`,
      [`held EVAL "${DELETING}" 0`],
    ],
    [
      [['EVAL', "redis.pcall('del','a')", '0']],
      expect.stringMatching(/^-ERR/),
      ["blocked EVAL redis.pcall('del','a') 0"],
    ],
    [
      ['SUBSCRIBE news', 'CLIENT REPLY OFF'],
      expect.stringMatching(/^-ERR/),
      ['blocked SUBSCRIBE news', 'blocked CLIENT REPLY OFF'],
    ],
    [['NOSUCH a'], '-ERR unknown command "nosuch"', []],
    [['HELLO 3', 'LPOP list', 'GET b'], expect.stringMatching(/^%.* _ _$/), ['held LPOP list']],
    [['*1', '$-5'], '', ['blocked a connection that sent a malformed length']],
  ])('%j', async (commands, text, listed) => {
    expect(await talk(commands)).toMatchObject({ text, listed, faults: [], secrets: [redis.password] });
  });

  test('a server that is not named gets no connection, and its writes show', async () => {
    const connections = () => Number(/total_connections_received:(\d+)/.exec(redis.cli('info', 'stats'))![1]);
    const earlier = connections();
    expect((await talk(['FLUSHALL', 'GET a'], { isNamed: false })).listed).toEqual(['held FLUSHALL', 'blocked GET a']);
    expect(connections()).toBe(earlier + 1);
  });

  test("no sequence of the server's own commands changes it", async () => {
    const names = redis
      .cli('command', 'list')
      .split('\n')
      .filter((name) => !/^(?:quit|auth)$/.test(name));
    const word = fc.constantFrom('a', 'list', '0', '1', 'STORE', 'maxmemory', DELETING);
    const command = fc
      .tuple(fc.constantFrom(...names), fc.array(word, { maxLength: 3 }))
      .map(([name, words]) => [...name.split('|'), ...words]);
    const around = fc.constantFrom('MULTI', 'EXEC', 'DISCARD', 'GET a', 'HELLO 3');
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.oneof(command, command, around), { maxLength: 30, size: 'max' }),
        fc.integer({ min: 1, max: 200 }),
        async (commands, size) => {
          const { text } = await talk([...commands, 'DISCARD', 'ECHO last'], { size });
          expect(text).toMatch(/\$4 last$/);
        },
      ),
    );
  });

  test.for(['TCP', 'TLS', 'a socket'])('redis-cli in a rehearsal, over %s', async (way) => {
    const [service, flags] = {
      TCP: [redis.service, `-p ${redis.port}`],
      TLS: [`localhost:${redis.tlsPort}`, `-h localhost -p ${redis.tlsPort} --tls`],
      'a socket': [redis.socket, `-s ${redis.socket}`],
    }[way]!;
    const script = `export REDISCLI_AUTH=$(cat word)\nredis-cli ${flags} --scan --pattern a | xargs redis-cli ${flags} del\necho $REDISCLI_AUTH`;
    const files = { 'tidy.sh': script, word: redis.password };
    const run = await rehearse(['--read', service!, '--', 'bash', 'tidy.sh'], {
      files,
      env: { SSL_CERT_FILE: redis.authority },
    });
    expect(run).toMatchObject({ status: 2, listed: ['held del a'] });
    expect(run.text).not.toContain(redis.password);
  });
});
