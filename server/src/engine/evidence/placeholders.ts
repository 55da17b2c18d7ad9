// In `${list[$i]}` the brackets are the shell's own.
const PLACEHOLDER = /\[masked\]|(?<!\$\{[#!]?\w{1,64})\[\$[\w.-]+\]/g;

/** What stands for a secret in these masked words or settings, such as `[masked]` and `[$API_TOKEN]`. */
export function placeholdersIn(masked: unknown): string[] {
  return [...new Set(JSON.stringify(masked ?? '').match(PLACEHOLDER))];
}

/** Only those that masking put there, since `a[$i]=1` and jq's `.[$key]` look the same. */
export function placeholdersAdded(plain: unknown, masked: unknown): string[] {
  const count = (value: unknown, text: string): number => JSON.stringify(value).split(text).length;
  return placeholdersIn(masked).filter((text) => count(masked, text) > count(plain, text));
}
