/** A half-open range of UTF-16 offsets. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export function contains(span: Span, offset: number): boolean {
  return span.start <= offset && offset < span.end;
}

export function textOf(text: string, span: Span): string {
  return text.slice(span.start, span.end);
}

/** The line that holds `offset`, without its line feed. */
export function lineAround(text: string, offset: number): Span {
  const end = text.indexOf('\n', offset);
  return { start: offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1, end: end < 0 ? text.length : end };
}

/** The index of the last entry of an ascending list that is at most `value`, or -1. */
export function lastAtOrBefore(ascending: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] ?? Infinity) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Whether an entry of an ascending list lies from `start` up to `end`. */
export function holdsAny(ascending: readonly number[], start: number, end: number): boolean {
  const last = lastAtOrBefore(ascending, end - 1);
  return last >= 0 && (ascending[last] ?? -1) >= start;
}
