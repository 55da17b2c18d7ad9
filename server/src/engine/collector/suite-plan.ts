import type { ChangeRule, PlannedRun } from '../run/plan';

export interface SuiteSetup extends Pick<PlannedRun, 'services'>, Pick<ChangeRule, 'isAllowed'> {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env?: PlannedRun['env'];
  readonly timeoutSeconds: number;
  readonly collector: string;
  readonly live: string;
  /** Besides the live file. */
  readonly watched: readonly string[];
}

// Long enough to see a stray child's write, and short enough for a suite that leaves a server behind.
const GRACE_SECONDS = 3;

/** Each run watches the live file, the other paths, and last the collector. A run's name is its number. */
export function* suiteRuns(setup: SuiteSetup, repeat: number): Generator<PlannedRun> {
  for (let number = 1; number <= repeat; number++) yield suiteRun(setup, number);
}

export function suiteRun(setup: SuiteSetup, number: number): PlannedRun {
  const { command, cwd, timeoutSeconds, collector, live, watched, services, isAllowed } = setup;
  return {
    name: String(number),
    command,
    cwd,
    timeoutSeconds,
    env: { ...setup.env, GATEPROOF_COLLECTOR: collector },
    services,
    isSuite: true,
    graceSeconds: GRACE_SECONDS,
    rule: { must: 'not-change', watched: [live, ...watched, collector], isAllowed },
  };
}
