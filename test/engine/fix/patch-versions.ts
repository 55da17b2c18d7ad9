/** In `patch`, a line that starts with + or - is in one version only. */
export function versionsOf(path: string, patch: string) {
  const version = (other: string) =>
    patch
      .split('\n')
      .filter((line) => !line.startsWith(other))
      .map((line) => line.replace(/^[+-]/, ''))
      .join('\n');
  return { path, before: version('+'), after: version('-') };
}
