/** The largest script that is checked. Generated `configure` scripts reach a few megabytes. */
export const MAX_SCRIPT_BYTES = 16 * 1024 * 1024;

export const TOO_LARGE = `it is larger than the limit of ${MAX_SCRIPT_BYTES / 1024 / 1024} MiB`;

/** A finding with its fixes takes about 10 KB, and nobody reads this many of one file. */
export const MOST_FINDINGS = 10_000;

export const TOO_MANY_FINDINGS = 'checking stops at the limit of 10,000 findings';
