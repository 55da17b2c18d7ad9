import type { Gap } from '../syntax/gap';
import { lineAround } from '../../text/span';
import type { ShellBlock } from './block';

const OPENER = /(?<!<)<<-?[ \t]{0,8}\\?["']?([A-Za-z_][\w-]{0,80})/g;
const READS_BODY = /(?:^|[\s;|&("'])(?:cat|tee|ssh|(?:ba)?sh)\s/;
/** How far below its opener a terminator is sought. */
const REACH = 50_000;

/** The first heredoc of a YAML file that lies in none of its blocks. */
export function unreadHeredoc(text: string, blocks: readonly ShellBlock[]): Gap | undefined {
  const read = new Set(
    blocks.flatMap(({ source, map }) =>
      Array.from(source.text.matchAll(/<</g), ({ index }) => map.toHost({ start: index, end: index }).start),
    ),
  );
  for (const { 1: word = '', index } of text.matchAll(OPENER)) {
    if (read.has(index)) continue;
    const lead = text.slice(Math.max(lineAround(text, index).start, index - 200), index);
    if (/(?:^|\s)#/.test(lead)) continue;
    const terminator = new RegExp(`(?:\\n|\\\\n)[ \\t]*${word}(?:\\\\n|["']?[ \\t\\r]*$)`, 'm');
    if (READS_BODY.test(lead) || terminator.test(text.slice(index, index + REACH))) {
      return { offset: index, why: 'it has a heredoc in a place that gateproof does not read as shell' };
    }
  }
  return undefined;
}
