import type { Words } from '../../check/syntax/shell/status-uses';
import { words as wordSet } from '../../check/syntax/shell/words';
import { DEEPEST, runsVariable, seenFrom, type CallSites, type FailedStep, type Script, type Site } from './call-sites';

const LEAVES = wordSet('exit return');
const SKIPS = wordSet('break continue');
const READS_STATUS =
  /returncode|CalledProcessError|\.status\b|exitCode|\bcatch\b|\$\?|(?:\bif\b|=).*\b(?:system|call)\(/;
const KEEPS_LOG = wordSet('cat logger tee ts');

/** Whether the step's exit status chooses what its callers do next. */
export function isAsked(step: FailedStep, calls: CallSites): boolean {
  const named = calls.sitesOf(step);
  if (named.length > 0) return named.some((site) => asks(site, step.name, calls, 0));
  const variables = calls.sites.filter(({ words }) => runsVariable(words));
  return otherCodeAsks(step.name, calls) || variables.some((site) => asks(site, step.name, calls, 0));
}

/** Whether a script has a branch for that very exit code. With 1 it could mean any failure. */
export function isForeseen(exitCode: number, scripts: readonly Script[]): boolean {
  const branch = new RegExp(`(?:-eq|==) *${exitCode}\\b|(?:^|\\bin |;;|\\|)[ \\t]*${exitCode}[|)]`, 'm');
  return exitCode > 1 && scripts.some(({ text }) => branch.test(text));
}

/** Finds a call such as `main | tee log`, which runs the function in a subshell and drops its status. */
export function functionPipedToLog({ sites, functions }: CallSites): string | undefined {
  return sites.find(
    ({ words: [name = ''], output, functionName }, at) =>
      output === 'piped' &&
      functionName === undefined &&
      functions.has(name) &&
      KEEPS_LOG.has(sites[at + 1]?.words[0] ?? ''),
  )?.words[0];
}

function asks(site: Site, step: string, calls: CallSites, depth: number): boolean {
  const { script, output, isResult, lastLine } = site;
  const hasWorkLeft = (): boolean =>
    calls.sites.some((later) => later.script === script && later.firstLine > lastLine && calls.works(later.words));
  const decides = (other: Words): boolean => {
    const [name = ''] = other;
    return output === 'captured' || calls.works(other) || SKIPS.has(name) || (LEAVES.has(name) && hasWorkLeft());
  };
  if (site.onSuccess().length > 0 || site.onFailure().some(decides)) return true;
  if (!isResult || depth === DEEPEST) return false;
  const owner = site.functionName ?? script.name;
  const callers = owner === undefined ? [] : calls.sitesNaming(owner);
  if (callers.length === 0) return otherCodeAsks(script.name ?? step, calls);
  return callers.some((caller) => asks(seenFrom(caller, site), step, calls, depth + 1));
}

function otherCodeAsks(name: string, calls: CallSites): boolean {
  return calls.codeNaming(name).some((code) => READS_STATUS.test(code));
}
