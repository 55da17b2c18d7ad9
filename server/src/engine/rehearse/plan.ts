import { DEFAULT_COLLECTOR_SETTINGS } from '../config/collector-settings';
import type { RehearsalRun } from '../ledger/rehearsal';
import type { Plan, PlannedRun } from '../run/plan';
import { armedCommand, type RehearsalSpec } from './entry';

export type RehearsalRunName = RehearsalRun['name'];

export interface RehearsalPlan extends Plan<RehearsalRunName> {
  readonly runs: readonly [safe: PlannedRun<RehearsalRunName>, ...armed: PlannedRun<RehearsalRunName>[]];
}

export interface RehearsalSetting extends Pick<PlannedRun, 'cwd' | 'input' | 'network'> {
  readonly isAllowed?: (path: string) => boolean;
}

// Otherwise every `npm run` would try to connect, and end as undecided.
const NO_PHONING_HOME = {
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  NO_UPDATE_NOTIFIER: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  CHECKPOINT_DISABLE: '1',
};

/** The armed run never gets the network. After a time-out it is left out, since it would only wait as long again. */
export function rehearsalPlan(
  spec: RehearsalSpec,
  { cwd, input, network, isAllowed }: RehearsalSetting,
): RehearsalPlan {
  const shared = {
    cwd,
    input,
    recordCalls: true,
    timeoutSeconds: spec.timeoutSeconds ?? DEFAULT_COLLECTOR_SETTINGS.timeoutSeconds,
  };
  const armed = armedCommand(spec);
  const armedRuns: PlannedRun<'armed'>[] = armed
    ? [
        {
          ...shared,
          name: 'armed',
          command: armed,
          env: { ...NO_PHONING_HOME, ...spec.armedEnv },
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
        env: { ...NO_PHONING_HOME, ...spec.env },
        network,
        rule: { must: 'not-change', isAllowed },
      },
      ...armedRuns,
    ],
    endsAfter: ({ timedOut, overLimit }) => timedOut || overLimit,
  };
}
