import { collectorRules } from './collector';
import { gateRules } from './gate';
import { crlfLineEnds } from './meta/crlf-line-ends';
import { invalidSuppression } from './meta/invalid-suppression';
import { unusedSuppression } from './meta/unused-suppression';
import { utf16Script } from './meta/utf16-script';
import type { RuleDoc } from './rule';
import { shellRules } from './shell';

/** Every rule, in the order of the reference page. */
export const RULES: readonly RuleDoc[] = [
  ...shellRules,
  ...collectorRules,
  ...gateRules,
  unusedSuppression,
  invalidSuppression,
  crlfLineEnds,
  utf16Script,
];
