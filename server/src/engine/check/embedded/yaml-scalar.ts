import type { Scalar } from 'yaml';
import type { MappedTextBuilder } from '../../text/mapped-text';
import { lineAround } from '../../text/span';

const ESCAPE_LENGTHS: Readonly<Record<string, number>> = { x: 4, u: 6, U: 10 };
const BLANK = /^[ \t\r\n]/;
const QUOTED_BLANK = /^(?:\\?[ \t\r\n]|\\[tnr]|\\(?:x|u00)(?:20|0[9aAdD]))/;

/** Adds a scalar's value to `builder`. For a `|` block, which can be edited as shell, returns its indentation. */
export function liftScalar(host: string, scalar: Scalar<string>, builder: MappedTextBuilder): string | undefined {
  const [start = 0, end = 0] = scalar.range ?? [];
  const afterHeader = (): number => lineAround(host, start).end + 1;
  switch (scalar.type) {
    case 'BLOCK_LITERAL':
      return liftLiteral(host, scalar.value, afterHeader(), builder);
    case 'BLOCK_FOLDED':
      align(host, scalar, afterHeader(), end, builder);
      return undefined;
    default:
      align(host, scalar, scalar.type === 'PLAIN' ? start : start + 1, end, builder);
      return undefined;
  }
}

/** Each line of the value is the end of one line of the host. */
function liftLiteral(host: string, value: string, bodyStart: number, builder: MappedTextBuilder): string {
  const lines = value.split('\n');
  let indent: string | undefined;
  let start = Math.min(bodyStart, host.length);
  for (const [index, line] of lines.entries()) {
    const feed = lineAround(host, start).end;
    const end = host[feed - 1] === '\r' && feed > start ? feed - 1 : feed;
    const next = Math.min(feed + 1, host.length);
    if (line.trim() !== '') indent ??= host.slice(start, end - line.length);
    builder.append(Math.max(start, end - line.length), end, line);
    if (index < lines.length - 1) builder.append(end, next, '\n');
    start = next;
  }
  return indent ?? '';
}

/** Walks the value and its spelling together. Folding changes only blanks, so all else lands exactly. */
function align(host: string, scalar: Scalar<string>, start: number, end: number, builder: MappedTextBuilder): void {
  const { value } = scalar;
  const escapes = scalar.type === 'QUOTE_DOUBLE';
  const blankAt = (at: number): number =>
    (escapes ? QUOTED_BLANK : BLANK).exec(host.slice(at, at + 6))?.[0].length ?? 0;
  let at = start;
  for (let index = 0; index < value.length; index++) {
    let character = value.charAt(index);
    let length = blankAt(at);
    if (!BLANK.test(character)) {
      for (; length > 0 && at < end; length = blankAt(at)) at += length;
      if (escapes && host[at] === '\\') length = ESCAPE_LENGTHS[host[at + 1] ?? ''] ?? 2;
      else length = scalar.type === 'QUOTE_SINGLE' && character === "'" ? 2 : 1;
      if (length === ESCAPE_LENGTHS['U'] && !host.startsWith('0000', at + 2)) character += value.charAt(++index);
    }
    const next = Math.min(end, at + length);
    builder.append(at, next, character);
    at = next;
  }
}
