import { detach } from './reported-run';

/** A row of a diff, or two values side by side. pytest's `+  where` lines only say how a value was got. */
const DIFFERENCE = /^[-+] (?! *(?:where|and) )| != /;
const MOST_KEPT = 40;

/** Keeps what an assertion shows of two structures, since its first line often cuts them short. */
export function keepDifference(kept: string[], text: string): void {
  if (kept.length < MOST_KEPT && DIFFERENCE.test(text.trim())) kept.push(detach(text.trim()));
}
