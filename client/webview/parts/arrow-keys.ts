const PAGE_ROWS = 10;

/**
 * Moves the focus among the buttons of `rows`, which form a single tab stop. Left and Right stay in a
 * row; Up and Down keep the column where the next row has it. Returns the button that got the focus.
 */
export function moveFocus(event: KeyboardEvent, rows: readonly Element[]): HTMLElement | undefined {
  const from = event.target;
  if (!(from instanceof HTMLButtonElement) || event.altKey || event.shiftKey) return undefined;
  const row = rows.findIndex((candidate) => candidate.contains(from));
  const buttonsOf = (index: number): HTMLButtonElement[] => [...(rows[index]?.querySelectorAll('button') ?? [])];
  const inRow = (index: number): HTMLElement | undefined => {
    const buttons = buttonsOf(Math.min(Math.max(index, 0), rows.length - 1));
    return buttons.find(({ name }) => name === from.name) ?? buttons[0];
  };
  const siblings = buttonsOf(row);
  const far = event.ctrlKey || event.metaKey;
  const moves: Readonly<Record<string, () => HTMLElement | undefined>> = {
    ArrowLeft: () => siblings[siblings.indexOf(from) - 1],
    ArrowRight: () => siblings[siblings.indexOf(from) + 1],
    ArrowUp: () => inRow(row - 1),
    ArrowDown: () => inRow(row + 1),
    PageUp: () => inRow(row - PAGE_ROWS),
    PageDown: () => inRow(row + PAGE_ROWS),
    Home: () => (far ? inRow(0) : siblings[0]),
    End: () => (far ? inRow(rows.length) : siblings.at(-1)),
  };
  const move = moves[event.key];
  if (!move || row < 0) return undefined;
  event.preventDefault();
  const to = move();
  to?.focus();
  return to;
}
