import { looksGenerated } from './recognise';

const LENGTH = 8;
const LONGEST_SECRET = 400;
/** It ends where a test runner puts its `...` or `[31 chars]`. */
const WORD = /[^\s"'`.,:;=()[\]{}<>\\…]{8,}/g;

/** Test runners shorten a long value, and scripts print its start. What is left of a secret is still most of it. */
export class Fragments {
  private readonly known = new Set<string>();

  learn(secret: string): void {
    if (secret.length > LONGEST_SECRET) return;
    for (const word of secret.match(WORD)?.filter(looksGenerated) ?? []) {
      for (let start = 0; start + LENGTH <= word.length; start++) {
        const fragment = word.slice(start, start + LENGTH);
        // A word and a number may stand in a secret as they do anywhere.
        if (/\d/.test(fragment) && !/^[A-Za-z_-]*[\d_-]*$/.test(fragment)) this.known.add(fragment);
      }
    }
  }

  /** Replaces each word that starts or ends with a stretch of a secret. */
  replace(text: string, mask: string): string {
    const isPart = (word: string): boolean =>
      this.known.has(word.slice(0, LENGTH)) || this.known.has(word.slice(-LENGTH));
    return this.known.size === 0 ? text : text.replace(WORD, (word) => (isPart(word) ? mask : word));
  }
}
