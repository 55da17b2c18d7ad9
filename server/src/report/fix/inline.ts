import { hunkSentence, needPhrase, type Hunk } from '../../engine/fix/hunks/hunk';
import { markdownCode, markdownText } from '../../engine/text/markdown';
import { plural } from '../terminal';

const MOST_TESTS = 10;

/** A CodeLens would draw `$(name)` as an icon. */
export function hunkLens(hunk: Hunk, isStale: boolean): string {
  const phrase = `${needPhrase(hunk)}${hunk.added === 0 && hunk.removed > 0 ? ` (${plural(hunk.removed, 'line')} removed)` : ''}`;
  const mark = isStale ? '○ stale:' : hunk.needed === null ? '?' : hunk.needed ? '✓' : '!';
  return `${mark} ${phrase}`.replaceAll('$(', '$ (');
}

export function hunkHover(hunk: Hunk, verdict: string, isStale: boolean): string {
  const { needed, by } = hunk;
  const more = by.length > MOST_TESTS ? [`- and ${by.length - MOST_TESTS} more`] : [];
  const tests = [...by.slice(0, MOST_TESTS).map((id) => `- ${markdownCode(id)}`), ...more].join('\n');
  return [
    `**${markdownText(hunkLens(hunk, isStale))}**`,
    needed && by.length > 0
      ? `With this change taken out, these tests do not pass:\n\n${tests}`
      : markdownText(hunkSentence(hunk)),
    isStale ? 'The patch was edited since. Verify the fix again.' : `The patch as a whole is ${markdownText(verdict)}.`,
  ].join('\n\n');
}
