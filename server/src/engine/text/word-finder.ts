// Several filters each seek a few rare words in every script. A pattern for each takes longer than all the rules
// together, so one pass over the text serves them all.

interface Sought {
  readonly word: string;
  readonly list: number;
}

const FOUND = Symbol();

/** What was found in its text is kept on it. */
export interface Searched {
  readonly text: string;
  [FOUND]?: { readonly text: string; readonly lists: number; readonly offsets: readonly (number[] | undefined)[] };
}

/** By the hash of a word's first three characters: its index in `buckets`, whose first is for no word. */
const bucketByHash = new Uint8Array(0x8000);
const buckets: Sought[][] = [[]];
let lists = 0;

/** Gives a function that finds the ascending offsets at which these words, of three characters or more, start. */
export function wordFinder(words: readonly string[]): (searched: Searched) => readonly number[] {
  const list = lists++;
  for (const word of words) {
    const hash = (word.charCodeAt(0) << 10) ^ (word.charCodeAt(1) << 5) ^ word.charCodeAt(2);
    buckets[(bucketByHash[hash & 0x7fff] ||= buckets.push([]) - 1)]?.push({ word, list });
  }
  return (searched) => {
    const { text } = searched;
    let found = searched[FOUND];
    if (found?.text !== text || found.lists <= list) searched[FOUND] = found = { text, lists, offsets: findAll(text) };
    return found.offsets[list] ?? [];
  };
}

function findAll(text: string): (number[] | undefined)[] {
  const offsets: (number[] | undefined)[] = [];
  const table = bucketByHash;
  const { length } = text;
  for (let index = 0, hash = 0; index < length; index++) {
    hash = ((hash << 5) ^ text.charCodeAt(index)) & 0x7fff;
    const bucket = table[hash];
    if (!bucket) continue;
    for (const { word, list } of buckets[bucket] ?? []) {
      const fits = word.length === 3 || (index + 1 < length && word.charCodeAt(3) === text.charCodeAt(index + 1));
      if (fits && text.startsWith(word, index - 2)) (offsets[list] ??= []).push(index - 2);
    }
  }
  return offsets;
}
