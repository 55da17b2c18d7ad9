export const HARMLESS_KINDS = ['allowed', 'cache', 'report', 'temporary', 'git-refresh', 'sqlite'] as const;

export type HarmlessKind = (typeof HARMLESS_KINDS)[number];
