/** Tells the command that it runs as a helper thread. No command line can hold its NUL. */
export const HELPER_ARGUMENT = '\0helper';
