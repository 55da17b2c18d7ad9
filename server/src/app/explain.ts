import { BAD_PROJECT_FILE, NOT_ANALYSED } from '../engine/check/notices';
import { UsageError } from '../engine/errors';
import { RULES } from '../engine/check/rules/catalogue';
import type { RuleDoc } from '../engine/check/rules/rule';
import { didYouMean } from '../engine/text/nearest';
import { FIX_REASONS } from '../engine/fix/reasons';
import { PROBE_REASONS, WATCHED_PATH_CHANGED } from '../engine/collector/reasons';
import { REHEARSAL_REASONS } from '../engine/rehearse/reasons';
import type { ReasonDoc } from '../engine/reason-doc';
import { RUN_REASONS } from '../engine/test-log/reasons';
import { WIRING_REASONS } from '../engine/wiring/reasons';

export type Explanation = ({ readonly kind: 'rule' } & RuleDoc) | ({ readonly kind: 'reason' } & SharedReason);

type GivenReason = ReasonDoc & { readonly givenBy: string };

/** Commands share some ids. `also` holds what the id means for the later ones. */
type SharedReason = GivenReason & { readonly also?: readonly GivenReason[] };

const REASONS_BY_GIVER: Readonly<Record<string, readonly ReasonDoc[]>> = {
  'the probe': Object.values(PROBE_REASONS),
  'a rehearsal': Object.values(REHEARSAL_REASONS),
  'the gate': [WATCHED_PATH_CHANGED],
  'the classifier': Object.values(RUN_REASONS),
  'verify-fix': Object.values(FIX_REASONS),
  wiring: Object.values(WIRING_REASONS),
  'the editor': [NOT_ANALYSED, BAD_PROJECT_FILE],
};

export function allExplanations(): Explanation[] {
  const reasons = new Map<string, SharedReason>();
  for (const [givenBy, docs] of Object.entries(REASONS_BY_GIVER)) {
    for (const doc of docs) {
      const [first, given] = [reasons.get(doc.id), { givenBy, ...doc }];
      reasons.set(doc.id, first ? { ...first, also: [...(first.also ?? []), given] } : given);
    }
  }
  return [
    ...RULES.map((rule) => ({ kind: 'rule' as const, ...rule })),
    ...[...reasons.values()].map((reason) => ({ kind: 'reason' as const, ...reason })),
  ];
}

/** A rule is also found without its family, as `unterminated`. */
export function explanationOf(id: string): Explanation {
  const all = allExplanations();
  const found = all.find((each) => each.id === id) ?? all.find((each) => each.id.endsWith(`/${id}`));
  if (found) return found;
  const ids = all.map((each) => each.id);
  throw new UsageError(`There is no rule or reason "${id}".${didYouMean(id, ids)}`);
}
