import { lastAtOrBefore, lineAround } from '../../../text/span';
import type { PythonModule } from './ast';

/** The nearest line start at or above `offset` where a new comment line is neither in a string nor after a `\`. */
export function commentLineStart({ text, comments, longStrings }: PythonModule, offset: number): number {
  const stringStarts = longStrings.map(({ start }) => start);
  const commentEnds = new Set(comments.map(({ end }) => end));
  let { start } = lineAround(text, offset);
  while (start > 0) {
    const string = longStrings[lastAtOrBefore(stringStarts, start - 1)];
    const previousEnd = start - (text[start - 2] === '\r' ? 2 : 1);
    if (string && start < string.end) start = lineAround(text, string.start).start;
    else if (text[previousEnd - 1] === '\\' && !commentEnds.has(previousEnd)) start = lineAround(text, start - 1).start;
    else break;
  }
  return start;
}
