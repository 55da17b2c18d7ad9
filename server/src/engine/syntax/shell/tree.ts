import { parse, type ParsedScript } from 'unbash';
import type { ShellSource } from './source';

const trees = new WeakMap<ShellSource, ParsedScript>();

/** One parse serves every reader in this folder. No unbash node leaves the folder. */
export function treeOf(source: ShellSource): ParsedScript {
  let tree = trees.get(source);
  if (!tree) trees.set(source, (tree = parse(source.text)));
  return tree;
}
