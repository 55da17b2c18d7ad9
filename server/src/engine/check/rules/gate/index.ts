import { pythonGateUse } from '../../analysis/exit-codes/python/statements';
import { shellGateUse } from '../../analysis/exit-codes/shell/commands';
import type { GateUse } from '../../analysis/exit-codes/use';
import { gapIn, isPython, type ParsedFile } from '../../syntax/parsed-file';
import { LineIndex } from '../../../text/lines';
import { runRules, type CheckOutcome, type Finding, type Rule, type RuleDoc } from '../rule';
import { exitCodeVerdict } from './exit-code-verdict';
import { maskedExitCode } from './masked-exit-code';

const RULES: readonly Rule<GateUse>[] = [exitCodeVerdict, maskedExitCode];

export const gateRules: readonly RuleDoc[] = RULES;

export function checkGateUse(subject: ParsedFile): CheckOutcome {
  const use = isPython(subject) ? pythonGateUse(subject) : shellGateUse(subject);
  // A shell script's syntax errors are reported with its heredocs, which every script is checked for.
  const gap = gapIn(subject);
  const incomplete = gap && (isPython(subject) || gap.isLimit) ? gap : use.gap;
  return { findings: oncePerLine(runRules(RULES, use), subject.text), ...(incomplete && { incomplete }) };
}

function oncePerLine(findings: readonly Finding[], text: string): readonly Finding[] {
  if (findings.length < 2) return findings;
  const lines = new LineIndex(text);
  const keyed = findings
    .toReversed()
    .map((finding) => [`${finding.rule} ${lines.lineOf(finding.span.start)}`, finding] as const);
  return [...new Map(keyed).values()].reverse();
}
