const NONE: readonly RegExpExecArray[] = [];

/** As `matchAll`, for a global pattern that never matches nothing. That copies the pattern, which costs more than a short search. */
export function matchesOf(text: string, pattern: RegExp): readonly RegExpExecArray[] {
  pattern.lastIndex = 0;
  let matches: RegExpExecArray[] | undefined;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) (matches ??= []).push(match);
  return matches ?? NONE;
}

/** Whether a sticky pattern matches at an offset. */
export function matchesAt(text: string, offset: number, pattern: RegExp): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

/** The matches of a sticky pattern at each place where a rare string stands. Seeking that is far quicker than a pattern. */
export function matchesAround(text: string, anchor: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (const offset of offsetsOf(text, anchor)) {
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    if (match) matches.push(match);
  }
  return matches;
}

/** Where a string stands in a text, in order. The empty one stands nowhere. */
export function offsetsOf(text: string, sought: string): number[] {
  const offsets: number[] = [];
  if (sought === '') return offsets;
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + sought.length)) offsets.push(at);
  return offsets;
}

/** One match at a time, for a text with too many to hold. */
export function forEachMatch(text: string, pattern: RegExp, visit: (match: RegExpExecArray) => void): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) visit(match);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Unless `flags` are given, it has the first pattern's. */
export function anyOf(patterns: readonly RegExp[], flags = patterns[0]?.flags): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}
