import type { EmbeddedShell, ShellBlock } from './embedded/block';
import type { PythonModule } from './syntax/python/ast';
import { scriptSource, type Dialect, type Provenance } from './syntax/shell/source';
import { unmapped, type MappedText } from '../text/mapped-text';

/** A file taken apart for the rules. All its offsets index `plain.text`. */
export interface Document extends EmbeddedShell {
  /** The text with LF line ends, and the way back to the text as it was given. */
  readonly plain: MappedText;
  readonly isCrlf: boolean;
  /** A shell script or Python module as a whole, which the collector rules read. */
  readonly script?: ShellBlock;
  readonly python?: PythonModule;
}

export function scriptParts(
  text: string,
  dialect: Dialect,
  provenance: Provenance = {},
): Pick<Document, 'script' | 'blocks' | 'comments'> {
  const script = {
    source: scriptSource(text, dialect, provenance),
    map: unmapped(text),
    holderOf: () => undefined,
  };
  return { script, blocks: [script], comments: [] };
}
