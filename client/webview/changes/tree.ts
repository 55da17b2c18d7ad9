import type { ListedChange } from '../../../server/src/protocol/panel';
import { number, visible } from '../model/format';

/** A change, or a folder that only groups changes. */
export interface TreeNode {
  /** Its path as shown. */
  readonly id: string;
  readonly name: string;
  readonly change?: ListedChange;
  readonly children: readonly TreeNode[];
  /** How many listed changes it stands for. */
  readonly total: number;
  /** Only a line of text, below a folder whose entries are not changes of their own. */
  readonly isNote?: boolean;
}

export interface TreeRow {
  readonly node: TreeNode;
  /** These start at 1. */
  readonly level: number;
  readonly position: number;
  readonly siblings: number;
  /** Absent for a row with nothing below it. */
  readonly open?: boolean;
}

interface Draft {
  change?: ListedChange;
  readonly below: Map<string, Draft>;
}

const MOST_OPEN = 40;

/** By folder. A folder that holds just one other folder shares its row, as in the editor's explorer. */
export function treeOf(changes: readonly ListedChange[], pathOf: (file: string) => string): TreeNode[] {
  const root: Draft = { below: new Map() };
  for (const change of changes.flatMap((listed) => [listed, ...(listed.inside ?? [])])) {
    let draft = root;
    for (const name of pathOf(change.path).split('/')) {
      const next = draft.below.get(name) ?? { below: new Map() };
      draft.below.set(name, next);
      draft = next;
    }
    draft.change = change;
  }
  return nodesOf(root, '');
}

/** `toggled` holds the folders that the reader opened or closed. */
export function visibleRows(nodes: readonly TreeNode[], toggled: ReadonlySet<string>): TreeRow[] {
  const rows: TreeRow[] = [];
  const add = (siblings: readonly TreeNode[], level: number): void => {
    for (const [index, node] of siblings.entries()) {
      // A crowded folder starts closed, so that it does not push its neighbours out of sight.
      const startsOpen = !node.change && (node.total <= MOST_OPEN || siblings.length === 1);
      const open = node.children.length > 0 ? startsOpen !== toggled.has(node.id) : undefined;
      rows.push({ node, level, position: index + 1, siblings: siblings.length, open });
      if (open) add(node.children, level + 1);
    }
  };
  add(nodes, 1);
  return rows;
}

/** A removed folder names the first few of its files, and says how many entries it held. */
function unlisted(change: ListedChange | undefined, id: string): TreeNode[] {
  const { held = [], inside = [], entries = 0 } = change ?? {};
  const names = inside.length > 0 ? [] : held.map(visible);
  const rest = entries - inside.length - names.length;
  const notes = rest > 0 && rest < entries ? [...names, `… ${number(entries)} files and folders in all`] : names;
  return notes.map((name) => ({ id: `${id}/${name}`, name, children: [], total: 0, isNote: true }));
}

function nodesOf({ below }: Draft, prefix: string): TreeNode[] {
  const nodes = [...below].map(([name, draft]): TreeNode => {
    const { change } = draft;
    const children = nodesOf(draft, `${prefix}${name}/`);
    const [only] = children;
    if (!change && only && children.length === 1 && !only.change) return { ...only, name: `${name}/${only.name}` };
    const total = change ? 1 : children.reduce((sum, child) => sum + child.total, 0);
    return { id: prefix + name, name, change, children: [...children, ...unlisted(change, prefix + name)], total };
  });
  return [...nodes.filter(({ change }) => !change), ...nodes.filter(({ change }) => change)];
}
