import { lastAtOrBefore, type Span } from './span';

/** Lines and columns start at 1; columns count UTF-16 units. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Finds lines in a text whose lines end at line feeds, as they do for the shell. */
export class LineIndex {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (let feed = text.indexOf('\n'); feed >= 0; feed = text.indexOf('\n', feed + 1)) this.starts.push(feed + 1);
  }

  get lineCount(): number {
    return this.starts.length;
  }

  lineOf(offset: number): number {
    return lastAtOrBefore(this.starts, offset) + 1;
  }

  positionOf(offset: number): Position {
    const line = this.lineOf(offset);
    return { line, column: offset - (this.starts[line - 1] ?? 0) + 1 };
  }

  /** The line without its line feed. */
  spanOf(line: number): Span {
    return { start: this.starts[line - 1] ?? this.text.length, end: (this.starts[line] ?? this.text.length + 1) - 1 };
  }
}
