import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestOf } from '../../../server/src/engine/text/digest';
import { decodeText, encodeText } from '../../../server/src/engine/text/encoding';
import { plainText } from '../../../server/src/engine/text/line-ends';
import { markdownBlock, markdownCode, markdownMessage, markdownText } from '../../../server/src/engine/text/markdown';
import { printable } from '../../../server/src/engine/text/printable';

test('any bytes survive decoding and encoding', () => {
  const mark = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  const rest = fc.oneof(
    fc.uint8Array(),
    fc.string({ unit: 'binary' }).map((text) => Buffer.from(text)),
  );
  const property = fc.property(mark, rest, (start, more) => {
    const bytes = Buffer.from([...start, ...more]);
    const { text, encoding } = decodeText(bytes);
    expect(Buffer.from(encodeText(text, encoding))).toEqual(bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('every span of a CRLF text maps back to the same characters', () => {
  const property = fc.property(
    fc.array(fc.stringMatching(/^[aé ]{0,4}$/), { minLength: 2 }),
    fc.nat(),
    fc.nat(),
    (lines, a, b) => {
      const text = `\uFEFF${lines.join('\r\n')}`;
      const { plain } = plainText(text);
      const [start, end] = [a, b].map((at) => at % (plain.text.length + 1)).sort((first, second) => first - second);
      const span = plain.toHost({ start, end });
      expect(plain.text).toBe(lines.join('\n'));
      expect(text.slice(span.start, span.end)).toBe(plain.text.slice(start, end).replaceAll('\n', '\r\n'));
    },
  );
  fc.assert(property, { seed: 2, numRuns: 2000 });
});

test('mixed line ends stay as they are', () => {
  expect(plainText('a\r\nb\n')).toMatchObject({ plain: { text: 'a\r\nb\n' }, isCrlf: false });
});

test.each([
  ['', 0],
  ['a', 1],
  ['a\n', 1],
  ['a\n\nb', 3],
])('%j has %i lines', (text, lines) => {
  expect(digestOf(Buffer.from(text))).toMatchObject({ bytes: text.length, lines });
});

test('controls are spelled out', () => {
  expect(printable('a\x1b[2J\r\n\x9b\u202e\té')).toBe('a\\x1b[2J\\r\\n\\x9b\\u202e\té');
});

test('text cannot leave its Markdown', () => {
  expect(markdownCode('`a` b')).toBe('`` `a` b ``');
  expect(markdownBlock('```\n<b>\n')).toBe('````text\n```\n<b>\n````');
  expect(markdownMessage('[a](b) runs `<c>`')).toBe('\\[a\\]\\(b\\) runs `<c>`');
});

test.each([
  ['A stand-in: it held.', 'A stand-in: it held.'],
  ['https://a.test WWW.a.test a@b.test :+1:', String.raw`https\://a.test WWW\.a.test a\@b.test \:+1:`],
  ['1. first', String.raw`1\. first`],
  [' - item', String.raw` \- item`],
])('%j is escaped only where it would be markup', (text, escaped) => {
  expect(markdownText(text)).toBe(escaped);
});
