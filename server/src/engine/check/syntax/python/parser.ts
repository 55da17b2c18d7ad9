import type { Parser, TreeCursor } from 'web-tree-sitter';
import type { Span } from '../../../text/span';
import type { PythonModule } from './ast';
import type { RawNode } from './raw';
import { lowerBlock } from './statements';

export interface PythonParser {
  /** Never throws: what could not be read is the module's `gap`. */
  parse(text: string): PythonModule;
}

/** Starts a deadline, and gives the test for whether it has passed. */
export type StartDeadline = () => () => boolean;

/** Everything that reads a module recurses, so deeper nodes are left out. */
const MAX_DEPTH = 300;

export function createPythonParser(parser: Parser, startDeadline: StartDeadline): PythonParser {
  return {
    parse(text) {
      const tree = parser.parse(text, null, { progressCallback: startDeadline() });
      if (!tree) {
        // The next parse would otherwise resume this one.
        parser.reset();
        const gap = { offset: 0, why: 'parsing it as Python takes too long', isLimit: true } as const;
        return { text, statements: [], comments: [], longStrings: [], gap };
      }
      const cursor = tree.walk();
      try {
        return readTree(text, cursor, tree.rootNode.hasError);
      } finally {
        cursor.delete();
        tree.delete();
      }
    },
  };
}

function readTree(text: string, cursor: TreeCursor, hasError: boolean): PythonModule {
  const comments: Span[] = [];
  const longStrings: Span[] = [];
  let gap: PythonModule['gap'];

  function readChildren(depth: number): RawNode[] {
    const children: RawNode[] = [];
    if (!cursor.gotoFirstChild()) return children;
    do {
      const type = cursor.nodeType;
      if (hasError && (type === 'ERROR' || cursor.nodeIsMissing)) {
        gap ??= { offset: cursor.startIndex, why: 'it does not parse as Python' };
      }
      const field = cursor.currentFieldName;
      if (field === null && !cursor.nodeIsNamed) continue;
      const [start, end] = [cursor.startIndex, cursor.endIndex];
      const source = text.slice(start, end);
      if (type === 'comment') comments.push({ start, end: source.endsWith('\r') ? end - 1 : end });
      if (type === 'comment' || type === 'line_continuation') continue;
      if (type === 'string' && source.includes('\n') && start >= (longStrings.at(-1)?.end ?? 0)) {
        longStrings.push({ start, end });
      }
      if (depth >= MAX_DEPTH)
        gap ??= { offset: start, why: `it is nested more than ${MAX_DEPTH} levels deep`, isLimit: true };
      const isLeaf = depth >= MAX_DEPTH || type === 'identifier';
      children.push({ type, field, start, end, source, children: isLeaf ? [] : readChildren(depth + 1) });
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return children;
  }

  const statements = lowerBlock(readChildren(0));
  if (hasError) gap ??= { offset: 0, why: 'it does not parse as Python' };
  return { text, statements, comments, longStrings, ...(gap && { gap }) };
}
