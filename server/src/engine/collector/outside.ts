import type { OutsideEffects } from '../run/outside';
import type { SubjectEvidence } from './evidence';
import { LEGS } from './plan';

/** What the runs without the deploy flag, and the suite's last run, did beyond files. */
export function outsideOf({ legs, gate }: Pick<SubjectEvidence, 'legs' | 'gate'>): OutsideEffects {
  const runs = [...legs.filter(({ name }) => LEGS[name].must === 'not-change'), ...(gate?.runs.slice(-1) ?? [])];
  return {
    calls: distinct(runs.flatMap(({ calls }) => calls)),
    requests: distinct(runs.flatMap(({ requests }) => requests)),
  };
}

/** Most legs ask the same things. */
function distinct<Item>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
