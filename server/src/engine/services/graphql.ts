import { parse } from 'graphql/language/parser';

/** The kinds of the operations that a server may run: `query`, `mutation` or `subscription`. None if it is no GraphQL. */
export function operationsIn(document: string, chosen: unknown): string[] {
  try {
    const all = parse(document, { noLocation: true }).definitions.flatMap((each) => ('operation' in each ? each : []));
    const named = all.filter(({ name }) => name !== undefined && name.value === chosen);
    return (named.length > 0 ? named : all).map(({ operation }) => operation);
  } catch {
    return [];
  }
}
