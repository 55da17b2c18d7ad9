import { linesOfTest } from '../harness/test-text';
import { constantsIn, valuesIn, valuesOfText, type Constants } from './literals';
import { whole } from './structure';
import { languageOf, LONGEST_FILE, readCode } from './tokens';

export interface TestFile {
  readonly path: string;
  readonly text: string;
}

/** What a target's text holds. */
export interface TargetText {
  readonly id: string;
  readonly values: ReadonlySet<string>;
  readonly words: ReadonlySet<string>;
}

/** Each test's own lines with the constants that they name. Where no definition has its title, all the files. */
export function targetTexts(ids: readonly string[], tests: readonly TestFile[]): TargetText[] {
  const known = new Map<string, Constants>();
  const read = (places: readonly (TestFile & { readonly body: string })[]): Omit<TargetText, 'id'> => {
    const values = new Set<string>();
    const words = new Set<string>();
    for (const { path, text, body } of places) {
      const language = languageOf(path, text);
      if (!language || body === '' || text.length > LONGEST_FILE) continue;
      const constants = known.get(path) ?? constantsIn(readCode(text, language));
      known.set(path, constants);
      const code = readCode(body, language);
      // In a shell's test the call itself is often inside quotes.
      const pieces = language === 'shell' ? body.split(/[\s"'()]+/) : [];
      for (const value of [...valuesIn(code, whole(code), constants), ...pieces.flatMap(valuesOfText)])
        values.add(value);
      for (const word of [...code.tokens.map((token) => token.text), ...pieces]) words.add(word);
    }
    return { values, words };
  };
  let ofAll: Omit<TargetText, 'id'> | undefined;
  return ids.map((id) => {
    const own = tests.map((file) => ({ ...file, body: linesOfTest(id, file.path, file.text).join('\n') }));
    if (own.some(({ body }) => body !== '')) return { id, ...read(own) };
    ofAll ??= read(tests.map((file) => ({ ...file, body: file.text })));
    return { id, ...ofAll };
  });
}
