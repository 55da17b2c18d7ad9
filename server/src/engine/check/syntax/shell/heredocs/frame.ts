import { lastAtOrBefore, type Span } from '../../../../text/span';

/** Text that was cut or decoded out of a source, and the way back to the source's offsets. */
export interface Frame {
  readonly text: string;
  toSource(offset: number): number;
}

export function frameOf(text: string): Frame {
  // After a final backslash the parser's offsets can point one past the text.
  return { text, toSource: (offset) => Math.min(offset, text.length) };
}

export function sliceFrame(frame: Frame, start: number, end = frame.text.length): Frame {
  return { text: frame.text.slice(start, end), toSource: (offset) => frame.toSource(Math.min(start + offset, end)) };
}

/** Replaces each match of a global pattern with text that is no longer than the match. */
export function decodeFrame(frame: Frame, pattern: RegExp, decode: (match: string) => string): Frame {
  const starts = [0];
  const shifts = [0];
  let removed = 0;
  const text = frame.text.replace(pattern, (match: string, offset: number) => {
    const decoded = decode(match);
    if (decoded.length < match.length) {
      starts.push(offset - removed + decoded.length);
      shifts.push((removed += match.length - decoded.length));
    }
    return decoded;
  });
  return { text, toSource: (offset) => frame.toSource(offset + (shifts[lastAtOrBefore(starts, offset)] ?? 0)) };
}

export function sourceSpan(frame: Frame, node: { readonly pos: number; readonly end: number }): Span {
  return { start: frame.toSource(node.pos), end: frame.toSource(node.end) };
}
