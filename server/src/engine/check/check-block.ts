import { mayJudgeTests } from './analysis/exit-codes/shell/steps';
import type { ShellBlock } from './embedded/block';
import { checkCopiedText } from './rules/dockerfile-copy';
import { checkGateUse } from './rules/gate';
import type { CheckOutcome } from './rules/rule';
import { checkShell, mayHoldFindings } from './rules/shell';
import { candidatesIn } from './rules/string/candidates';
import type { Gap } from './syntax/gap';
import type { ShellSource } from './syntax/shell/source';
import { isSoundTemplate, syntaxErrorIn } from './syntax/shell/syntax-error';
import { isWellFormed } from './syntax/shell/well-formed';

/** The rules that every piece of shell gets. Offsets are the block's. */
export function checkBlock({ source, layer, isSketch, isExample, isCounterexample }: ShellBlock): CheckOutcome {
  const isCopied = source.host === 'dockerfile-copy';
  const shell = isCopied ? checkCopiedText(source) : checkShell(source);
  const gate = !isCopied && !isExample && mayJudgeTests(source) ? checkGateUse(source) : undefined;
  const found = gate ? [...shell.findings, ...gate.findings] : shell.findings;
  const findings = isCounterexample ? found.map((finding) => ({ ...finding, severity: 'info' as const })) : found;
  if (isSketch) {
    // An excerpt need not parse. A script for an inner shell must, if it holds something that a rule doubts.
    const mustParse = layer !== undefined && !isExample && mayHoldFindings(source);
    if ((findings.length === 0 && !mustParse) || isWellFormed(source)) return { findings };
    return { findings: [], incomplete: mustParse ? unreadIn(source) : undefined };
  }
  return { findings, incomplete: shell.incomplete ?? gate?.incomplete ?? (isCopied ? undefined : unreadIn(source)) };
}

/** A template's tags can keep the parser from a string, which matters only if one may hold a finding. */
function unreadIn(source: ShellSource): Gap | undefined {
  const error = syntaxErrorIn(source, candidatesIn(source));
  return error && (candidatesIn(source).length > 0 || !isSoundTemplate(source)) ? error : undefined;
}
