import { isProse } from '../../engine/fix/harness/file-kinds';
import type { FileVersions } from '../../engine/fix/harness/test-text';
import type { Hunk, Need } from '../../engine/fix/hunks/hunk';
import { needShownBy, NOT_TRIED, searchHunks, type Claim } from '../../engine/fix/hunks/search';
import { withoutEdits, type Edit } from '../../engine/fix/hunks/split';
import { MOST_NAMES } from '../../engine/ledger/receipt/fix-statement';
import { commitEntries, storeBlob } from '../../host/checkout/draft-commits';
import type { TreeEntry } from '../../host/checkout/repository';
import { nowMs } from '../../host/clock';
import type { Checkouts } from './checkouts';
import { codeFiles, type CodeFile } from './code-files';
import type { Plan } from './plan';
import type { Repeats } from './repeats';
import { DEFAULT_TIMEOUT_SECONDS } from './request';
import { decoded } from './revision';
import type { Side } from './sides';

export interface HunkTrials extends Claim {
  readonly plan: Plan;
  readonly checkouts: Checkouts;
  readonly side: Side;
  readonly repeats: Repeats;
  /** How long the whole suite took with the patch, and how long the verdict did. */
  readonly suiteMs: number;
  readonly verdictMs: number;
}

export interface TriedHunks {
  readonly hunks: readonly Hunk[];
  /** The patched code, and that code without what may be the fix. Absent when no hunk stands out as that. */
  readonly fix: readonly FileVersions[] | undefined;
}

const LEAST_BUDGET_MS = 120_000;
/** A hunk's absence can bring an endless loop, so a trial may take only so many times as long as the suite. */
const TRIAL_TIME = { factor: 5, leastSeconds: 30 };
const MOST_TESTS_NAMED = 100;

/** Takes each hunk of the code out in turn, and runs the targets. */
export async function tryHunks(trials: HunkTrials): Promise<TriedHunks> {
  const all = await codeFiles(trials.plan);
  // Nobody expects a test to need a changelog.
  const code = all.filter(({ path }) => !isProse(path) || path.endsWith('.txt'));
  const files = code.length > 0 ? code : all;
  const edits = files.flatMap((file) => file.edits);
  // Without its only hunk, the code is the parent's.
  const isWholePatch = edits.length === 1 && all.length === 1;
  const needs = isWholePatch
    ? new Map(edits.map((edit) => [edit, { needed: true, by: trials.targets }]))
    : await search(trials, files);
  const needOf = (edit: Edit): Need => needs.get(edit) ?? NOT_TRIED;
  const hunks = edits.map((edit) => {
    const { undo: _undo, ...place } = edit;
    return { ...place, needed: needOf(edit).needed, by: needOf(edit).by.slice(0, MOST_TESTS_NAMED) };
  });
  const fix = files.flatMap((file) => {
    const kept = file.edits.filter((edit) => needOf(edit).needed !== false);
    const before = kept[0]?.undo ? withoutEdits(file.after ?? '', kept) : file.before;
    return kept.length > 0 ? { path: file.path, before: decoded(before), after: decoded(file.after) } : [];
  });
  return { hunks: hunks.slice(0, MOST_NAMES), fix: hunks.some(({ needed }) => needed) ? fix : undefined };
}

async function search(trials: HunkTrials, files: readonly CodeFile[]): Promise<Map<Edit, Need>> {
  const { plan, checkouts, side, repeats, suiteMs, verdictMs } = trials;
  const deadline = nowMs() + Math.max(LEAST_BUDGET_MS, verdictMs);
  const timeoutSeconds = Math.min(
    plan.request.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    Math.max(TRIAL_TIME.leastSeconds, Math.ceil((TRIAL_TIME.factor * suiteMs) / 1000)),
  );
  const selection = await repeats.provenSelection();
  const edits = files.filter(({ parent, patched }) => !(parent ?? patched)?.submodule).flatMap((file) => file.edits);
  return searchHunks(edits, async (group) => {
    if (nowMs() > deadline) return undefined;
    const first = edits.findIndex((edit) => edit === group[0]) + 1;
    const name = group.length === 1 ? `without-hunk-${first}` : `without-hunks-${first}-${first + group.length - 1}`;
    const commit = await commitWithout(plan, files, new Set(group));
    return needShownBy(
      await checkouts.run({ ...side, commit }, { name, selection, timeoutSeconds, isRepeat: true }),
      trials,
    );
  });
}

async function commitWithout(
  { repository, patched }: Plan,
  files: readonly CodeFile[],
  group: ReadonlySet<Edit>,
): Promise<string> {
  const entries = new Map<string, Pick<TreeEntry, 'mode' | 'object'> | undefined>();
  for (const file of files) {
    const edits = file.edits.filter((edit) => group.has(edit));
    if (edits[0]?.undo && file.patched) {
      const object = await storeBlob(repository.call, Buffer.from(withoutEdits(file.after ?? '', edits), 'latin1'));
      entries.set(file.path, { mode: file.patched.mode, object });
    } else if (edits.length > 0) entries.set(file.path, file.parent);
  }
  return commitEntries(repository.call, patched.commit, entries);
}
