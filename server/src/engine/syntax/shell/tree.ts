import { parse, type ParsedScript } from 'unbash';
import { oncePerSource } from './source';

/** One parse serves every reader in this folder. No unbash node leaves the folder. */
export const treeOf = oncePerSource<ParsedScript>((source) => parse(source.text));
