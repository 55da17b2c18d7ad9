import { textOf, type Span } from './span';

export interface TextEdit extends Span {
  readonly text: string;
}

export function insertion(offset: number, text: string): TextEdit {
  return { start: offset, end: offset, text };
}

/** Applies edits that do not overlap. Insertions at one offset keep their order. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  const pieces: string[] = [];
  let copied = 0;
  for (const edit of edits.toSorted((first, second) => first.start - second.start || first.end - second.end)) {
    if (edit.start < copied) throw new Error(`Edits overlap at offset ${edit.start}.`);
    pieces.push(text.slice(copied, edit.start), edit.text);
    copied = edit.end;
  }
  return pieces.join('') + text.slice(copied);
}

/** An edit for each match of a global pattern in a range of the text. */
export function replacements(
  text: string,
  range: Span,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => string,
): TextEdit[] {
  return Array.from(textOf(text, range).matchAll(pattern), (match) => {
    const start = range.start + match.index;
    return { start, end: start + match[0].length, text: replace(match) };
  });
}
