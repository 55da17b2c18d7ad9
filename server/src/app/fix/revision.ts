import { filesHolding, readEntries, treeEntries, type Repository } from '../../host/checkout/repository';

/** The files of one commit, read without a checkout. */
export interface Revision {
  readonly files: readonly string[];
  readonly has: (file: string) => boolean;
  /** As Latin-1, and empty where there is no such file. */
  readonly read: (file: string) => Promise<string>;
  readonly readAll: (files: readonly string[]) => Promise<ReadonlyMap<string, string>>;
  /** The text files that hold any of these strings. */
  readonly search: (strings: readonly string[], wholeWords: boolean) => Promise<string[]>;
}

export async function openRevision(repository: Repository, commit: string): Promise<Revision> {
  const entries = new Map((await treeEntries(repository.call, commit)).map((entry) => [entry.path, entry]));
  const readAll: Revision['readAll'] = (files) =>
    readEntries(
      repository,
      files.flatMap((file) => entries.get(file) ?? []),
    );
  const searches = new Map<string, Promise<string[]>>();
  return {
    files: [...entries.keys()],
    has: (file) => entries.has(file),
    read: async (file) => (await readAll([file])).get(file) ?? '',
    readAll,
    search: (strings, wholeWords) => {
      const key = JSON.stringify([strings, wholeWords]);
      const found = searches.get(key) ?? filesHolding(repository, commit, strings, { wholeWords });
      searches.set(key, found);
      return found;
    },
  };
}

/** The text of a file that was read as Latin-1. */
export function decoded(bytes = ''): string {
  return new TextDecoder().decode(Buffer.from(bytes, 'latin1'));
}
