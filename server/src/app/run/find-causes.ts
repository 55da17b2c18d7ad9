import { kindOf } from '../../engine/check/kind';
import { throwIfCancelled } from '../../engine/errors';
import { actsOfCalls, actsOfChanges, actsOfRequests, type TracedChange } from '../../engine/run/causes/acts';
import { causeOf } from '../../engine/run/causes/cause-of';
import { ScriptLines } from '../../engine/run/causes/script-lines';
import type { Act } from '../../engine/run/causes/trace';
import type { Cause } from '../../engine/run/effects';
import { unfold, type Folded } from '../../engine/run/folding';
import type { OtherNames } from '../../engine/run/next-actions';
import type { OutsideEffects } from '../../engine/run/outside';
import { statIfPresent } from '../../host/files/paths';
import { readSourceFile } from '../../host/files/source-file';
import { runTraced, type Rerun, type TracedRun } from './traced-run';

export interface Effects<Changed> extends OutsideEffects {
  readonly changes: readonly Changed[];
}

/** Makes the traced rerun for these effects. A text says why it failed. */
export function traceEffects(
  rerun: Rerun,
  { changes, requests }: Effects<Folded<TracedChange>>,
): Promise<TracedRun | string> {
  return runTraced(rerun, {
    changes: unfold<TracedChange>(changes),
    hasRequests: requests.length > 0,
    followsSends: requests.some(({ outcome }) => outcome === 'held'),
  }).catch((error: unknown) => (error instanceof Error ? error.message : String(error)));
}

/**
 * Gives any refused run its causes: each change, call and held request comes back with the line and the program
 * that made it, as far as a traced rerun shows them. `notes` say what went wrong with that rerun.
 */
export async function findCauses<Changed extends Folded<TracedChange>>(
  rerun: Rerun,
  { changes, calls, requests }: Effects<Changed>,
  tracing = traceEffects(rerun, { changes, calls, requests }),
): Promise<Effects<Changed> & { readonly notes: readonly string[]; readonly otherNames?: OtherNames }> {
  const [all, traced] = [unfold<TracedChange>(changes), await tracing];
  throwIfCancelled(rerun.sandbox.signal);
  if (typeof traced === 'string') {
    return { changes, calls, requests, notes: [`No line could be looked for, since the traced run failed. ${traced}`] };
  }

  const { trace, held } = traced;
  const exists = remembering((file: string) => statIfPresent(file) !== undefined);
  const { acts: ofChanges, otherNames } = actsOfChanges(trace, all, exists);
  const [ofCalls, ofRequests] = [actsOfCalls(trace, calls), actsOfRequests(trace, requests, held)];
  const linesOf = remembering(readScript);
  const caused = (act: Act | undefined): { cause?: Cause } => {
    const cause = act && causeOf(act, linesOf, exists);
    return cause ? { cause } : {};
  };
  const made = (act: Act | undefined): { cause?: Cause; program?: string[] } => ({
    ...caused(act),
    ...(act?.program.length && { program: rerun.mask.words(act.program) }),
  });
  const isMissed =
    all.some((change) => !ofChanges.get(change)) ||
    calls.some((call) => call.effect === 'changes' && !ofCalls.get(call)) ||
    requests.some((request) => request.outcome === 'held' && !ofRequests.get(request));
  return {
    changes: changes.map((change) => ({
      ...change,
      ...made(ofChanges.get(change)),
      ...(change.inside && { inside: change.inside.map((inner) => ({ ...inner, ...made(ofChanges.get(inner)) })) }),
    })),
    calls: calls.map((call) => ({ ...call, ...caused(ofCalls.get(call)) })),
    requests: requests.map((request) => ({ ...request, ...made(ofRequests.get(request)) })),
    notes: isMissed ? [whyMissed(traced)] : [],
    otherNames,
  };
}

function whyMissed({ record }: TracedRun): string {
  const why = record.timedOut
    ? 'ran out of time before it had done'
    : `ended with exit ${record.exitCode}, and did not do`;
  return `A line may be missing, since the traced run ${why} all that the first one did.`;
}

function readScript(file: string): ScriptLines | undefined {
  const source = readSourceFile(file, true);
  return source.kind === 'text' && kindOf(file, source.text)?.language === 'shell'
    ? new ScriptLines(source.text)
    : undefined;
}

function remembering<Key, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, { readonly value: Value }>();
  return (key) => {
    const { value } = known.get(key) ?? { value: work(key) };
    known.set(key, { value });
    return value;
  };
}
