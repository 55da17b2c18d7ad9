export const HARMLESS_KINDS = ['allowed', 'cache', 'report', 'temporary', 'git-refresh', 'sqlite', 'lock'] as const;

export type HarmlessKind = (typeof HARMLESS_KINDS)[number];
