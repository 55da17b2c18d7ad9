/** The ids of the ways in which a collector is run, in order. `plan.ts` says what each is. */
export const LEG_NAMES = [
  'bare',
  'explicit-live',
  'explicit-live-symlink',
  'explicit-live-dotdot',
  'out-elsewhere',
  'control',
] as const;

export type LegName = (typeof LEG_NAMES)[number];
