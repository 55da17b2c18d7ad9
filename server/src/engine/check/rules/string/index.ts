import { MOST_FINDINGS } from '../../limits';
import { forEachStringAt } from '../../syntax/shell/strings/read';
import type { Script } from '../context/script';
import { runRules, type Finding, type Rule } from '../rule';
import { backtickRuns } from './backtick-runs';
import { brokenQuote } from './broken-quote';
import { candidatesIn } from './candidates';
import { literalNewline } from './literal-newline';
import { lostDollar } from './lost-dollar';
import { notExpanded } from './not-expanded';
import { pastedText } from './pasted-text';
import { Quotation } from './quotation';

export const STRING_RULES: readonly Rule<Quotation>[] = [
  backtickRuns,
  lostDollar,
  pastedText,
  brokenQuote,
  literalNewline,
  notExpanded,
];

/** Each string is judged as it is found, since a huge script has too many to hold. */
export function checkStrings(script: Script): Finding[] {
  const findings: Finding[] = [];
  forEachStringAt(script.source, candidatesIn(script.source), (string) => {
    if (findings.length > MOST_FINDINGS) return;
    for (const finding of runRules(STRING_RULES, new Quotation(string, script))) findings.push(finding);
  });
  return findings;
}
