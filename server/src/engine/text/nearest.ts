import { distance } from 'fastest-levenshtein';

export function didYouMean(written: string, valid: readonly string[]): string {
  const nearest = nearestName(written, valid);
  return nearest === undefined ? '' : ` Did you mean "${nearest}"?`;
}

/** The valid name that `written` most likely meant. The last part of a name, such as `unterminated`, finds it too. */
function nearestName(written: string, valid: readonly string[]): string | undefined {
  const wanted = written.slice(0, 100).toLowerCase();
  const cost = (name: string): number =>
    Math.min(distance(wanted, name.toLowerCase()), 1 + distance(wanted, name.slice(name.indexOf('/') + 1)));
  return valid.toSorted((first, second) => cost(first) - cost(second))[0];
}
