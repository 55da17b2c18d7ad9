// Strace shows that a step died before its work. That counts, unless the script's structure shows that it only looked
// for something optional, or did the work in another way. What the script says about it shows nothing.
import { basename } from 'node:path/posix';
import type { Words } from '../../check/syntax/shell/status-uses';
import { words as wordSet } from '../../check/syntax/shell/words';
import { withoutWrappers } from '../../check/syntax/shell/wrappers';
import { escapeRegExp } from '../../text/matches';
import { BUILTINS, DEEPEST, isAt, likeliest, onlyAsks, REPORTS, seenFrom } from './call-sites';
import type { CallSites, FailedStep, Site } from './call-sites';

/** These only serve a person at the terminal or describe the machine, so a script loses no work without them. */
const NEVER_NEEDED = wordSet(
  [
    'afplay clear deactivate figlet notify-send open osascript paplay pbcopy say terminal-notifier tput xclip xdg-open',
    'getenforce logger lsb_release nproc nvidia-smi sw_vers systemd-detect-virt',
  ].join(' '),
);
/** How other languages look for a program, since they have no `command -v`. */
const EXPECTS_ABSENCE = /\b(?:FileNotFoundError|OSError|ENOENT)\b/;
const STARTS_PROGRAM = /\b(?:subprocess\.|Popen|check_output|check_call|run\(|spawn|exec)/;
/** Where a function or a top-level statement begins. */
const BLOCK_START = /^(?=[ \t]*(?:async )?(?:def|function) |(?!except|else|finally|catch)\w)/m;

/** Which failed steps the scripts of one run needed. */
export class StepCallers {
  /** `succeeded` names the programs that ran to a good end. */
  constructor(
    private readonly calls: CallSites,
    private readonly succeeded: ReadonlySet<string>,
  ) {}

  /** Whether they need the step. Libraries try optional programs, and no line of the user's stands for those. */
  need(step: FailedStep): boolean {
    if (NEVER_NEEDED.has(step.name) || onlyAsks(step.args)) return false;
    const sites = this.calls.sitesOf(step);
    if (sites.length > 0) return sites.some((site) => this.needs(site, step, 0));
    return !step.isInline && this.calls.codeNaming(step.name).some((code) => !(step.isDirect && expectsAbsence(code)));
  }

  /** Whether they load the module with no thought of its absence, so that only a catch-all can have gone on. */
  needModule(name: string): boolean {
    const loads = new RegExp(`\\b(?:import|from|require)[\\s("']+${escapeRegExp(name)}(?![\\w-])`);
    return this.calls.otherCode.some(
      (code) => loads.test(code) && !/ImportError|ModuleNotFound|MODULE_NOT_FOUND/.test(code),
    );
  }

  /** Whether a shell's own complaint at that line is one that the script did not expect. */
  areSurprisedAt(at: NonNullable<FailedStep['at']>): boolean {
    const there = this.calls.sites.filter((site) => isAt(site, at));
    return there.length > 0 && there.every(({ hidesErrors }) => hidesErrors !== 'own');
  }

  /** Whether the errors of a whole stretch of shell code go unseen. */
  get hideShellErrors(): boolean {
    const scripts = new Set(this.calls.sites.map(({ script }) => script.name));
    const runsShellCode = ({ words }: Site): boolean =>
      words.some((word) => this.calls.functions.has(word) || scripts.has(basename(word)));
    return this.calls.sites.some((site) => site.hidesErrors === 'all' || (site.hidesErrors && runsShellCode(site)));
  }

  /** The steps that calls such as `system("NAME …")` spell out. */
  get calledSteps(): FailedStep[] {
    const calls = this.calls.otherCode.flatMap((code) => [
      ...code.matchAll(/\bsystem\(\s*["']([\w.-]+)([^"'>]*?)(?:\s*[12&]?>|["'])/g),
    ]);
    return calls.map(([, name = '', args = '']) => ({ name, args: args.trim().split(/\s+/) }));
  }

  /** Dash starts no process for a program that it cannot find. So this tells whether one may have gone unseen. */
  dashMayNeed(isMissing: (name: string) => boolean): boolean {
    const isAbsent = (name: string): boolean =>
      ![REPORTS, NEVER_NEEDED, BUILTINS, this.calls.functions].some((known) => known.has(name)) && isMissing(name);
    return this.calls.sites.some((site) => {
      const [name] = site.words;
      if (site.script.shell !== 'dash' || name === undefined) return false;
      if (name === '[[') return true;
      return (name.includes('$') ? site.hidesErrors : isAbsent(basename(name))) && this.needs(site, { name }, 0);
    });
  }

  private needs(site: Site, step: FailedStep, depth: number): boolean {
    if (this.isOptional(site, step)) return false;
    if (!site.isResult || depth === DEEPEST) return true;
    // Its failure is that of a function or a script, whose own caller may have a use for it.
    const { name, text } = site.script;
    const owner = site.functionName ?? name;
    const callers = owner
      ? this.calls.sitesNaming(owner)
      : this.calls.sites.filter(({ words }) => words.includes(text));
    if (callers.length === 0)
      return owner !== undefined || site.hidesErrors !== undefined || this.calls.codeNaming(step.name).length > 0;
    return likeliest(callers, step).some((caller) => this.needs(seenFrom(caller, site), step, depth + 1));
  }

  private isOptional({ words, output, onSuccess, onFailure }: Site, { name, isInline }: FailedStep): boolean {
    const args = withoutWrappers(words).slice(1);
    if (onlyAsks(args)) return true;
    // A handler may run a program only to explain the failure, as `df` does.
    const replaces = (other: Words): boolean => {
      const [program = '', ...otherArgs] = withoutWrappers(other);
      const isSameWork = areKin(basename(program), name) || String(operands(otherArgs)) === String(operands(args));
      return program !== '' && this.calls.works(other) && (output === 'captured' || isSameWork);
    };
    if (onFailure().some(replaces)) return true;
    if (output === 'captured' && onFailure().some((other) => passesOn(other, args))) return true;
    if (output === 'captured' && [...this.succeeded].some((other) => other !== name && areKin(other, name)))
      return true;
    // A program that then worked in another form was only asked which form it takes.
    const decidesWork = (): boolean => [...onSuccess(), ...onFailure()].some((other) => this.calls.works(other));
    if (isInline) return output === 'captured' || decidesWork();
    return output === 'discarded' && this.succeeded.has(name) && decidesWork();
  }
}

function expectsAbsence(code: string): boolean {
  return code.split(BLOCK_START).some((block) => EXPECTS_ABSENCE.test(block) && STARTS_PROGRAM.test(block));
}

/** As in `$(numfmt "$size" || echo "$size B")`, where the step would only have reworded the value. */
function passesOn([program, ...printed]: Words, args: readonly string[]): boolean {
  const variables = (words: Words): string[] => words.join(' ').match(/(?<=\$\{?)\w+/g) ?? [];
  const isValue = printed.length === 1 && printed[0]?.startsWith('$');
  return program === 'echo' && isValue === true && variables(printed).some((name) => variables(args).includes(name));
}

/** As with `md5` and `md5sum`, or `gdu` and `du`. */
function areKin(one: string, other: string): boolean {
  const stem = (name: string): string => name.replace(/^g(?=..)|\d*(?:sum)?$/g, '');
  return stem(one) === stem(other);
}

function operands(args: readonly string[]): string[] {
  return args.filter((word) => !word.startsWith('-'));
}
