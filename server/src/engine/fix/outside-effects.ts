import type { Call, Change, NextAction, ServiceRequest } from '../run/effects';
import type { RunRecord, ServiceAccess } from '../run/plan';
import { suiteActions } from '../run/next-actions';

/** How the tests ran, and what they did beyond their checkout. It is signed. */
export interface Isolation extends ServiceAccess {
  /** Without a sandbox, nothing else is known. */
  readonly sandbox: boolean;
  /** What they would have changed. Caches and temporary files are left out. */
  readonly changes?: readonly Pick<Change, 'path' | 'kind' | 'from' | 'entries'>[];
  readonly requests?: readonly ServiceRequest[];
  readonly calls?: readonly Call[];
  /** The flags that would let them reach the services that they asked for. */
  readonly actions?: readonly NextAction[];
}

const MOST_LISTED = 200;

/** Each effect is listed once, whichever runs had it. `show` spells a path for the receipt. */
export function sandboxedEffects(
  records: readonly RunRecord[],
  services: ServiceAccess | undefined,
  show: (path: string) => string,
): Isolation {
  const changes = records.flatMap((record) => record.changes);
  const requests = records.flatMap((record) => record.requests);
  return {
    sandbox: true,
    ...services,
    changes: distinct(
      changes.map(({ path, kind, from, entries }) => ({ path: show(path), kind, from: from && show(from), entries })),
      ({ path, kind }) => [path, kind],
    ),
    requests: distinct(requests, ({ service, summary, outcome }) => [service, summary, outcome]),
    calls: distinct(
      records.flatMap(({ calls }) => calls),
      ({ command }) => command,
    ),
    actions: suiteActions({ requests }),
  };
}

function distinct<Item>(items: readonly Item[], keyOf: (item: Item) => readonly string[]): Item[] {
  return [...new Map(items.map((item) => [keyOf(item).join('\0'), item])).values()].slice(0, MOST_LISTED);
}
