import type { Finding } from './rules/rule';
import { applyEdits, type TextEdit } from '../text/edits';
import { lastAtOrBefore, type Span } from '../text/span';

export type FixLevel = 'safe' | 'unsafe';

export interface FixedText {
  readonly text: string;
  readonly fixes: number;
  /** Those that the text still has. */
  readonly findings: readonly Finding[];
  /** The edits of each pass, whose offsets index the text that the pass before left. */
  readonly passes: readonly (readonly TextEdit[])[];
}

/** A finding, and the fix that was chosen for it. The span is that of the fix's edits. */
interface Choice extends Span {
  readonly finding: Finding;
  readonly title: string;
  readonly edits: readonly TextEdit[];
}

// One fix can uncover the next, as when a repaired terminator brings the rest of a script back into view.
const MAX_PASSES = 100;

/** Applies fixes until none is left. One that leaves its finding standing is taken back, and not tried again. */
export async function fixUntilSettled(
  original: string,
  level: FixLevel,
  findingsIn: (text: string) => Promise<readonly Finding[]>,
): Promise<FixedText> {
  let [text, fixes] = [original, 0];
  let findings = await findingsIn(text);
  const passes: TextEdit[][] = [];
  const useless = new Set<string>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const choices = choose(findings, level, (choice) => !useless.has(identityOf(choice, text)));
    if (choices.length === 0) break;
    const edits = choices.flatMap((choice) => choice.edits);
    const next = applyEdits(text, edits);
    const left = await findingsIn(next);
    const failed = stillStanding(choices, edits, left);
    for (const choice of failed) useless.add(identityOf(choice, text));
    if (failed.length > 0) continue;
    [text, findings] = [next, left];
    fixes += choices.length;
    passes.push(edits);
  }
  return { text, fixes, findings, passes };
}

/** The choices of one pass: each finding's best allowed fix, unless it touches one already taken. */
function choose(findings: readonly Finding[], level: FixLevel, isWorthTrying: (choice: Choice) => boolean): Choice[] {
  // An `info` finding looks deliberate, so it is mended only on request, in the editor.
  const candidates = findings.flatMap((finding) => {
    const allowed = finding.fixes?.filter(({ safety }) => safety === 'safe' || level === 'unsafe') ?? [];
    const choices = allowed.map(({ title, edits }) => ({
      finding,
      title,
      edits,
      start: edits.reduce((least, edit) => Math.min(least, edit.start), Infinity),
      end: edits.reduce((most, edit) => Math.max(most, edit.end), 0),
    }));
    return finding.severity === 'info' ? [] : (choices.find(isWorthTrying) ?? []);
  });
  const taken: Choice[] = [];
  for (const choice of candidates.sort((first, second) => first.start - second.start)) {
    if (choice.edits.length > 0 && choice.start > (taken.at(-1)?.end ?? -1)) taken.push(choice);
  }
  return taken;
}

/** It holds no offset, since other fixes move a finding. */
function identityOf({ finding: { rule, span }, title }: Choice, text: string): string {
  return `${rule}\n${title}\n${text.slice(span.start, Math.min(span.end, span.start + 200))}`;
}

/** The choices whose rule still reports the place that it reported before the edits. */
function stillStanding(choices: readonly Choice[], edits: readonly TextEdit[], left: readonly Finding[]): Choice[] {
  const moved = offsetsAfter(edits);
  // An escape can hand a span on to an inner shell, whose finding the next pass mends.
  const placeOf = ({ rule, nesting }: Finding, at: number): string => `${rule} ${nesting} ${at}`;
  const places = new Set(left.flatMap((each) => (each.severity === 'info' ? [] : placeOf(each, each.span.start))));
  return choices.filter(({ finding }) => moved(finding.span.start).some((at) => places.has(placeOf(finding, at))));
}

/** Where the character at an offset went: nowhere if it was replaced, and to either side of what is inserted there. */
function offsetsAfter(edits: readonly TextEdit[]): (offset: number) => number[] {
  const sorted = edits.toSorted((first, second) => first.start - second.start || first.end - second.end);
  const starts = sorted.map(({ start }) => start);
  let total = 0;
  const shifts = sorted.map(({ start, end, text }) => (total += text.length - (end - start)));
  return (offset) => {
    const last = lastAtOrBefore(starts, offset);
    if ((sorted[last]?.end ?? 0) > offset) {
      return starts[last] === offset && sorted[last]?.text ? [offset + (shifts[last - 1] ?? 0)] : [];
    }
    return [offset + (shifts[last] ?? 0), offset + (shifts[lastAtOrBefore(starts, offset - 1)] ?? 0)];
  };
}
