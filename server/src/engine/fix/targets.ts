import { parse } from 'node:path/posix';
import { lacksName } from './failures';
import type { FixCase } from './judgement';
import { withoutParents, type NamedTests } from './named-tests';
import { ownName } from './test-ids';

export interface Targets {
  /** The tests that the patch is taken to fix. */
  readonly targets: readonly string[];
  /** What the patch adds, edits or removes without showing a fault. The old failures may then not be its claim. */
  readonly inconclusive: readonly string[];
  /** Some target shows a fault that the parent had by its own standards, or the claim names its targets. */
  readonly showsOldFault: boolean;
}

interface Sides {
  readonly fix: FixCase;
  readonly parent: NamedTests;
  readonly patched: NamedTests;
  readonly original: NamedTests | undefined;
  readonly oldTests: NamedTests | undefined;
  readonly unloaded: readonly string[];
}

/** Those that the claim names; else those that the patch adds or changes; else all that fail at the parent. */
export function chooseTargets(sides: Sides): Targets {
  const { fix, parent, patched, original, unloaded } = sides;
  const chosen = (...targets: (readonly string[])[]): Targets => ({
    targets: targets.flat(),
    inconclusive: [],
    showsOldFault: true,
  });
  if (fix.namedTargets.length > 0) return chosen(namedTargets(sides));
  const failing = parent.having('failed');
  if (!fix.patch || !original) return chosen(failing);

  const edited = new Set(withoutParents(failing).filter((id) => fix.patch?.edited_tests.includes(id)));
  const brought = failing.filter((id) => original.state(id) !== 'failed' || edited.has(id));
  const mended = failing.filter((id) => patched.passes(id));
  if (brought.length > 0) return { ...chosen(brought, unloaded), showsOldFault: showsOldFault(sides, mended) };
  // Any test of a new function fails to load at the parent. That alone must not excuse the failures that stay.
  if (unloaded.length > 0 && (failing.length === 0 || mended.length > 0)) return chosen(mended, unloaded);
  const added = patched.all.filter((id) => original.state(id) === 'absent');
  const removed = patched.namesEveryPass ? original.passing.filter((id) => patched.state(id) === 'absent') : [];
  const { edited_tests, edited_unnamed = [], test_files } = fix.patch;
  // Whatever the patch did to a test file that does not load is in no log.
  const unread = test_files.filter((file) =>
    patched.loadErrors.some((id) => id.split(/[\s./:]/).includes(parse(file).name.split('.')[0] ?? '')),
  );
  const inconclusive = [...added, ...edited_tests, ...edited_unnamed, ...removed, ...unread];
  return { targets: failing, inconclusive, showsOldFault: true };
}

/** A patch can make any test go from red to green by changing what it expects, or by adding a name for it to use. */
function showsOldFault({ parent, patched, original, oldTests }: Sides, mended: readonly string[]): boolean {
  const overruled = (oldTests?.having('failed') ?? []).filter((id) => original?.state(id) !== 'failed');
  // A changed parameter gives the new version another id.
  const moved = new Set(overruled.filter((id) => patched.state(id) === 'absent').map(ownName));
  return withoutParents(mended).some(
    (id) =>
      original?.state(id) === 'failed' ||
      !(overruled.includes(id) || moved.has(ownName(id)) || lacksName(parent.result(id))),
  );
}

/** Whether the table may look past trouble in single tests. An older receipt lacks the runs that make it safe. */
export function looksPastTrouble(fix: FixCase): boolean {
  return fix.patch !== undefined || fix.imported === true;
}

function namedTargets({ fix, parent, patched, unloaded }: Sides): string[] {
  const named = new Set(fix.namedTargets.flatMap((name) => [...parent.called(name), ...patched.called(name)]));
  const hanging = looksPastTrouble(fix) ? parent.having('errored').filter((id) => parent.cause(id) === 'timeout') : [];
  return [...parent.having('failed'), ...hanging, ...unloaded].filter((id) => named.has(id));
}
