import type { Words } from '../../check/syntax/shell/status-uses';
import { words as wordSet } from '../../check/syntax/shell/words';
import { withoutWrappers } from '../../check/syntax/shell/wrappers';
import { DEEPEST, onlyAsks, runsVariable, seenFrom, type CallSites, type FailedStep, type Site } from './call-sites';

const LEAVES = wordSet('break continue exit return');
const RUNS_TASK = /^(?:make|just)(?: |$)|^(?:npm|pnpm|yarn) (?:.* )?(?:run|run-script|start)(?: |$)/;
/** A statement that starts a program and keeps no result. */
const BARE_CALL =
  /^[ \t]*(?:subprocess\.(?:run|call)|(?:os\.)?system|(?:\w+\.)?spawnSync)\((?![^\n]*check=True)[^\n]*\);?\r?$/gm;

/**
 * Whether the step is a script or task of the project, whose callers go on as if it had not failed. One whose status
 * chooses what comes next was a question.
 */
export function isDroppedFailure(step: FailedStep, calls: CallSites): boolean {
  const { name, args = [] } = step;
  const isTask = RUNS_TASK.test([name, ...args].join(' '));
  const isModule = /^-\w*m$/.test(args[args.indexOf(name) - 1] ?? '');
  const files = isModule ? [`${name.split('.').at(-1)}.py`, '__main__.py'] : [name];
  if (onlyAsks(args) || !(isTask || calls.scripts.some((script) => files.includes(script.name ?? '')))) return false;
  const named = calls.sitesOf(step);
  const byOtherCode = named.length === 0 ? otherCodeDrops(name, calls) : undefined;
  const sites = named.length > 0 ? named : calls.sites.filter(({ words }) => runsVariable(words));
  // A script that is found on PATH is an installed program, or the shim of one.
  const isOwn = ({ words }: Site): boolean => isTask || withoutWrappers(words)[0] !== name;
  return byOtherCode ?? (sites.length > 0 && sites.every((site) => isOwn(site) && drops(site, name, calls, 0)));
}

function drops(site: Site, step: string, calls: CallSites, depth: number): boolean {
  const { script, output, isResult, lastLine } = site;
  const branches = [...site.onSuccess(), ...site.onFailure()];
  const hasWorkLeft = (): boolean =>
    calls.sites.some((later) => later.script === script && later.firstLine > lastLine && calls.works(later.words));
  const leaves = ([name = '', code = '0']: Words): boolean => LEAVES.has(name) && (code !== '0' || hasWorkLeft());
  if (branches.some((other) => calls.works(other) || leaves(other))) return false;
  // The handler's output stands in for its own.
  if (output === 'captured' && branches.some(([name]) => name === 'echo')) return false;
  if (!isResult) return true;
  const owner = site.functionName ?? script.name;
  const callers = owner !== undefined && depth < DEEPEST ? calls.sitesNaming(owner) : [];
  // The last command of a loop, a pipeline or a job may still fail unseen.
  if (callers.length === 0) return otherCodeDrops(script.name ?? step, calls) ?? true;
  return callers.every((caller) => drops(seenFrom(caller, site), step, calls, depth + 1));
}

/** Unknown where no script in another language names it. */
function otherCodeDrops(name: string, calls: CallSites): boolean | undefined {
  const naming = calls.codeNaming(name);
  if (naming.length === 0) return undefined;
  return naming.some((code) => code.match(BARE_CALL)?.some((call) => call.includes(name)));
}
