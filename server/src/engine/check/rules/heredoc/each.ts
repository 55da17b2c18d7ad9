import { MOST_FINDINGS } from '../../limits';
import type { Expansion } from '../../syntax/shell/heredocs/heredoc';
import type { Script } from '../context/script';
import { sitesIn, type Site } from '../context/site';
import type { Problem } from '../rule';

// Nearly every answer is "nothing", for which `flatMap` takes longer than the rule.

type Verdict = Problem | Problem[] | undefined;

export function judgeHeredocs({ source }: Script, judge: (site: Site) => Verdict): Problem[] {
  const problems: Problem[] = [];
  for (const site of sitesIn(source)) if (problems.length <= MOST_FINDINGS) add(judge(site), problems);
  return problems;
}

export function judgeExpansions(script: Script, judge: (site: Site, expansion: Expansion) => Verdict): Problem[] {
  return judgeSpans(script, (site) => site.expansions, judge);
}

export function judgeSpans<Part>(
  { source }: Script,
  spansOf: (site: Site) => readonly Part[],
  judge: (site: Site, span: Part) => Verdict,
): Problem[] {
  const problems: Problem[] = [];
  for (const site of sitesIn(source)) {
    for (const span of spansOf(site)) if (problems.length <= MOST_FINDINGS) add(judge(site, span), problems);
  }
  return problems;
}

function add(verdict: Verdict, problems: Problem[]): void {
  if (Array.isArray(verdict)) for (const problem of verdict) problems.push(problem);
  else if (verdict) problems.push(verdict);
}
