/** A set written as words with blanks between them. */
export function words(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
