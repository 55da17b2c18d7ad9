import type { Classification } from '../../test-log/classification';
import type { Obstacle } from '../judgement';
import { NamedTests } from '../named-tests';
import type { Need } from './hunk';

export const NOT_TRIED: Need = { needed: null, by: [] };
export const MOST_TRIALS = 32;
const MOST_TRIED_ALONE = 16;
const GROUPS = 8;

/**
 * Finds out which hunks the targets need. Many hunks are taken out in groups, and a group that is needed is halved.
 * `tryWithout` gives nothing once there is no time left. A hunk that is not in the result was not tried.
 */
export async function searchHunks<Item>(
  hunks: readonly Item[],
  tryWithout: (group: readonly Item[]) => Promise<Need | undefined>,
): Promise<Map<Item, Need>> {
  const needs = new Map<Item, Need>();
  const groups = split(hunks, hunks.length > MOST_TRIED_ALONE ? GROUPS : hunks.length);
  for (const [index, group] of groups.entries()) {
    const need = index < MOST_TRIALS ? await tryWithout(group) : undefined;
    if (!need) break;
    if ((need.needed === false && need.by.length === 0) || group.length === 1)
      for (const hunk of group) needs.set(hunk, need);
    else groups.push(...split(group, 2));
  }
  return needs;
}

export interface Trial {
  readonly classification: Classification;
  readonly obstacle?: Pick<Obstacle, 'reason'>;
}

export interface Claim {
  readonly targets: readonly string[];
  /** All the tests that pass with the whole patch. */
  readonly passing: readonly string[];
  /** Whether the logs name the tests that pass. */
  readonly byTest: boolean;
  readonly parentHangs: boolean;
  /** Gives a run's tests the ids that the targets have. */
  readonly lineUp: (run: Classification) => Classification;
}

/** What a run without some hunks shows. Code that no longer loads or builds without them needs them too. */
export function needShownBy({ classification, obstacle }: Trial, claim: Claim): Need {
  const { targets, passing, byTest, parentHangs, lineUp } = claim;
  const run = new NamedTests(lineUp(classification));
  const by = targets.filter((id) => (byTest ? !run.passes(id) : run.cause(id) !== undefined));
  const needed = byTest && targets.length > 0 ? by.length > 0 : classification.passed !== true;
  // A trial has a short time limit, which a busy machine can pass too.
  const isLate = needed && classification.reason === 'timeout' && !parentHangs;
  if (isLate || (obstacle && obstacle.reason !== 'setup-failed')) return NOT_TRIED;
  return { needed, by: needed ? by : passing.filter((id) => run.state(id) === 'failed') };
}

function split<Item>(items: readonly Item[], count: number): Item[][] {
  const edge = (index: number): number => Math.floor((index * items.length) / count);
  return Array.from({ length: count }, (_, index) => items.slice(edge(index), edge(index + 1)));
}
