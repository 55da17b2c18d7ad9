/** The largest script that is checked. Generated `configure` scripts reach a few megabytes. */
export const MAX_SCRIPT_BYTES = 16 * 1024 * 1024;

export const TOO_LARGE = `it is larger than the limit of ${MAX_SCRIPT_BYTES / 1024 / 1024} MiB`;
