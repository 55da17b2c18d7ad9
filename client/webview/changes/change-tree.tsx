import type { VNode } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ListedChange } from '../../../server/src/protocol/panel';
import { count, matchesWords } from '../model/format';
import { usePage } from '../page-context';
import { ShortDigest } from '../parts/digest';
import { Icon } from '../parts/icon';
import { ChangeDetail, type ChangeActions } from './change-detail';
import { treeOf, visibleRows, type TreeRow } from './tree';
import { isFolder, KINDS, shortSize } from './words';

const ROW_HEIGHT = 24;
const ROWS_IN_VIEW = 12;
const SPARE_ROWS = 8;
const DRAWN_ROWS = ROWS_IN_VIEW + 2 * SPARE_ROWS;
const INDENT = 12;
const DEEPEST_INDENT = 6;

interface ChangeTreeProps extends ChangeActions {
  readonly label: string;
  readonly changes: readonly ListedChange[];
  /** Shows the first change's readings without being asked. */
  readonly detailed?: boolean;
}

/** Only the rows in view are drawn, so any number of changes stays smooth. The tree is one tab stop. */
export function ChangeTree({ label, changes, detailed, ...actions }: ChangeTreeProps): VNode {
  const { pathOf } = usePage();
  const id = useId();
  const frame = useRef<HTMLDivElement>(null);
  const [filter, setFilter] = useState('');
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const [chosen, setChosen] = useState<string>();
  const [topRow, setTopRow] = useState(0);
  const nodes = useMemo(() => treeOf(filtered(changes, filter, pathOf), pathOf), [changes, filter, pathOf]);
  const rows = useMemo(() => visibleRows(nodes, toggled), [nodes, toggled]);
  const active = useMemo(() => {
    const index = rows.findIndex(({ node }) => node.id === chosen);
    return index < 0 && detailed ? rows.findIndex(({ node }) => node.change) : index;
  }, [rows, chosen, detailed]);
  useLayoutEffect(() => scrollToRow(frame.current, active), [chosen]);

  const toggle = ({ node }: TreeRow): void => {
    const next = new Set(toggled);
    if (!next.delete(node.id)) next.add(node.id);
    setToggled(next);
  };
  const activate = (row: TreeRow): void => {
    const { change } = row.node;
    if (row.open !== undefined) toggle(row);
    else if (change?.text !== undefined && actions.openChange) actions.openChange(change);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[active];
    const go = (index: number): void => setChosen(rows[Math.min(Math.max(index, 0), rows.length - 1)]?.node.id);
    const parent = (): number => rows.findLastIndex(({ level }, index) => index < active && level < (row?.level ?? 0));
    const keys: Readonly<Record<string, () => unknown>> = {
      ArrowDown: () => go(active + 1),
      ArrowUp: () => go(active - 1),
      PageDown: () => go(active + ROWS_IN_VIEW),
      PageUp: () => go(active - ROWS_IN_VIEW),
      Home: () => go(0),
      End: () => go(rows.length),
      ArrowRight: () => (row?.open === false ? toggle(row) : row?.open && go(active + 1)),
      ArrowLeft: () => (row?.open ? toggle(row) : parent() >= 0 && go(parent())),
      Enter: () => row && activate(row),
      ' ': () => row && activate(row),
    };
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]?.();
  };

  const first = Math.max(Math.min(topRow, rows.length - ROWS_IN_VIEW) - SPARE_ROWS, 0);
  const inView = [...rows.slice(first, first + DRAWN_ROWS).keys()].map((offset) => first + offset);
  // A screen reader needs the active row even when it has been scrolled away.
  const drawn = active < 0 || inView.includes(active) ? inView : [...inView, active];
  const selected = rows[active]?.node.change;
  return (
    <div class="changes">
      {changes.length > ROWS_IN_VIEW && (
        <input
          type="search"
          placeholder={`Filter ${count(changes.length, 'change')}`}
          aria-label={`Filter ${label} by path or kind`}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      <div class="frame">
        {rows.length === 0 ? (
          <p class="no-match">No change matches.</p>
        ) : (
          <div
            ref={frame}
            class="tree"
            role="tree"
            tabIndex={0}
            aria-label={label}
            aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
            style={{ maxHeight: `${ROWS_IN_VIEW * ROW_HEIGHT}px` }}
            onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}
            onFocus={(event) =>
              active < 0 && event.currentTarget.matches(':focus-visible') && setChosen(rows[0]?.node.id)
            }
            onKeyDown={onKeyDown}
          >
            <div role="none" style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
              {drawn.map((index) => {
                const row = rows[index];
                const onClick = (event: MouseEvent): void => {
                  setChosen(row?.node.id);
                  const isOnName = event.target instanceof Element && event.target.matches('.opens');
                  if (row && (row.open !== undefined || isOnName)) activate(row);
                };
                // A row that scrolls out hands its elements to the one that scrolls in.
                const slot = inView.includes(index) ? index % DRAWN_ROWS : 'active';
                const place = { id: `${id}-${index}`, index, selected: index === active };
                return row && <Row key={slot} row={row} actions={actions} onClick={onClick} {...place} />;
              })}
            </div>
          </div>
        )}
        {rows.length > ROWS_IN_VIEW && (
          <p class="tree-foot muted">
            {ROWS_IN_VIEW} of {count(rows.length, 'row')} are in view. Scroll for the rest.
          </p>
        )}
        {selected && <ChangeDetail change={selected} {...actions} />}
      </div>
    </div>
  );
}

