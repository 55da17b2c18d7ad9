import type { RuleDoc } from './rule';

/** Every rule, in the order of the reference page. */
export const RULES: readonly RuleDoc[] = [];
