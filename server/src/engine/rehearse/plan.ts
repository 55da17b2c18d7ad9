import { DEFAULT_COLLECTOR_SETTINGS } from '../config/collector-settings';
import type { RehearsalRun } from '../ledger/rehearsal';
import { onlyReading, type Plan, type PlannedRun } from '../run/plan';
import { armedCommand, type RehearsalSpec } from './entry';

export type RehearsalRunName = RehearsalRun['name'];

export interface RehearsalPlan extends Plan<RehearsalRunName> {
  readonly runs: readonly [safe: PlannedRun<RehearsalRunName>, ...armed: PlannedRun<RehearsalRunName>[]];
}

export interface RehearsalSetting extends Pick<PlannedRun, 'cwd' | 'input' | 'services'> {
  readonly isAllowed?: (path: string) => boolean;
}

/** After a time-out the armed run is left out, since it would only wait as long again. */
export function rehearsalPlan(
  spec: RehearsalSpec,
  { cwd, input, services, isAllowed }: RehearsalSetting,
): RehearsalPlan {
  const shared = {
    cwd,
    input,
    okExit: spec.okExit ?? [],
    timeoutSeconds: spec.timeoutSeconds ?? DEFAULT_COLLECTOR_SETTINGS.timeoutSeconds,
  };
  const armed = armedCommand(spec);
  const armedRuns: PlannedRun<'armed'>[] = armed
    ? [
        {
          ...shared,
          name: 'armed',
          command: armed,
          env: spec.armedEnv,
          services: onlyReading(services),
          rule: { must: 'change', isAllowed },
        },
      ]
    : [];
  return {
    runs: [
      {
        ...shared,
        name: 'safe',
        command: spec.safe,
        env: spec.env,
        services,
        rule: { must: 'not-change', isAllowed },
      },
      ...armedRuns,
    ],
    endsAfter: ({ hindrances }) => hindrances.some(({ kind }) => kind === 'timed-out' || kind === 'over-limit'),
  };
}
