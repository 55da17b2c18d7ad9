import { MOST_FINDINGS, TOO_MANY_FINDINGS } from '../limits';
import { readHeredocs } from '../syntax/shell/heredocs/read';
import type { ShellSource } from '../syntax/shell/source';
import { scriptOf } from './context/script';
import { settle } from './context/settle';
import { HEREDOC_RULES } from './heredoc';
import { runRules, type CheckOutcome, type RuleDoc } from './rule';
import { checkStrings, STRING_RULES } from './string';
import { candidatesIn } from './string/candidates';
import { unfollowedIn } from './string/uses';

export const shellRules: readonly RuleDoc[] = [...HEREDOC_RULES, ...STRING_RULES];

/** Reads the raw text alone. When it is false, `checkShell` finds nothing. */
export function mayHoldFindings(source: ShellSource): boolean {
  return holdsHeredocs(source) || candidatesIn(source).length > 0;
}

/** The rules about text that the shell reads differently from its author. */
export function checkShell(source: ShellSource): CheckOutcome {
  if (!mayHoldFindings(source)) return { findings: [] };
  const script = scriptOf(source);
  const inHeredocs = holdsHeredocs(source) ? runRules(HEREDOC_RULES, script) : [];
  const reported = inHeredocs.concat(checkStrings(script));
  const findings = settle(reported, script);
  if (reported.length > MOST_FINDINGS) return { findings, incomplete: { offset: 0, why: TOO_MANY_FINDINGS } };
  const incomplete = (source.text.includes('<<') ? readHeredocs(source).incomplete : undefined) ?? unfollowedIn(source);
  return incomplete ? { findings, incomplete } : { findings };
}

function holdsHeredocs({ text, isRunBody }: ShellSource): boolean {
  return isRunBody === true || text.includes('<<');
}
