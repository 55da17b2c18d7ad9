import * as z from 'zod/mini';
import { sha256 } from '../../text/digest';
import { plural } from '../../text/printable';
import { listed, ownName } from '../test-ids';

/** One run of changed lines in a patch's code, and whether its targets need it. It is signed. */
export const hunkSchema = z.object({
  /** From the repository's root. */
  path: z.string(),
  /** In the patched file, from 1. A hunk that only removes stands at the line after the gap. */
  line: z.number(),
  endLine: z.number(),
  /** Counts of lines. Both are 0 for a file that is not compared as text. */
  added: z.number(),
  removed: z.number(),
  /** `null` for a hunk that was not tried, or whose run settled nothing. */
  needed: z.nullable(z.boolean()),
  /** The targets that do not pass without it, or if all do, the other tests that were seen to fail. Empty where the logs name no tests. */
  by: z.readonly(z.array(z.string())),
});

export type Hunk = Readonly<z.output<typeof hunkSchema>>;
export type Need = Pick<Hunk, 'needed' | 'by'>;

/** The same for either kind of line end, since git and editors convert them. */
export function textDigest(text: string): string {
  return sha256(text.replaceAll('\r\n', '\n'));
}

/** Such as "needed by test_total". */
export function needPhrase({ needed, by }: Need): string {
  if (needed === null) return 'not tried';
  if (!needed && by.length === 0) return 'no test needs this change';
  // prove names a test by its file.
  const names = by.map((id) => (/^[^\s:[]*(?:\/[^\s:[]*|\.t)$/.test(id) ? id : ownName(id)));
  const tests = listed([...new Set(names)]);
  return needed ? `needed by ${tests || 'the tests'}` : `no target needs this change, but it keeps ${tests} passing`;
}

/** Such as `shop.py:2` or `shop.py:2-5`. */
export function hunkPlace({ path, line, endLine }: Hunk): string {
  return `${path}:${line}${endLine > line ? `-${endLine}` : ''}`;
}

/** Such as "The targets need 1 of 3 hunks, and 1 was not tried." */
export function hunksSummary(hunks: readonly Need[]): string {
  const count = (state: Need['needed']): number => hunks.filter(({ needed }) => needed === state).length;
  const untried = count(null) > 0 ? `, and ${count(null)} ${count(null) === 1 ? 'was' : 'were'} not tried` : '';
  return `The targets need ${count(true)} of ${plural(hunks.length, 'hunk')}${untried}.`;
}

export function hunkSentence({ needed, by }: Need): string {
  if (needed === null) return 'No run shows whether the targets need this change.';
  if (!needed && by.length > 0) return `The targets pass without this change, but this fails: ${listed(by)}.`;
  if (!needed) return 'The targets pass without this change, so they do not show that it is right.';
  return by.length > 0
    ? `Without this change, this does not pass: ${listed(by)}.`
    : 'Without this change, the tests do not pass.';
}
