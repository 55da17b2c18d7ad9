import { lastAtOrBefore, type Span } from './span';

/** The union of some spans, for look-ups in logarithmic time. */
export class SpanSet {
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];

  constructor(spans: readonly Span[]) {
    for (const { start, end } of spans.toSorted((first, second) => first.start - second.start)) {
      const lastEnd = this.ends.at(-1) ?? -1;
      if (start <= lastEnd) this.ends[this.ends.length - 1] = Math.max(lastEnd, end);
      else {
        this.starts.push(start);
        this.ends.push(end);
      }
    }
  }

  has(offset: number): boolean {
    return this.around(offset) !== undefined;
  }

  /** The merged span that holds `offset`. */
  around(offset: number): Span | undefined {
    const index = lastAtOrBefore(this.starts, offset);
    const end = this.ends[index] ?? -1;
    return offset < end ? { start: this.starts[index] ?? 0, end } : undefined;
  }
}
