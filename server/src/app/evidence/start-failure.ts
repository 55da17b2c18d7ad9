import { NoInterpreterError } from '../../engine/errors';
import { settingOffer, withoutFlags } from '../../engine/evidence/offers';
import { describeFailure } from '../errors';
import type { Session } from './survey';

/** What a collector's card says and offers after this error. */
export function startFailure(error: unknown): Pick<Session, 'notStarted' | 'startOffer'> {
  const { kind, message } = describeFailure(error);
  return {
    notStarted: kind === 'cancelled' ? undefined : withoutFlags(message) || message,
    startOffer: error instanceof NoInterpreterError ? settingOffer('interpreter') : undefined,
  };
}
