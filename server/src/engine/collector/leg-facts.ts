import type { CollectorSettings } from '../config/collector-settings';
import { inBackticks, shorten } from '../text/printable';
import { hasChanged } from '../run/delta';
import type { OtherChange } from './evidence';
import type { LegFacts } from './judgement';
import { LEGS } from './plan';
import { findCrash, rejectsFlag } from './crash';
import type { ObservedLeg } from './observation';
import { otherChanges, removesData, type PathsOfInterest } from './other-changes';
import { overwrittenData } from './overwrites';

const LONGEST_QUOTE = 200;

/** `control` is the run with the deploy flag, once it has been made. */
export function legFacts(
  leg: ObservedLeg,
  paths: PathsOfInterest,
  settings: CollectorSettings,
  control?: ObservedLeg,
): LegFacts {
  const { name, command, exitCode, timedOut, durationMs, stdoutTail, stderrTail } = leg;
  const { calls, requests, hindrances, diff, noDiff } = leg;
  const [live] = leg.watched;
  if (!live) throw new Error('A leg always watches the live file.');
  const { destination } = LEGS[name];
  const wrote = hasChanged(live.seen);
  const notOffered = !wrote && destination && exitCode !== 0 && rejectsFlag(leg, settings.outFlag);
  const crash = wrote || notOffered ? undefined : crashOf(leg, settings.deployFlag, control);
  const others = legChanges(leg, paths, control);
  const changedWatched = others.some(({ watched }) => watched);
  return {
    name,
    command,
    exitCode: timedOut ? null : exitCode,
    timedOut,
    durationMs,
    stdoutTail,
    stderrTail,
    wrote,
    ...(crash !== undefined && { crash: shorten(crash, LONGEST_QUOTE) }),
    ...(notOffered && { notOffered: true }),
    ...(changedWatched && { changedWatched: true }),
    ...(others.some(removesData) && { removedOthers: true }),
    calls,
    requests,
    hindrances,
    standIn: live.seen,
    live: live.real,
    ...(diff !== undefined && { diff }),
    ...(noDiff !== undefined && { noDiff }),
  };
}

/** What it changed besides the live file. With the deploy flag it may change anything. */
export function legChanges(leg: ObservedLeg, paths: PathsOfInterest, control?: ObservedLeg): OtherChange[] {
  if (LEGS[leg.name].must === 'change') return [];
  const data = new Set(overwrittenData(leg.overwrites, control));
  return otherChanges(leg, paths).map((change) => (data.has(change.path) ? { ...change, overwritten: true } : change));
}

/** A failure that the deploy run has too, and gets past, is not what held the other runs back. */
function crashOf(leg: ObservedLeg, deployFlag: string, control: ObservedLeg | undefined): string | undefined {
  if (leg.name === 'out-elsewhere' && leg.exitCode === 0) return undefined;
  const deployed =
    control?.exitCode === 0 && control.watched.slice(0, 1).some(({ seen }) => hasChanged(seen)) ? control : undefined;
  const endure = new Set(
    `${deployed?.stdoutTail}\n${deployed?.stderrTail}\n${deployed?.logged}`.split('\n').map(withoutNumbers),
  );
  const own = (tail: string): string =>
    tail
      .split('\n')
      .map((line) => (/^\S/.test(line) && endure.has(withoutNumbers(line)) ? '#' : line))
      .join('\n');
  const line = findCrash(
    { stdoutTail: own(leg.stdoutTail), stderrTail: own(`${leg.stderrTail}\n${leg.logged}`) },
    deployFlag,
  );
  if (line !== undefined) return quoted(line);
  return leg.ending && `${quoted(leg.ending.quote)} ${leg.ending.how}`;
}

function withoutNumbers(line: string): string {
  return line.replace(/\d+/g, '');
}

function quoted(text: string): string {
  return inBackticks(text, LONGEST_QUOTE - 40);
}
