import type { Cause, Change } from './effects';
import type { OutsideEffects } from './outside';

export type ConvertPath = (file: string) => string;

export function mapCause<Item extends { readonly cause?: Cause }>(item: Item, convert: ConvertPath): Item {
  if (!item.cause) return item;
  const { path, callers } = item.cause;
  const called = callers && { callers: callers.map((caller) => ({ ...caller, path: convert(caller.path) })) };
  return { ...item, cause: { ...item.cause, path: convert(path), ...called } };
}

/** The files that hold a causing line or one of its callers. */
export function filesOfCause(cause: Cause | undefined): string[] {
  return cause ? [cause, ...(cause.callers ?? [])].map(({ path }) => path) : [];
}

export function mapChange<Item extends Change & { readonly inside?: readonly Change[] }>(
  change: Item,
  convert: ConvertPath,
): Item {
  return {
    ...mapCause(change, convert),
    path: convert(change.path),
    ...(change.from !== undefined && { from: convert(change.from) }),
    ...(change.inside && { inside: change.inside.map((inner) => mapChange(inner, convert)) }),
  };
}

export function mapOutside<Run extends OutsideEffects>(run: Run, convert: ConvertPath): Run {
  return {
    ...run,
    calls: run.calls.map((call) => mapCause(call, convert)),
    requests: run.requests.map((request) => mapCause(request, convert)),
  };
}
