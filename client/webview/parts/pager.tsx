import type { VNode } from 'preact';
import { number } from '../model/format';
import { Button } from './button';

interface PagerProps {
  /** What is paged, in the plural. */
  readonly of: string;
  readonly total: number;
  readonly size: number;
  /** Starts at 0. */
  readonly page: number;
  readonly onTurn: (page: number) => void;
}

/** Long lists are drawn a page at a time, which keeps every keystroke quick. */
export function Pager({ of, total, size, page, onTurn }: PagerProps): VNode | null {
  if (total <= size) return null;
  const last = Math.min((page + 1) * size, total);
  return (
    <nav class="pager" aria-label={`Pages of ${of}`}>
      <span class="muted" aria-live="polite">
        {number(page * size + 1)}–{number(last)} of {number(total)}
      </span>
      <Button icon="chevronLeft" label={`Previous ${of}`} disabled={page === 0} onClick={() => onTurn(page - 1)} />
      <Button icon="chevronRight" label={`Next ${of}`} disabled={last === total} onClick={() => onTurn(page + 1)} />
    </nav>
  );
}
