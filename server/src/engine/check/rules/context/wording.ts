import { printable, shorten } from '../../../text/printable';
import type { Span } from '../../../text/span';
import type { Passage } from './passage';
import { baseName } from '../../syntax/shell/words';

const SIDE = 32;
/** What a cut leaves of a word or of a surrogate pair. */
const BROKEN_START = /^\S{0,12} |^[\udc00-\udfff]/;

/** Users' text as the code part of a message. A backtick would end that part, so a look-alike stands in. */
export function quote(text: string, most = 60): string {
  return `\`${printable(shorten(text.slice(0, 4 * most).replace(/\s*\n\s*/g, ' '), most)).replaceAll('`', 'ˋ')}\``;
}

export function readerOf({ receiver, format }: Passage): string {
  const { kind, program, file, elsewhere } = receiver;
  if (kind === 'shell') return elsewhere === 'host' ? 'the remote shell' : 'the inner shell';
  if (file !== undefined && !baseName(file).includes('$')) return quote(baseName(file), 40);
  if (format === 'nginx') return 'nginx';
  if (file !== undefined) return 'the file';
  return /^[\w.-]{1,30}$/.test(program) && !/^(?:cat|echo|printf)$/.test(program) ? program : 'the reader';
}

/** Such as "nginx gets `Host ;`": the line with `replacement` in the span's place. */
export function outcome(site: Passage, span: Span, replacement = ''): string {
  const { before, after } = site.around(span);
  const lead = before.trimStart();
  const shown = lead.length > SIDE ? `…${lead.slice(-SIDE).replace(BROKEN_START, '')}` : lead;
  const line = shown + replacement + shorten(after.trimEnd(), SIDE);
  return `${readerOf(site)} gets ${line.trim() === '' ? 'an empty line' : quote(line, 100)}`;
}
