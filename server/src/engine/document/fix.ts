import type { Finding } from '../rules/rule';
import type { TextEdit } from '../text/edits';

export type FixLevel = 'safe' | 'unsafe';

/** The edits of one pass: each finding's best allowed fix, unless it touches one already taken. */
export function chooseFixes(findings: readonly Finding[], level: FixLevel): { edits: TextEdit[]; count: number } {
  // An `info` finding looks deliberate, so it is mended only on request, in the editor.
  const fixes = findings.flatMap(({ severity, fixes: offered }) =>
    severity === 'info' ? [] : (offered?.find((fix) => fix.safety === 'safe' || level === 'unsafe') ?? []),
  );
  const ranged = fixes
    .map(({ edits }) => ({
      edits,
      start: edits.reduce((least, edit) => Math.min(least, edit.start), Infinity),
      end: edits.reduce((most, edit) => Math.max(most, edit.end), 0),
    }))
    .sort((first, second) => first.start - second.start);

  const taken: (readonly TextEdit[])[] = [];
  let reached = -1;
  for (const { edits, start, end } of ranged) {
    if (edits.length === 0 || start <= reached) continue;
    taken.push(edits);
    reached = end;
  }
  return { edits: taken.flat(), count: taken.length };
}
