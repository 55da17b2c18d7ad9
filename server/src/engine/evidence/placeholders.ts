// In `${list[$i]}` the brackets are the shell's own.
const PLACEHOLDER = /\[masked\]|(?<!\$\{[#!]?\w{1,64})\[\$[\w.-]+\]/g;

/** What stands for a secret in these masked words or settings, such as `[masked]` and `[$API_TOKEN]`. */
export function placeholdersIn(masked: unknown): string[] {
  return [...new Set(JSON.stringify(masked ?? '').match(PLACEHOLDER))];
}
