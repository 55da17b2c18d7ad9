import type { Span } from '../../../text/span';

/** A flag or an environment variable that a script reads, and that says whether it acts. */
export type Switch = Span & {
  readonly name: string;
  /** `holds-back` is a `--dry-run`. `arms` is an `--apply`. */
  readonly role: 'holds-back' | 'arms';
} & (
    | { readonly kind: 'flag' }
    | {
        readonly kind: 'variable';
        /** The word that the script compares it with. */
        readonly comparedWith?: string;
        /** Its value where it is not set. */
        readonly fallback?: string;
      }
  );

const HOLDS_BACK =
  /^(dry(-?run)?|check(-only)?|no-?op|no-act|no-write|pretend|preview|simulate|what-?if|plan-only|test-run)$/;
const ARMS = /^(apply|execute|write|commit|deploy|fix|for-real|really|do-?it|no-?dry-?run|wet-run)$/;
const VARIABLE_HOLDS_BACK = /(^|_)(DRY(_?RUN)?|NO_?OP|PRETEND|SIMULATE|WHAT_?IF|CHECK_ONLY)$/;
const VARIABLE_ARMS = /^(APPLY|EXECUTE|FOR_REAL|DO_?IT)$/;

export function flagAt(name: string, span: Span): Switch | undefined {
  const words = name
    .replace(/^--/, '')
    .replace(/(?<=[a-z])(?=[A-Z])|_/g, '-')
    .toLowerCase();
  const role = HOLDS_BACK.test(words) ? 'holds-back' : ARMS.test(words) ? 'arms' : undefined;
  return role && { kind: 'flag', name, role, start: span.start, end: span.end };
}

export function variableRole(name: string): Switch['role'] | undefined {
  if (VARIABLE_ARMS.test(name) || /(^|_)NO_DRY_?RUN$/.test(name)) return 'arms';
  return VARIABLE_HOLDS_BACK.test(name) ? 'holds-back' : undefined;
}

const OPPOSITES = [
  ['1', '0'],
  ['true', 'false'],
  ['True', 'False'],
  ['TRUE', 'FALSE'],
  ['yes', 'no'],
  ['y', 'n'],
  ['on', 'off'],
] as const;

/** The words for on and off in the style of this one. */
export function onAndOff(word: string | undefined): readonly [string, string] | undefined {
  return OPPOSITES.find((pair) => pair.some((each) => each === word));
}

export function isOff(word: string | undefined): boolean {
  return word !== undefined && onAndOff(word)?.[1] === word;
}
