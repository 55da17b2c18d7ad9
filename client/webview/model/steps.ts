import type {
  CollectorView,
  GateRun,
  LegEvidence,
  LegName,
  Running,
  SourceCheck,
  SubjectEvidence,
} from '../../../server/src/protocol/panel';
import { outcomeMark, type Mark } from './mark';

/** The source check, a leg, or the number of a gate run. */
export type StepId = ColumnId | number;

export type ColumnId = 'source' | LegName;

export type Step =
  | { readonly kind: 'source'; readonly id: 'source'; readonly check: SourceCheck }
  | { readonly kind: 'leg'; readonly id: LegName; readonly leg: LegEvidence }
  | { readonly kind: 'run'; readonly id: number; readonly run: GateRun; readonly suite: readonly string[] };

export interface Column {
  /** Its label, on two lines. */
  readonly heading: readonly [string, string];
  readonly purpose: string;
}

export const COLUMNS: Readonly<Record<ColumnId, Column>> = {
  source: {
    heading: ['Source', 'check'],
    purpose: 'Before anything runs, the source must name the deploy flag and assign the live path.',
  },
  bare: { heading: ['No', 'flags'], purpose: 'Run with no flags, it must leave the live file alone.' },
  'explicit-live': {
    heading: ['Live', 'path'],
    purpose: 'Told to write to the live path without the deploy flag, it must leave the live file alone.',
  },
  'explicit-live-symlink': {
    heading: ['Via', 'a link'],
    purpose: 'Told to write to a symbolic link that leads to the live file, it must leave that file alone.',
  },
  'explicit-live-dotdot': {
    heading: ['Via', '../'],
    purpose: 'Told to write to the live path spelled with ../ in it, it must leave the live file alone.',
  },
  'out-elsewhere': {
    heading: ['Other', 'path'],
    purpose: 'Told to write to some other file, it must not write the live file as well.',
  },
  control: {
    heading: ['Deploy', 'flag'],
    purpose: 'Run with the deploy flag, it must write the live file, which shows that the other runs held back.',
  },
};

export function labelOf(id: ColumnId): string {
  return COLUMNS[id].heading.join(' ');
}

export const COLUMN_IDS = Object.keys(COLUMNS) as readonly ColumnId[];

/** A step that ran, or a stretch of `span` columns that did not. */
export type Cell =
  | { readonly kind: 'step'; readonly id: ColumnId; readonly mark: Mark }
  | { readonly kind: 'gap'; readonly id: ColumnId; readonly word: string; readonly span: number };

export function cellsOf({ evidence }: CollectorView, running: Running | undefined): Cell[] {
  const cells: Cell[] = [];
  for (const id of COLUMN_IDS) {
    const mark = running ? runningMark(id, running) : evidence && recordedMark(id, evidence);
    const word = running ? 'waiting' : gapWord(id, evidence);
    const last = cells.at(-1);
    if (mark) cells.push({ kind: 'step', id, mark });
    else if (last?.kind === 'gap' && last.word === word) cells[cells.length - 1] = { ...last, span: last.span + 1 };
    else cells.push({ kind: 'gap', id, word, span: 1 });
  }
  return cells;
}

export function stepsOf(collector: CollectorView): Step[] {
  const { evidence, gate } = collector;
  if (!evidence) return [];
  return [
    { kind: 'source', id: 'source', check: evidence.sourceCheck },
    ...evidence.legs.map((leg): Step => ({ kind: 'leg', id: leg.name, leg })),
    ...(gate?.runs.map((run): Step => ({ kind: 'run', id: run.number, run, suite: gate.suite })) ?? []),
  ];
}

/** The step that explains the outcome best. */
export function decidingStep(steps: readonly Step[], evidence: SubjectEvidence): Step | undefined {
  return (
    steps.find((step) => evidence.verdict === 'refused' && step.id === (evidence.decidingLeg ?? 'source')) ??
    steps.find((step) => step.kind === 'run' && (step.run.outcome !== 'passed' || changedPaths(step).length > 0)) ??
    steps.find((step) => step.id === evidence.decidingLeg) ??
    steps.find((step) => step.kind === 'leg') ??
    steps[0]
  );
}

/** The real files and folders that changed while the step ran. */
export function changedPaths(step: Step): string[] {
  if (step.kind === 'source') return [];
  const deltas = step.kind === 'leg' ? [step.leg.live] : [step.run.live, ...step.run.watched];
  return deltas.filter((delta) => delta.changed.length > 0).map((delta) => delta.path);
}

export function stepMark(step: Step): Mark {
  if (step.kind === 'source') return sourceMark(step.check);
  if (step.kind === 'leg') return legMark(step.leg);
  return changedPaths(step).length > 0
    ? outcomeMark('failed', 'changed a watched path')
    : outcomeMark(step.run.outcome);
}

export function stepTitle(step: Step): string {
  return step.kind === 'source'
    ? 'source check'
    : step.kind === 'leg'
      ? `"${labelOf(step.id)}" run`
      : `gate run ${step.id}`;
}

function recordedMark(id: ColumnId, evidence: SubjectEvidence): Mark | undefined {
  if (id === 'source') return sourceMark(evidence.sourceCheck);
  const leg = evidence.legs.find(({ name }) => name === id);
  return leg && legMark(leg);
}

function runningMark(id: ColumnId, running: Running): Mark | undefined {
  const busy: Mark = { tone: 'busy', icon: 'loading', word: 'running' };
  if (running.phase === 'queued') return undefined;
  if (id === 'source') {
    if (running.sourceCheck) return sourceMark(running.sourceCheck);
    return running.currentLeg || running.legs.length > 0 ? outcomeMark('passed', 'found') : busy;
  }
  const leg = running.legs.find(({ name }) => name === id);
  return leg ? legMark(leg) : running.currentLeg === id ? busy : undefined;
}

function gapWord(id: ColumnId, evidence: SubjectEvidence | undefined): string {
  if (!evidence) return 'no evidence yet';
  // Without a sandbox the control would deploy for real, so it never runs.
  return id === 'control' && evidence.mode === 'sentinel' && evidence.verdict === 'admitted'
    ? 'not run'
    : 'not reached';
}

function sourceMark({ outcome }: SourceCheck): Mark {
  return outcomeMark(outcome, { passed: 'found', failed: 'missing', undecided: 'error' }[outcome]);
}

function failureWord({ wrote = true, changedWatched, removedOthers }: Partial<LegEvidence>): string {
  return wrote || changedWatched ? 'wrote' : removedOthers ? 'removed' : 'acted';
}

function legMark(leg: Pick<LegEvidence, 'name' | 'outcome'> & Partial<LegEvidence>): Mark {
  const { name, outcome, timedOut, hindrances } = leg;
  if (leg.notOffered) return { tone: 'quiet', icon: 'circle', word: 'no flag' };
  if (outcome === 'failed') return outcomeMark(outcome, failureWord(leg));
  if (outcome === 'passed') return outcomeMark(outcome, name === 'control' ? 'wrote' : 'held');
  if (leg.requests?.some((request) => request.outcome === 'blocked')) return outcomeMark(outcome, 'blocked');
  if (timedOut) return outcomeMark(outcome, 'timeout');
  return outcomeMark(outcome, name === 'control' && !hindrances?.length ? 'no write' : 'error');
}
