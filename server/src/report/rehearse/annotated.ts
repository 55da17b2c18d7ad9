import { harmByCause, harmPhrase } from '../../engine/run/by-cause';
import { REHEARSAL_REASONS } from '../../engine/rehearse/reasons';
import type { Rehearsal } from '../../engine/ledger/rehearsal';
import { sha256 } from '../../engine/text/digest';
import type { AnnotatedRun, Annotation, DescribedRule, Place } from '../check/annotation';
import { actionPhrase } from '../../engine/run/outside';
import { placeText, programText } from '../run/origin';

/** `show` words a changed path for the reader, and `place` gives a file's path from the repository's root. */
interface Spellings {
  readonly show: (file: string) => string;
  readonly place: (file: string) => string;
}

const RULES = (['changed-files', 'acted-outside'] as const).map((reason): DescribedRule => {
  const { meaning, why, remedy } = REHEARSAL_REASONS[reason];
  return { id: reason, severity: 'error', summary: meaning, description: `${meaning} ${why}`, remedy };
});

/** An error on each line that did harm. Harm whose line is not known stands on the script as a whole. */
export function annotatedRehearsals(rehearsals: readonly Rehearsal[], spellings: Spellings): AnnotatedRun {
  const undecided = rehearsals.filter(({ verdict }) => verdict === 'indeterminate');
  return {
    rules: RULES,
    annotations: rehearsals.flatMap((rehearsal) => annotationsOf(rehearsal, spellings)),
    undecided: undecided.map((rehearsal) => ({
      message: `${rehearsal.name}: ${[rehearsal.detail, rehearsal.nextStep ?? []].flat().join(' ')}`,
      place: scriptOf(rehearsal, spellings),
    })),
    isComplete: rehearsals.length > 0 && undecided.length === 0,
  };
}

function annotationsOf(rehearsal: Rehearsal, spellings: Spellings): Annotation[] {
  const { name, verdict, runs } = rehearsal;
  const { show, place } = spellings;
  return (verdict === 'refused' && runs[0] ? harmByCause(runs[0]) : []).map((harm) => {
    const changes = harm.changes.map((change) => ({
      ...change,
      path: show(change.path),
      from: change.from && show(change.from),
    }));
    const { cause } = harm;
    const callers = (cause?.callers ?? []).map(({ path, line }) => ({ path: place(path), line }));
    const program = programText(harm);
    const message = [
      `In the rehearsal of ${name}, ${cause ? 'this line' : 'a line that was not found'} ${harmPhrase({ ...harm, changes })}.`,
      ...(callers.length > 0 ? [`It was called from ${callers.map(placeText).join(', from ')}.`] : []),
      ...(program ? [`The program was ${program}.`] : []),
    ];
    return {
      rule: changes.length > 0 ? 'changed-files' : 'acted-outside',
      severity: 'error',
      message: message.join(' '),
      place: cause ? { path: place(cause.path), line: cause.line } : scriptOf(rehearsal, spellings),
      ...(callers.length > 0 && {
        related: callers.map((caller) => ({ message: 'Called from here.', place: caller })),
      }),
      fingerprint: sha256(JSON.stringify([name, changes[0]?.path ?? harm.actions.map(actionPhrase)[0]])),
    };
  });
}

function scriptOf({ files, projectFile }: Rehearsal, { place }: Spellings): Place | undefined {
  const file = files.find(({ role }) => role === 'script')?.path ?? projectFile;
  return file === undefined ? undefined : { path: place(file) };
}
