import { collectorRules } from './collector';
import { gateRules } from './gate';
import { heredocRules } from './heredoc';
import { crlfLineEnds } from './meta/crlf-line-ends';
import { invalidSuppression } from './meta/invalid-suppression';
import { unusedSuppression } from './meta/unused-suppression';
import type { RuleDoc } from './rule';

/** Every rule, in the order of the reference page. */
export const RULES: readonly RuleDoc[] = [
  ...heredocRules,
  ...collectorRules,
  ...gateRules,
  unusedSuppression,
  invalidSuppression,
  crlfLineEnds,
];
