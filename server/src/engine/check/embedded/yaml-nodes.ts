import { isAlias, isMap, isScalar, isSeq, visit, type Document, type Node, type Scalar } from 'yaml';

export interface Entry {
  readonly key: string;
  readonly keyOffset: number;
  readonly value: Node;
}

/** Reads one YAML document with its aliases resolved. */
export class YamlReader {
  private readonly targets = new Map<Node, Node>();
  private readonly indexes = new Map<Node | undefined, ReadonlyMap<string, Entry>>();

  constructor(readonly document: Document) {
    // The library resolves each alias with a walk of its own, which is quadratic.
    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_key, node) => {
        const target = isAlias(node) ? anchors.get(node.source) : undefined;
        if (target) this.targets.set(node, target);
        if (node.anchor) anchors.set(node.anchor, node);
      },
    });
  }

  get root(): Node | undefined {
    return this.document.contents ?? undefined;
  }

  entries(node: Node | undefined): Entry[] {
    if (!isMap<Node | null, Node | null>(node)) return [];
    return node.items.flatMap(({ key, value }) =>
      isScalar(key) && value
        ? [{ key: String(key.value), keyOffset: key.range?.[0] ?? 0, value: this.resolve(value) }]
        : [],
    );
  }

  /** It may come from a map that is merged in with `<<`. */
  entry(node: Node | undefined, key: string): Entry | undefined {
    const maps = new Set([node]);
    for (const map of maps) {
      const index = this.indexOf(map);
      if (index.has(key)) return index.get(key);
      const merged = index.get('<<')?.value;
      if (merged) for (const each of [merged, ...this.items(merged)]) maps.add(each);
    }
    return undefined;
  }

  at(node: Node | undefined, ...keys: string[]): Node | undefined {
    return keys.reduce((parent, key) => this.entry(parent, key)?.value, node);
  }

  items(node: Node | undefined): Node[] {
    return isSeq<Node | null>(node) ? node.items.flatMap((item) => (item ? [this.resolve(item)] : [])) : [];
  }

  keys(node: Node | undefined): string[] {
    return this.entries(node).map((entry) => entry.key);
  }

  private indexOf(node: Node | undefined): ReadonlyMap<string, Entry> {
    let index = this.indexes.get(node);
    if (!index)
      this.indexes.set(
        node,
        (index = new Map(
          this.entries(node)
            .reverse()
            .map((entry) => [entry.key, entry]),
        )),
      );
    return index;
  }

  private resolve(node: Node): Node {
    return this.targets.get(node) ?? node;
  }
}

export function isText(node: Node | undefined): node is Scalar<string> {
  return isScalar(node) && typeof node.value === 'string';
}
