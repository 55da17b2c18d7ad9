/** Whether a shell pattern matches. Undefined for bracket expressions and very long patterns. */
export function matchesPattern(text: string, pattern: string): boolean | undefined {
  const tokens: string[] = pattern.match(/\\?[^]/g) ?? [];
  if (tokens.length > 64 || tokens.includes('[')) return undefined;
  // Only the latest `*` is ever retried, so there is no exponential backtracking.
  let [token, offset, star, starOffset] = [0, 0, -1, 0];
  while (offset < text.length) {
    const wanted = tokens[token];
    if (wanted === '*') [star, starOffset] = [token++, offset];
    else if (wanted === '?' || wanted?.at(-1) === text[offset]) [token, offset] = [token + 1, offset + 1];
    else if (star >= 0) [token, offset] = [star + 1, ++starOffset];
    else return false;
  }
  return tokens.slice(token).every((rest) => rest === '*');
}
