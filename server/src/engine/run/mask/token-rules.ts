/** What we use of a secretlint rule. It names the secret in the data of its message. */
interface Rule {
  readonly meta: { readonly id: string };
  create(context: object, options: object): { file(source: { content: string; filePath: string }): unknown };
}

// These read files, or report a whole address or key where we mask only the secret part.
const LEFT_OUT = /-(?:gcp|basicauth|database-connection-string|privatekey|filter-comments)$/;
const MAY_HOLD_TOKEN = /[A-Za-z\d]{16}/;
/** It has no rule for a JSON Web Token, or for the keys of Stripe and Google. */
const OTHER_TOKENS =
  /\b(?:eyJ[\w-]{8,4096}\.eyJ[\w-]{2,8192}\.[\w-]{16,}|(?:[sr]k_(?:live|test)|whsec)_\w{16,}|AIza[\w-]{35})/g;
const SHORTEST_TOKEN = 16;

let scan: ((text: string) => string[]) | undefined;

/** The tokens of well-known services, by secretlint's rules. */
export function knownTokensIn(text: string): [start: number, end: number][] {
  if (!MAY_HOLD_TOKEN.test(text)) return [];
  return (scan ??= loadRules())(text).flatMap((token) => {
    const found: [number, number][] = [];
    for (let at = text.indexOf(token); at >= 0; at = text.indexOf(token, at + token.length))
      found.push([at, at + token.length]);
    return found;
  });
}

/** Most runs print nothing like a token, and do not pay for loading them. */
function loadRules(): (text: string) => string[] {
  const { rules } = require('@secretlint/secretlint-rule-preset-recommend') as { rules: readonly Rule[] };
  const tokens = new Set<string>();
  const context = {
    createTranslator:
      () =>
      (_id: string, data: Record<string, unknown> = {}) =>
        Object.values(data),
    report({ message }: { message: readonly unknown[] }): void {
      for (const value of message) if (typeof value === 'string' && value.length >= SHORTEST_TOKEN) tokens.add(value);
    },
  };
  const scanners = rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => rule.create(context, {}));
  return (content) => {
    tokens.clear();
    for (const token of content.match(OTHER_TOKENS) ?? []) tokens.add(token);
    for (const scanner of scanners) scanner.file({ content, filePath: '' });
    return [...tokens];
  };
}
