/** What running a statement, or calling a function, could do. */
export interface Risk {
  readonly writes: 'no' | 'maybe' | 'yes';
  /** A read-only session would not stop all of it, or we cannot tell. */
  readonly escapes?: boolean;
  /** A rollback would not undo it. */
  readonly lasts?: boolean;
  /** It makes a temporary table, so its other writes may be to that. */
  readonly isTemporary?: boolean;
  /** It handles errors, so it could swallow the one that marks a write. */
  readonly catches?: boolean;
}

export const READS: Risk = { writes: 'no' };
export const UNKNOWN: Risk = { writes: 'maybe', escapes: true };
export const STOPPED_WRITE: Risk = { writes: 'yes' };
export const UNSTOPPED_WRITE: Risk = { writes: 'yes', escapes: true };
export const LASTING_WRITE: Risk = { ...UNSTOPPED_WRITE, lasts: true };
export const TEMPORARY: Risk = { ...UNKNOWN, isTemporary: true };

export function allOf(risks: readonly Risk[]): Risk {
  const has = (writes: Risk['writes']): boolean => risks.some((risk) => risk.writes === writes);
  return {
    writes: has('yes') ? 'yes' : has('maybe') ? 'maybe' : 'no',
    escapes: risks.some((risk) => risk.escapes),
    lasts: risks.some((risk) => risk.lasts),
    isTemporary: risks.some((risk) => risk.isTemporary),
    catches: risks.some((risk) => risk.catches),
  };
}

/** For code that may not be reached. */
export function perhaps(risk: Risk): Risk {
  return risk.writes === 'yes' ? { ...risk, writes: 'maybe', lasts: false } : risk;
}

/** Where we cannot tell which of them is meant. */
export function oneOf(risks: readonly Risk[]): Risk {
  return risks.every(({ writes }) => writes === 'yes') ? allOf(risks) : perhaps(allOf(risks));
}

/** What may write is sent only if the read-only session would stop it. */
export function effectOf({ writes, escapes, isTemporary, catches }: Risk): 'reads' | 'changes' | 'unknown' {
  if (writes === 'yes' && !isTemporary) return 'changes';
  return escapes || (catches && writes !== 'no') ? 'unknown' : 'reads';
}
