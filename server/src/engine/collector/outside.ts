import type { OutsideAction, OutsideEffects } from '../run/outside';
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

/** Most legs ask the same things, and only the one that decided has their lines. */
function distinct<Item extends OutsideAction>(items: readonly Item[]): Item[] {
  const byText = new Map<string, Item>();
  for (const item of items) {
    const text = JSON.stringify({ ...item, cause: undefined, program: undefined });
    if (!byText.get(text)?.cause) byText.set(text, item);
  }
  return [...byText.values()];
}
