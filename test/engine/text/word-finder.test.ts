import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wordFinder } from '../../../server/src/engine/text/word-finder';

const LISTS = [
  ['abc', 'abab', 'b a'],
  ['abca', 'ccc'],
];
const startsOf = (words, text) =>
  Array.from(text, (_, index) => index).filter((index) => words.some((word) => text.startsWith(word, index)));

test('each finder gives every start of its own words, and no other', () => {
  const finders = LISTS.map(wordFinder);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'abc Aš'.split('')), maxLength: 200, size: 'max' }), (text) => {
      expect(finders.map((find) => find({ text }))).toEqual(LISTS.map((words) => startsOf(words, text)));
    }),
  );
});

test('a finder that is made after a text was searched finds its words there too', () => {
  const searched = { text: 'one two' };
  expect(wordFinder(['one'])(searched)).toEqual([0]);
  expect(wordFinder(['two'])(searched)).toEqual([4]);
});
