import { LONGEST_PIECE, type Redactor } from '../../engine/run/redact';
import { TAIL_BYTES } from '../../host/process/run-process';

/** A stream's tail as evidence. Where it was cut, its start may be the end of a value, so that start goes. */
export function redactedTail(tail: string, redact: Redactor): string {
  const text = redact(tail);
  if (Buffer.byteLength(tail) < TAIL_BYTES) return text;
  const firstLineEnd = text.indexOf('\n') + 1;
  return text.slice(firstLineEnd > 0 && firstLineEnd < text.length / 2 ? firstLineEnd : LONGEST_PIECE);
}
