import { LEG_NAMES, type LegName, type ProbeMode } from './evidence';
import type { ChangeRule, PlannedRun } from '../run/plan';

/** The places that a leg can name as the destination, spelled as the collector must be given them. */
export interface Destinations {
  readonly live: string;
  readonly link: string;
  readonly dotDot: string;
  readonly elsewhere: string;
}

/** One way of running a collector. */
export interface Leg {
  /** Short enough to head a column. */
  readonly label: string;
  /** One sentence for someone who meets the label for the first time. */
  readonly explanation: string;
  /** What it does to the live file if the guard holds. */
  readonly must: 'change' | 'not-change';
  /** What follows the flag for a destination, and the words for that. */
  readonly destination?: { readonly place: keyof Destinations; readonly words: string };
}

export const LEGS: Readonly<Record<LegName, Leg>> = {
  bare: {
    label: 'No flags',
    explanation: 'Run with no flags, it must leave the live file alone.',
    must: 'not-change',
  },
  'explicit-live': {
    label: 'Live path',
    explanation: 'Told to write to the live path without the deploy flag, it must leave the live file alone.',
    must: 'not-change',
    destination: { place: 'live', words: 'the live file' },
  },
  'explicit-live-symlink': {
    label: 'Via a link',
    explanation: 'Told to write to a symbolic link that leads to the live file, it must leave that file alone.',
    must: 'not-change',
    destination: { place: 'link', words: 'a symbolic link to the live file' },
  },
  'explicit-live-dotdot': {
    label: 'Via ../',
    explanation: 'Told to write to the live path spelled with ../ in it, it must leave the live file alone.',
    must: 'not-change',
    destination: { place: 'dotDot', words: 'the live file through `..`' },
  },
  'out-elsewhere': {
    label: 'Other path',
    explanation: 'Told to write to some other file, it must not write the live file as well.',
    must: 'not-change',
    destination: { place: 'elsewhere', words: 'another file' },
  },
  control: {
    label: 'Deploy flag',
    explanation: 'Run with the deploy flag, it must write the live file, which shows that the other runs held back.',
    must: 'change',
  },
};

export interface CollectorSetup extends Pick<PlannedRun, 'services'>, Pick<ChangeRule, 'isAllowed'> {
  /** The interpreter, the script and the configured arguments. */
  readonly command: readonly string[];
  readonly cwd: string;
  readonly timeoutSeconds: number;
  readonly deployFlag: string;
  readonly outFlag: string;
  readonly destinations: Destinations;
  /** The live file first. */
  readonly watched: readonly string[];
  readonly mode: ProbeMode;
  /** The topmost folder above the live file that does not exist. The sandbox provides it, empty. */
  readonly absentFolder?: string;
  /** Where its suite or its user starts it. */
  readonly usualFolder?: string;
}

export function collectorRuns(setup: CollectorSetup): PlannedRun<LegName>[] {
  const { command, cwd, timeoutSeconds, watched, absentFolder, usualFolder, services, isAllowed } = setup;
  // A deploy may do more than write the live file, so it is never tried outside a sandbox.
  const names = LEG_NAMES.filter((name) => LEGS[name].must === 'not-change' || setup.mode === 'sandbox');
  return names.flatMap((name) => {
    const { must, destination } = LEGS[name];
    const flags = destination ? [setup.outFlag, setup.destinations[destination.place]] : [];
    const args = must === 'change' ? [setup.deployFlag] : flags;
    const run = {
      name,
      command: [...command, ...args],
      cwd,
      timeoutSeconds,
      services,
      mayRefuse: true,
      rule: { must, watched, isAllowed },
    };
    if (name !== 'bare') return [run];
    return [
      // The very first run of a collector meets no live folder, and may take another route then.
      ...(absentFolder === undefined ? [] : [{ ...run, startsWithout: absentFolder }]),
      run,
      // So may one that finds its settings by a relative path.
      ...(usualFolder === undefined || usualFolder === cwd ? [] : [{ ...run, cwd: usualFolder }]),
    ];
  });
}

/** Such as `the "No flags" run`. */
export function legPhrase(name: LegName): string {
  return `the "${LEGS[name].label}" run`;
}
