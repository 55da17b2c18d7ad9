const PART = /[\p{L}\p{N}]+/gu;
const WORD = /[\p{L}\p{N}_-]+/gu;
/** What `mktemp` and its like put before the random part is seldom shorter. */
const PREFIX_LENGTH = 3;

/**
 * Pairs the things of one run with those of another, by a text of which some parts may differ from run to run: a
 * time, a counter, a random name. The closest likeness is tried first, and things that look alike pair in order.
 */
export function pairUp<One, Other>(
  ones: readonly One[],
  others: readonly Other[],
  textOf: (item: One | Other) => string,
): Map<One, Other> {
  const pairs = new Map<One, Other>();
  if (ones.length === 0) return pairs;
  const taken = new Set<Other>();
  // A word that only one of the runs has is taken for one that varies.
  const blurring = (pattern: RegExp, kept: number): ((text: string) => string) => {
    const wordsOf = (items: readonly (One | Other)[]): Set<string> =>
      new Set(items.flatMap((item) => textOf(item).match(pattern) ?? []));
    const [here, there] = [wordsOf(ones), wordsOf(others)];
    const isStable = (word: string): boolean => here.has(word) && there.has(word) && !/\d/.test(word);
    return (text) => text.replace(pattern, (word) => (isStable(word) ? word : `${word.slice(0, kept)}*`));
  };
  const likenesses = [
    (text: string) => text,
    (text: string) => text.replace(/\d+/g, '0'),
    blurring(PART, PREFIX_LENGTH),
    blurring(WORD, PREFIX_LENGTH),
    blurring(PART, 0),
    blurring(WORD, 0),
  ];
  for (const likeness of likenesses) {
    const waiting = new Map<string, Other[]>();
    for (const other of others.filter((each) => !taken.has(each)).reverse()) {
      const key = likeness(textOf(other));
      if (!waiting.get(key)?.push(other)) waiting.set(key, [other]);
    }
    for (const one of ones.filter((each) => !pairs.has(each))) {
      const other = waiting.get(likeness(textOf(one)))?.pop();
      if (other === undefined) continue;
      pairs.set(one, other);
      taken.add(other);
    }
  }
  return pairs;
}
