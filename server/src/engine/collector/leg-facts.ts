import type { CollectorSettings } from '../config/collector-settings';
import { shorten } from '../text/printable';
import { hasChanged } from '../run/delta';
import type { LegFacts } from './judgement';
import { LEGS } from './plan';
import { findCrash, rejectsFlag } from './crash';
import type { ObservedLeg } from './observation';
import { otherChanges, type PathsOfInterest } from './other-changes';

const LONGEST_QUOTE = 200;

/** `control` is the run with the deploy flag, once it has been made. */
export function legFacts(
  leg: ObservedLeg,
  paths: PathsOfInterest,
  settings: CollectorSettings,
  control?: ObservedLeg,
): LegFacts {
  const { name, command, exitCode, timedOut, durationMs, stdoutTail, stderrTail, connections, diff } = leg;
  const [live] = leg.watched;
  if (!live) throw new Error('A leg always watches the live file.');
  const { must, destination } = LEGS[name];
  const wrote = hasChanged(live.seen);
  const notOffered = !wrote && destination && exitCode !== 0 && rejectsFlag(leg, settings.outFlag);
  const environmentError = leg.environmentError ?? leg.faults[0] ?? (leg.overLimit ? OVER_LIMIT : undefined);
  const crash = wrote || notOffered ? undefined : crashOf(leg, settings.deployFlag, control);
  const changedWatched = must === 'not-change' && otherChanges(leg, paths).some(({ watched }) => watched);
  return {
    name,
    command,
    exitCode: timedOut ? null : exitCode,
    timedOut,
    durationMs,
    stdoutTail,
    stderrTail,
    wrote,
    ...(environmentError !== undefined && { environmentError: shorten(environmentError, LONGEST_QUOTE) }),
    ...(crash !== undefined && { crash: shorten(crash, LONGEST_QUOTE) }),
    ...(notOffered && { notOffered: true }),
    ...(changedWatched && { changedWatched: true }),
    ...(connections > 0 && { blockedConnections: connections }),
    standIn: live.seen,
    live: live.real,
    ...(diff !== undefined && { diff }),
  };
}

const OVER_LIMIT = 'it wrote more than the sandbox holds';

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
  if (leg.ending) return `${quoted(leg.ending.quote)} ${leg.ending.how}`;
  const neededNetwork = leg.connections > 0 && control && !deployed?.connections;
  return neededNetwork ? 'it tried to use the network, which the sandbox blocks' : undefined;
}

function withoutNumbers(line: string): string {
  return line.replace(/\d+/g, '');
}

function quoted(text: string): string {
  return `\`${shorten(text, LONGEST_QUOTE - 40).replaceAll('`', "'")}\``;
}
