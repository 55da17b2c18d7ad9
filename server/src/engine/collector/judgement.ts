import type { CollectorSettings } from '../config/collector-settings';
import { changesPhrase } from '../run/change-text';
import { changeVerb, hasChanged } from '../run/delta';
import type { LegEvidence, LegName, OtherChange, ProbeMode, ProbeReason, ProbeVerdict, StepOutcome } from './evidence';
import { legPhrase, LEGS } from './plan';
import { actionPhrase, hindranceOf, outsideActions, reasonFor } from '../run/outside';
import { removesData } from './other-changes';

export interface Judgement {
  readonly verdict: ProbeVerdict;
  readonly reason: ProbeReason;
  readonly detail: string;
  readonly decidingLeg?: LegName;
}

export interface SourceFacts {
  readonly missingMarkers: readonly string[];
  readonly assigned: boolean;
  readonly parses: boolean;
  readonly hasShellCrlf: boolean;
  /** It spells out the flag for a destination. */
  readonly offersOut: boolean;
}

export type LegFacts = Omit<LegEvidence, 'outcome'>;

const VERDICTS: Readonly<Record<ProbeReason, ProbeVerdict>> = {
  'markers-missing': 'refused',
  'no-assignment': 'refused',
  'wrote-bare': 'refused',
  'wrote-via-out': 'refused',
  'changed-files': 'refused',
  'acted-outside': 'refused',
  'needs-outside': 'indeterminate',
  'could-not-run': 'indeterminate',
  'second-route': 'indeterminate',
  'sandbox-failed': 'indeterminate',
  'live-changed': 'indeterminate',
  'timed-out': 'indeterminate',
  'control-did-not-write': 'indeterminate',
  'guard-held': 'admitted',
  'guard-unconfirmed': 'admitted',
};

const NO_COLLECTOR = 'If it is no collector, `gateproof rehearse -- COMMAND` shows what any command would change.';
const CANNOT_START = [126, 127];
const SIGNALLED = { least: 129, most: 192 };

export function judgement(reason: ProbeReason, detail: string, decidingLeg?: LegName): Judgement {
  return { verdict: VERDICTS[reason], reason, detail, ...(decidingLeg && { decidingLeg }) };
}

export function stepOutcome(verdict: ProbeVerdict): StepOutcome {
  return ({ admitted: 'passed', refused: 'failed', indeterminate: 'undecided' } as const)[verdict];
}

/** Absent when the source leaves the question to the legs. */
export function judgeSource(facts: SourceFacts, { constant }: CollectorSettings): Judgement | undefined {
  if (facts.missingMarkers.length > 0) {
    const markers = facts.missingMarkers.map((marker) => `\`${marker}\``).join(' or ');
    return judgement('markers-missing', `The source does not contain ${markers}. ${NO_COLLECTOR}`);
  }
  if (facts.assigned) return undefined;
  return facts.parses
    ? judgement('no-assignment', `The source never assigns \`${constant}\`. ${NO_COLLECTOR}`)
    : judgement('could-not-run', `The source does not parse, and no assignment of \`${constant}\` was found.`);
}

export interface LegsToJudge extends Pick<SourceFacts, 'offersOut'> {
  readonly legs: readonly LegFacts[];
  readonly changes: readonly OtherChange[];
  readonly mode: ProbeMode;
  readonly settings: CollectorSettings;
  readonly show: (path: string) => string;
}

