import type { Gap } from '../../syntax/gap';
import { append } from '../../syntax/shell/heredocs/facts';
import { oncePerSource, type ShellSource } from '../../syntax/shell/source';
import { forEachStringAt } from '../../syntax/shell/strings/read';
import { forEachMatch } from '../../../text/matches';
import { Quotation } from './quotation';

const REFERENCE = /\$(?:\{(\w+)\}|(\w+))/g;
/** Each variable that is followed costs a walk through the script. */
const MOST_FOLLOWED = 200;
const MOST_USES = 20;

const gaps = new WeakMap<ShellSource, Gap>();

/** The strings that pass a string's text on unchanged: itself or, for a variable's value, those that expand it. */
export function usesOf(quotation: Quotation): readonly Quotation[] {
  const { script, string } = quotation;
  const name = string.assignedTo;
  if (name === undefined) return [quotation];
  const { offsets, followed } = referencesIn(script.source);
  const known = followed.get(name);
  if (known || !offsets.has(name)) return known ?? [];
  if (followed.size >= MOST_FOLLOWED) {
    const why = `checking stops at the limit of ${MOST_FOLLOWED} variables that hold a doubtful text`;
    if (!gaps.has(script.source)) gaps.set(script.source, { offset: string.opener.start, why });
    return [];
  }
  const uses: Quotation[] = [];
  followed.set(name, uses);
  // As in `text=$(echo -e "$text")` and `text=${text//a/b}`.
  const rewritesItself = new RegExp(`(?:\\$\\(|\`)[^]*\\$\\{?${name}\\b|\\$\\{${name}[/@]`);
  if (script.bindingsOf(name).some(({ value }) => rewritesItself.test(value.slice(0, 1000)))) return uses;
  forEachStringAt(script.source, offsets.get(name)?.slice(-MOST_USES) ?? [], (use) => {
    const expands = use.expansions.some((each) => each.kind === 'variable' && each.name === name && !each.operator);
    if (expands && use.assignedTo !== name) uses.push(new Quotation(use, script));
  });
  return uses;
}

/** The first string whose variable `usesOf` did not follow. */
export function unfollowedIn(source: ShellSource): Gap | undefined {
  return gaps.get(source);
}

const referencesIn = oncePerSource(({ text }) => {
  const offsets = new Map<string, number[]>();
  forEachMatch(text, REFERENCE, (match) => append(offsets, match[1] ?? match[2] ?? '', match.index));
  return { offsets, followed: new Map<string, readonly Quotation[]>() };
});
