import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MalformedError } from '../../../server/src/engine/services/framing';
import { readGreeting } from '../../../server/src/engine/services/greeting';
import { int32, message, MessageFramer } from '../../../server/src/engine/services/postgres/frames';
import { CommandFramer, encodeCommand, ReplyFramer } from '../../../server/src/engine/services/redis/frames';

const cuts = fc.array(fc.nat(), { maxLength: 30 });
const bytes = fc.oneof(
  fc.uint8Array({ maxLength: 40 }).map((each) => Buffer.from(each)),
  fc.constantFrom('\r\n', '*1\r\n$8\r\nFLUSHALL\r\n', 'Q\0\0\0\x04').map((each) => Buffer.from(each)),
);

function framed(framer, stream: Buffer, at: number[] = []) {
  const ends = [...at.map((cut) => cut % (stream.length + 1)), stream.length].sort((one, other) => one - other);
  return ends.flatMap((end, index) => {
    framer.add(stream.subarray(ends[index - 1] ?? 0, end));
    const found: any[] = [];
    for (let next = framer.next(); next; next = framer.next()) found.push(next);
    return found;
  });
}

test("PostgreSQL's messages come out whole, however the stream is split", () => {
  const messages = fc.array(fc.tuple(fc.constantFrom('Q', 'P', 'd', 'S'), bytes));
  fc.assert(
    fc.property(messages, cuts, (sent, at) => {
      const all = [['', int32(196_608)] as const, ...sent];
      const stream = Buffer.concat(all.map(([type, body]) => message(type, body)));
      expect(framed(new MessageFramer(1000, true), stream, at).map(({ type, body }) => [type, body])).toEqual(all);
    }),
  );
});

test("Redis's commands come out whole, as arrays and as lines", () => {
  const array = fc.array(bytes, { minLength: 1 }).map((words) => ({ words, text: encodeCommand(words) }));
  const line = fc.constant({
    words: ['SET', 'a b', 'c\n'].map((word) => Buffer.from(word)),
    text: Buffer.from(`\nSET 'a b' "c\\n"\r\n`),
  });
  fc.assert(
    fc.property(fc.array(fc.oneof(array, line)), cuts, (sent, at) => {
      const stream = Buffer.concat(sent.map(({ text }) => text));
      expect(framed(new CommandFramer(), stream, at)).toEqual(sent.map(({ words }) => words));
    }),
  );
});

test("the end of each of Redis's replies is found", () => {
  const { reply } = fc.letrec<{ reply: string }>((tie) => ({
    reply: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom('+OK\r\n', '-ERR no\r\n', ':1\r\n', '$-1\r\n', '*-1\r\n', '_\r\n', ',1.5\r\n', '#t\r\n'),
      bytes.map((each) => `$${each.length}\r\n${each.toString('latin1')}\r\n`),
      fc.array(tie('reply'), { maxLength: 3 }).map((items) => `*${items.length}\r\n${items.join('')}`),
      fc.tuple(tie('reply'), tie('reply')).map((pair) => `%1\r\n${pair.join('')}`),
      tie('reply').map((value) => `|1\r\n+ttl\r\n:1\r\n${value}`),
    ),
  }));
  fc.assert(
    fc.property(fc.array(reply), cuts, (sent, at) => {
      const found = [''];
      for (const part of framed(new ReplyFramer(), Buffer.from(sent.join(''), 'latin1'), at)) {
        found[found.length - 1] += part.bytes.toString('latin1');
        if (part.isLast) found.push('');
      }
      expect(found).toEqual([...sent, '']);
    }),
  );
});

test('any bytes give the same messages or the same refusal, however they are split', () => {
  const piece = fc.oneof(
    bytes,
    fc.constantFrom('*2\r\n', '$1\r\n', 'a\r\n', '"', 'Q\0\0\0\x05').map((each) => Buffer.from(each)),
  );
  const outcome = (framer, stream, at?) => {
    try {
      return framed(framer, stream, at);
    } catch (error) {
      expect(error).toBeInstanceOf(MalformedError);
      return String(error);
    }
  };
  fc.assert(
    fc.property(fc.array(piece), cuts, (pieces, at) => {
      const stream = Buffer.concat(pieces);
      for (const make of [() => new CommandFramer(), () => new MessageFramer(1000)])
        expect(outcome(make(), stream, at)).toEqual(outcome(make(), stream));
      expect(() => readGreeting(Buffer.concat([Buffer.of(0x16, 3, 1, 0, stream.length % 256), stream]))).not.toThrow();
    }),
    { numRuns: 500 },
  );
});

test.each([
  [new MessageFramer(1000), 'Q\0\0\x10\0', 'too large'],
  [new MessageFramer(1000), 'Q\0\0\0\x03', 'malformed length'],
  [new CommandFramer(), '*1\r\n$999999999\r\n', 'too large'],
  [new CommandFramer(), '*1\r\n$-1\r\n', 'malformed length'],
  [new CommandFramer(), '*1\r\n$1\r\nab\r\n', 'wrong length'],
  [new CommandFramer(), 'a'.repeat(70_000), 'too long'],
])('a bad message is refused from its head alone (%#)', (framer, text, cause) => {
  expect(() => framed(framer, Buffer.from(text, 'latin1'))).toThrow(cause);
});

test.each([
  ['GET / HTTP/1.1\r\n', 'http'],
  ['PRI * HTTP/2.0\r\n', 'http2'],
  ['GET key\r\n', 'redis'],
  ['get key\r\n', 'other'],
  ['SSH-2.0-OpenSSH\r\n', 'other'],
  ['\0\0\0\x08\x04\xd2\x16\x2f', 'postgres'],
])('%j is told as %s, and no part of it as anything else', (text, protocol) => {
  const whole = Buffer.from(text, 'latin1');
  expect(readGreeting(whole)?.protocol).toBe(protocol);
  for (let end = 0; end < whole.length; end++) expect(readGreeting(whole.subarray(0, end))).toBeUndefined();
});
