import type { Part, Word } from './ast';

// A huge script's program must fit in memory. These halve it.

export const NONE: readonly never[] = [];

/** A list that has grown keeps room for 16 more entries. */
export function trimmed<Item>(items: readonly Item[]): Item[] {
  return items.slice();
}

/** A word that is its own only part, as most are. */
export class PlainWord implements Word {
  constructor(
    readonly start: number,
    readonly end: number,
    private readonly text: string,
    private readonly quoted: boolean,
  ) {}

  get parts(): readonly Part[] {
    const { start, end, quoted, text } = this;
    return [{ kind: 'text', start, end, quoted, text }];
  }
}

/** Gives one string for all that are equal. */
export function sharingStrings(): (text: string) => string {
  const known = new Map<string, string>();
  return (text) => {
    if (!known.has(text)) known.set(text, text);
    return known.get(text) ?? text;
  };
}
