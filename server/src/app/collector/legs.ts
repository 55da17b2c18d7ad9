import { readFileSync } from 'node:fs';
import path from 'node:path';
import { legFacts } from '../../engine/collector/leg-facts';
import type { ObservedLeg } from '../../engine/collector/observation';
import { otherChanges, type PathsOfInterest } from '../../engine/collector/other-changes';
import { overwritesOf } from '../../engine/collector/overwrites';
import { hasChanged } from '../../engine/run/delta';
import type { LegName, Reading } from '../../engine/collector/evidence';
import { LOG_FILE, loggedBy } from '../../engine/run/logs';
import { endsProbe, legOutcome } from '../../engine/collector/judgement';
import type { PlannedRun, ReadContents, RunRecord } from '../../engine/run/plan';
import { whyPrivate } from '../run/secrets';
import { statIfPresent } from '../../host/files/paths';
import { SMALL_FILE_BYTES } from '../../host/files/file-digest';
import type { Sandbox } from '../../host/sandbox/sandbox';
import { traceEnding } from './endings';
import { guardedPaths } from './guarded-paths';
import type { ProbeRequest } from './request';
import { runPlan } from '../run/run-plan';
import { planLegs, type ProbeSetup } from './probe-setup';
import { putBackIn } from '../run/watch/from-changes';
import { hindranceOf } from '../../engine/run/outside';
import { printed } from '../../engine/run/unfinished';

export interface RanLegs {
  readonly legs: readonly ObservedLeg[];
  /** The run behind each leg. */
  readonly runs: ReadonlyMap<LegName, PlannedRun<LegName>>;
  readonly paths: PathsOfInterest;
}

/** Runs the legs in order, until one decides. */
export async function runLegs(sandbox: Sandbox, setup: ProbeSetup, request: ProbeRequest): Promise<RanLegs> {
  const { signal, onProgress } = request;
  const { live, collector, mask } = setup;
  const { runs, paths } = planLegs(sandbox, setup);
  const [legs, runOfLeg] = [new Map<LegName, ObservedLeg>(), new Map<LegName, PlannedRun<LegName>>()];
  let current: PlannedRun<LegName> | undefined;
  let isDecided = false;
  let guarded: readonly string[] | undefined;

  const onStart = (run: PlannedRun<LegName>): void => {
    if (run.name !== current?.name) onProgress?.({ kind: 'leg-started', name: run.name });
    current = run;
  };
  const onFinish = async (record: RunRecord<LegName>, contents: ReadContents): Promise<void> => {
    const missed = missedInCopy(record.stderrTail, sandbox, live);
    const hindrances = missed ? [...record.hindrances, printed(missed)] : record.hindrances;
    const changes = [...record.changes, ...putBackIn(paths.watched, record.reopened ?? [])];
    const mayHarm =
      record.rule.must === 'not-change' && otherChanges(record, paths).some(({ path: file }) => !LOG_FILE.test(file));
    if (mayHarm) guarded ??= await guardedPaths(collector, signal);
    const leg = {
      ...record,
      changes,
      hindrances,
      ...(await diffOf(record, sandbox, setup)),
      overwrites: mayHarm ? overwritesOf(record, contents, guarded ?? []) : { guarded: [], replaced: [] },
      logged: mask.text(loggedBy(record, contents).join('\n')),
    };
    isDecided = endsProbe(legFacts(leg, paths, collector.settings), sandbox.mode);
    // A run from other starting conditions stands for its leg only if it decides.
    if (current && (isDecided || (current.cwd === setup.cwd && current.startsWithout === undefined))) {
      legs.set(leg.name, leg);
      runOfLeg.set(leg.name, current);
    }
    const isFinished = isDecided || current === runs.findLast(({ name }) => name === leg.name);
    const facts = isFinished && legFacts(legs.get(leg.name) ?? leg, paths, collector.settings);
    if (facts) onProgress?.({ kind: 'leg-finished', leg: { ...facts, outcome: legOutcome(facts, sandbox.mode) } });
  };
  await runPlan({ runs, endsAfter: () => isDecided }, sandbox, {
    mask,
    signal,
    onStart,
    onRepeat: () => undefined,
    onFinish,
  });

  for (const run of isDecided ? [] : runOfLeg.values()) {
    const leg = legs.get(run.name);
    if (leg && !hindranceOf(leg))
      legs.set(run.name, { ...leg, ending: await traceEnding(run, leg, { sandbox, setup, signal }) });
  }
  return { legs: [...legs.values()], runs: runOfLeg, paths };
}

/** For a forbidden write of text. The real file stands in for the copy's old bytes while their digests agree. */
async function diffOf(
  { rule, watched: [live] }: RunRecord,
  sandbox: Sandbox,
  { mask, cwd }: ProbeSetup,
): Promise<Pick<ObservedLeg, 'diff' | 'noDiff'>> {
  if (!live || rule.must === 'change' || !hasChanged(live.seen)) return {};
  const { seen, real } = live;
  const noDiff = whyPrivate(seen.path, cwd);
  if (noDiff) return { noDiff };
  const digestOf = (reading: Reading): string | undefined => (reading.exists ? reading.sha256 : undefined);
  const before = digestOf(seen.before) === digestOf(real.after) && contentOf(seen.path, seen.before);
  const after = contentOf(sandbox.pathOutside(seen.path, 'follow'), seen.after);
  if (!before || !after) return {};
  const { diffTexts } = await import('../../engine/run/text-diff');
  return { diff: diffTexts(before, after, { file: seen.path, mask })?.diff || undefined };
}

/** Empty for an absent file, and absent for one that is too large to compare or cannot be read. */
function contentOf(file: string, reading: Reading): Uint8Array | undefined {
  if (!reading.exists) return new Uint8Array();
  try {
    return reading.sha256 !== '' && reading.bytes <= SMALL_FILE_BYTES ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

/** Without a sandbox, the line that misses a file which the copy lacks and the real machine has. */
function missedInCopy(stderr: string, { pathInside, copies }: Sandbox, live: string): string | undefined {
  if (!copies) return undefined;
  const root = pathInside(path.parse(live).root).replace(/[\\/]$/, '');
  const missed = stderr.split('\n').filter((line) => line.includes('No such file or directory'));
  return missed
    .find((line) => {
      const real = line.split(root)[1]?.split(/['":]/, 1)[0];
      return real !== undefined && !copies.get(real) && statIfPresent(real) !== undefined;
    })
    ?.replaceAll(root, '');
}
