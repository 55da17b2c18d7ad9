import { flagsFor, suiteActions } from '../run/next-actions';
import { actionPhrase, hindranceOf, outsideActions } from '../run/outside';
import type { RunRecord } from '../run/plan';
import { unreachableAdvice } from '../test-log/unreachable';
import type { Obstacle } from './judgement';

type Observed = Pick<RunRecord, 'calls' | 'requests' | 'hindrances'>;

/**
 * What the sandbox did to a run's tests. They got a made-up answer or none, so whether they passed or failed says
 * nothing of the patch. A time-out is left to the log, since a hang at the parent can be the very fault.
 */
export function obstacleOf(run: Observed): Omit<Obstacle, 'stage'> | undefined {
  const hindrance = hindranceOf({ ...run, hindrances: run.hindrances.filter(({ kind }) => kind !== 'timed-out') });
  const [held] = outsideActions(run);
  const flags = flagsFor(suiteActions(run));
  const advice = flags === '' ? '' : ` If the tests may use that service, add \`${flags}\`.`;
  if (held)
    return { reason: 'acted-outside', detail: `The tests ${actionPhrase(held)}, which was held back.${advice}` };
  if (!hindrance) return undefined;
  const isOutside = hindrance.kind === 'needs-outside';
  return {
    reason: isOutside ? 'needs-outside' : 'could-not-run',
    detail: hindrance.detail + (isOutside ? advice : ''),
  };
}

/** A failing test may never print that its connection was refused: an application answers 500, and the test asserts 200. */
export function closedPortObstacle({ hindrances }: Observed): Omit<Obstacle, 'stage'> | undefined {
  const service = hindrances.find(({ closedService }) => closedService)?.closedService;
  if (service === undefined) return undefined;
  const advice = unreachableAdvice({ kind: 'no-connection', service });
  return { reason: 'needs-outside', detail: `A connection was refused while the failing tests ran. ${advice}` };
}
