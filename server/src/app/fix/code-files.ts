import { withTestsOf } from '../../engine/fix/harness/test-parts';
import { editsIn, type Edit } from '../../engine/fix/hunks/split';
import { readEntries, treeEntries, type TreeEntry } from '../../host/checkout/repository';
import type { Plan } from './plan';

/** Texts are Latin-1, which gives every byte back as it was. */
export interface CodeFile {
  readonly path: string;
  readonly parent: TreeEntry | undefined;
  readonly patched: TreeEntry | undefined;
  readonly before: string | undefined;
  readonly after: string | undefined;
  readonly edits: readonly Edit[];
}

/** The changed files of code. Where one holds tests too, both versions have the patch's. */
export async function codeFiles({ repository, parent, patched, codeChanges }: Plan): Promise<CodeFile[]> {
  const paths = new Set(codeChanges.map((file) => file.path));
  const read = async (commit: string): Promise<{ entries: Map<string, TreeEntry>; texts: Map<string, string> }> => {
    const entries = (await treeEntries(repository.call, commit)).filter(({ path }) => paths.has(path));
    return {
      entries: new Map(entries.map((entry) => [entry.path, entry])),
      texts: await readEntries(repository, entries),
    };
  };
  const [old, current] = await Promise.all([read(parent), read(patched.commit)]);
  return codeChanges.map(({ path, holds }) => {
    const after = current.texts.get(path);
    const hasTests = holds === 'both' && after !== undefined;
    const before = hasTests ? withTestsOf(path, old.texts.get(path) ?? '', after) : old.texts.get(path);
    const entries = { parent: old.entries.get(path), patched: current.entries.get(path) };
    return { path, ...entries, before, after, edits: editsIn(path, before, after) };
  });
}