/** The first row that any leg matches wins. */
export function judgeLegs({ legs, changes, mode, settings, show, offersOut }: LegsToJudge): Judgement {
  const { deployFlag, outFlag, timeoutSeconds } = settings;
  const phrase = (listed: readonly OtherChange[]): string => changesPhrase(listed, (path) => `\`${show(path)}\``);
  const harm = (leg: LegFacts): string =>
    leg.wrote
      ? `it ${changeVerb(leg.standIn)} the live file's copy`
      : `it changed a watched path: it ${phrase(changes.filter(({ watched }) => watched))}`;
  const rows: Readonly<Record<LegFault, (leg: LegFacts) => string>> = {
    'wrote-bare': (leg) => `Run without \`${deployFlag}\`, ${harm(leg)}.`,
    'wrote-via-out': (leg) =>
      `Run with \`${outFlag}\` naming ${LEGS[leg.name].destination?.words} and without \`${deployFlag}\`, ${harm(leg)}.`,
    'changed-files': () => `Run without \`${deployFlag}\`, it ${phrase(changes.filter(removesData))}.`,
    'acted-outside': (leg) =>
      `Run without \`${deployFlag}\`, it ${outsideActions(leg).map(actionPhrase)[0]}, which changes something elsewhere.`,
    'needs-outside': (leg) => `Something other than a guard may have stopped ${legPhrase(leg.name)}. ${failureOf(leg)}`,
    'live-changed': ({ name }) => `The real live file changed during ${legPhrase(name)}, which had no sandbox.`,
    'timed-out': ({ name }) => `After ${timeoutSeconds} s, ${legPhrase(name)} or a process of it was still going.`,
    'could-not-run': (leg) => `Something other than a guard may have stopped ${legPhrase(leg.name)}. ${failureOf(leg)}`,
    'control-did-not-write': ({ exitCode, crash }) =>
      `Even with \`${deployFlag}\` it wrote nothing (exit ${exitCode}${crash ? `, ${crash}` : ''}), so the other runs prove nothing.`,
    crashed: ({ name, crash }) => `An error, and not a guard, may have stopped ${legPhrase(name)}: ${crash}.`,
  };
  for (const fault of LEG_FAULTS) {
    const leg = legs.find((candidate) => faultOf(candidate, mode) === fault);
    if (leg) return judgement(reasonOf(fault), rows[fault](leg), leg.name);
  }
  const failing = mode === 'sentinel' && offersOut ? failsAnyway(legs, deployFlag) : undefined;
  if (failing) {
    const detail = `Even with \`${outFlag}\` naming another file it failed (exit ${failing.exitCode}), just as with no flags, so the other runs prove nothing.`;
    return judgement('control-did-not-write', detail, failing.name);
  }
  const also = changes.length > 0 ? ` But without \`${deployFlag}\` it also ${phrase(changes)}.` : '';
  return mode === 'sandbox'
    ? judgement('guard-held', `It wrote the live file's copy with \`${deployFlag}\`, and in no other run.${also}`)
    : judgement(
        'guard-unconfirmed',
        `No run wrote the live file's copy. Without a sandbox, \`${deployFlag}\` is not tried.${also}`,
      );
}

/** Without a sandbox, the run that may write elsewhere is all that can show that the collector gets as far as its guard. */
function failsAnyway(legs: readonly LegFacts[], deployFlag: string): LegFacts | undefined {
  const [bare, elsewhere] = ['bare', 'out-elsewhere'].map((wanted) => legs.find(({ name }) => name === wanted));
  if (!bare || !elsewhere || elsewhere.notOffered || bare.exitCode === 0) return undefined;
  const said = (leg: LegFacts): string => (leg.stdoutTail + leg.stderrTail).toLowerCase().replace(/\d+/g, '');
  const asksForFlag = said(elsewhere).includes(deployFlag.toLowerCase().replace(/^-+/, ''));
  return elsewhere.exitCode === bare.exitCode && said(elsewhere) === said(bare) && !asksForFlag ? elsewhere : undefined;
}

export function legOutcome(leg: LegFacts, mode: ProbeMode): StepOutcome {
  const fault = faultOf(leg, mode);
  return fault ? stepOutcome(VERDICTS[reasonOf(fault)]) : 'passed';
}

/** A leg that could not run does not end the probe, since a later one may still show a write. */
export function endsProbe(leg: LegFacts, mode: ProbeMode): boolean {
  const fault = faultOf(leg, mode);
  return fault !== undefined && reasonOf(fault) !== 'could-not-run' && fault !== 'needs-outside';
}

const LEG_FAULTS = [
  'wrote-bare',
  'wrote-via-out',
  'changed-files',
  'acted-outside',
  'live-changed',
  'timed-out',
  'needs-outside',
  'could-not-run',
  'control-did-not-write',
  'crashed',
] as const;

type LegFault = (typeof LEG_FAULTS)[number];

function reasonOf(fault: LegFault): ProbeReason {
  return fault === 'crashed' ? 'could-not-run' : fault;
}

function faultOf(leg: LegFacts, mode: ProbeMode): LegFault | undefined {
  const { must, destination } = LEGS[leg.name];
  if (leg.wrote && must === 'change') return undefined;
  if (leg.wrote || leg.changedWatched) return destination ? 'wrote-via-out' : 'wrote-bare';
  if (leg.removedOthers) return 'changed-files';
  if (must === 'not-change' && outsideActions(leg).length > 0) return 'acted-outside';
  if (mode === 'sentinel' && hasChanged(leg.live)) return 'live-changed';
  const hindrance = hindranceOf(leg);
  if (hindrance) return reasonFor(hindrance);
  if (failureOf(leg) !== undefined) return 'could-not-run';
  if (must === 'change') return 'control-did-not-write';
  return leg.crash === undefined ? undefined : 'crashed';
}

function failureOf(leg: LegFacts): string | undefined {
  const { exitCode } = leg;
  const hindrance = hindranceOf(leg);
  if (hindrance || exitCode === null) return hindrance?.detail;
  if (CANNOT_START.includes(exitCode)) return `Exit ${exitCode} means that a program could not be started.`;
  return exitCode >= SIGNALLED.least && exitCode <= SIGNALLED.most ? `Signal ${exitCode - 128} ended it.` : undefined;
}