interface RowProps {
  readonly row: TreeRow;
  readonly id: string;
  readonly index: number;
  readonly selected: boolean;
  readonly actions: ChangeActions;
  readonly onClick: (event: MouseEvent) => void;
}

function Row({ row, id, index, selected, actions, onClick }: RowProps): VNode {
  const { node, level, position, siblings, open } = row;
  const { change } = node;
  const sha256 = (change?.after ?? change?.before)?.sha256;
  const opens = open === undefined && change?.text !== undefined && actions.openChange;
  const indent = Math.min(level - 1, DEEPEST_INDENT) * INDENT;
  return (
    <div
      id={id}
      class="tree-row"
      role="treeitem"
      aria-level={level}
      aria-posinset={position}
      aria-setsize={siblings}
      aria-expanded={open}
      aria-selected={selected}
      style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px`, paddingLeft: `${indent + 4}px` }}
      onClick={onClick}
    >
      <span class="twistie">{open !== undefined && <Icon name="chevronRight" />}</span>
      <span class="tree-name" title={node.id}>
        <span class={opens ? 'opens' : undefined}>
          {node.name}
          {!node.isNote && (!change || isFolder(change)) && '/'}
        </span>
      </span>
      {change ? (
        <>
          <span class={`kind ${change.kind}`} title={KINDS[change.kind].meaning}>
            {KINDS[change.kind].word}
          </span>
          <span class="size">{shortSize(change)}</span>
          <span class="sum">{sha256 && <ShortDigest sha256={sha256} />}</span>
        </>
      ) : (
        !node.isNote && <span class="total">{count(node.total, 'change')}</span>
      )}
    </div>
  );
}

function filtered(
  changes: readonly ListedChange[],
  filter: string,
  pathOf: (file: string) => string,
): readonly ListedChange[] {
  if (filter.trim() === '') return changes;
  const matches = matchesWords(filter);
  const isWanted = ({ path, kind }: ListedChange): boolean => matches([pathOf(path), KINDS[kind].word]);
  return changes.flatMap((change) => (isWanted(change) ? change : (change.inside?.filter(isWanted) ?? [])));
}

function scrollToRow(frame: HTMLElement | null, index: number): void {
  if (!frame || index < 0) return;
  const top = index * ROW_HEIGHT;
  frame.scrollTop = Math.min(Math.max(frame.scrollTop, top + ROW_HEIGHT - frame.clientHeight), top);
}
