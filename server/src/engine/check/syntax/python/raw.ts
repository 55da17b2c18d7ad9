import type { Span } from '../../../text/span';

/** A tree-sitter node copied out of WebAssembly memory. Punctuation and comments are left out. */
export interface RawNode extends Span {
  readonly type: string;
  readonly field: string | null;
  readonly source: string;
  readonly children: readonly RawNode[];
}

export function field(node: RawNode | undefined, name: string): RawNode | undefined {
  return node?.children.find((child) => child.field === name);
}

export function childrenOfType(node: RawNode | undefined, type: string): RawNode[] {
  return node?.children.filter((child) => child.type === type) ?? [];
}
