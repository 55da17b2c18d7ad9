// Strace shows that a step died before its work. That counts, unless the script's structure shows that it only looked
// for something optional, or did the work in another way. What the script says about it shows nothing.
import { basename } from 'node:path/posix';
import { statusUses, type StatusUse, type Words } from '../check/syntax/shell/status-uses';
import { words as wordSet } from '../check/syntax/shell/words';
import { withoutWrappers } from '../check/syntax/shell/wrappers';
import { escapeRegExp } from '../text/matches';

export interface Script {
  /** Its file's name. Code on a command line has none. */
  readonly name?: string;
  readonly text: string;
  /** Absent for any other language. */
  readonly shell?: 'dash' | 'other';
}

export interface FailedStep {
  readonly name: string;
  /** Unknown where a shell could not find the program. */
  readonly args?: readonly string[];
  /** It was to be started without a shell. */
  readonly isDirect?: boolean;
  /** An interpreter that got its code from the script, which is how scripts try things out. */
  readonly isInline?: boolean;
  /** Where the shell said that it stands. */
  readonly at?: { readonly script: string; readonly line: number };
}

/** A command of a shell script. */
interface Site extends StatusUse {
  readonly script: Script;
}

/** These do none of a job's work. */
const REPORTS = wordSet(': [ [[ break continue echo exit false logger printf return sleep tee test true');
/** These only serve a person at the terminal or describe the machine, so a script loses no work without them. */
const NEVER_NEEDED = wordSet(
  [
    'afplay clear deactivate figlet notify-send open osascript paplay pbcopy say terminal-notifier tput xclip xdg-open',
    'getenforce logger lsb_release nproc nvidia-smi sw_vers systemd-detect-virt',
  ].join(' '),
);
/** Leaving one out costs a second run, and no more. */
const BUILTINS = wordSet(
  '. alias cd command eval exec export getopts hash local read readonly set shift trap type ulimit umask unset wait',
);
const LOOKS_UP = wordSet('command hash type which');
/** Arguments with which a script asks whether a program is there and ready. Any others may be its work. */
const ONLY_ASKS =
  /^(?:--?version|-[hvV]|--help|--prefix|-c import [\w., ]+)$|^(?:compose )?(?:version|info|status|ping|ps|is-active|rev-parse|describe)(?: |$)/;
/** How other languages look for a program, since they have no `command -v`. */
const EXPECTS_ABSENCE = /\b(?:FileNotFoundError|OSError|ENOENT)\b/;
const STARTS_PROGRAM = /\b(?:subprocess\.|Popen|check_output|check_call|run\(|spawn|exec)/;
/** Where a function or a top-level statement begins. */
const BLOCK_START = /^(?=[ \t]*(?:async )?(?:def|function) |(?!except|else|finally|catch)\w)/m;
const DEEPEST = 3;

/** What the scripts of one run do when a step fails. */
export class StepCallers {
  private readonly sites: readonly Site[];
  private readonly otherCode: readonly string[];
  private readonly functions: ReadonlySet<string | undefined>;

  /** `succeeded` names the programs that ran to a good end. */
  constructor(
    scripts: readonly Script[],
    private readonly succeeded: ReadonlySet<string>,
  ) {
    this.sites = scripts.flatMap((script) =>
      script.shell ? statusUses(script.text).map((use) => ({ ...use, script })) : [],
    );
    this.otherCode = scripts.flatMap(({ shell, text }) => (shell ? [] : text.replace(/^\s*(?:#|\/\/).*/gm, '')));
    this.functions = new Set(this.sites.map(({ functionName }) => functionName));
  }

  /** Whether they need the step. Libraries try optional programs, and no line of the user's stands for those. */
  need(step: FailedStep): boolean {
    if (NEVER_NEEDED.has(step.name) || onlyAsks(step.args)) return false;
    const sites = this.sitesOf(step);
    if (sites.length > 0) return sites.some((site) => this.needs(site, step, 0));
    return !step.isInline && this.codeNaming(step.name).some((code) => !(step.isDirect && expectsAbsence(code)));
  }

  /** Whether they load the module with no thought of its absence, so that only a catch-all can have gone on. */
  needModule(name: string): boolean {
    const loads = new RegExp(`\\b(?:import|from|require)[\\s("']+${escapeRegExp(name)}(?![\\w-])`);
    return this.otherCode.some((code) => loads.test(code) && !/ImportError|ModuleNotFound|MODULE_NOT_FOUND/.test(code));
  }

  /** Whether a shell's own complaint at that line is one that the script did not expect. */
  areSurprisedAt(at: NonNullable<FailedStep['at']>): boolean {
    const there = this.sites.filter((site) => isAt(site, at));
    return there.length > 0 && there.every(({ hidesErrors }) => hidesErrors !== 'own');
  }

  /** Whether the errors of a whole stretch of shell code go unseen. */
  get hideShellErrors(): boolean {
    const scripts = new Set(this.sites.map(({ script }) => script.name));
    const runsShellCode = ({ words }: Site): boolean =>
      words.some((word) => this.functions.has(word) || scripts.has(basename(word)));
    return this.sites.some((site) => site.hidesErrors === 'all' || (site.hidesErrors && runsShellCode(site)));
  }

  /** The steps that calls such as `system("NAME …")` spell out. */
  get calledSteps(): FailedStep[] {
    const calls = this.otherCode.flatMap((code) => [
      ...code.matchAll(/\bsystem\(\s*["']([\w.-]+)([^"'>]*?)(?:\s*[12&]?>|["'])/g),
    ]);
    return calls.map(([, name = '', args = '']) => ({ name, args: args.trim().split(/\s+/) }));
  }

  /** Dash starts no process for a program that it cannot find. So this tells whether one may have gone unseen. */
  dashMayNeed(isMissing: (name: string) => boolean): boolean {
    const isAbsent = (name: string): boolean =>
      ![REPORTS, NEVER_NEEDED, BUILTINS, this.functions].some((known) => known.has(name)) && isMissing(name);
    return this.sites.some((site) => {
      const [name] = site.words;
      if (site.script.shell !== 'dash' || name === undefined) return false;
      if (name === '[[') return true;
      return (name.includes('$') ? site.hidesErrors : isAbsent(basename(name))) && this.needs(site, { name }, 0);
    });
  }

  /** The shell's own word is best, then the commands that name it, and last those that start what a variable names. */
  private sitesOf(step: FailedStep): Site[] {
    const { name, args, at, isDirect } = step;
    const isThere = (site: Site): boolean => at !== undefined && isAt(site, at);
    const fits = ({ words }: Site): boolean => !args || optionsAfter(name, words).every((each) => isGiven(each, args));
    const variable = this.sites.filter((site) => runsVariable(site.words) && fits(site));
    // A function such as `quietly` starts what it is given.
    const starters = (site: Site): Site[] => {
      const inside = variable.filter(({ functionName }) => functionName === site.words[0]);
      return inside.length > 0 ? inside : [site];
    };
    const named = this.sitesNaming(name).filter(fits).flatMap(starters);
    const mayBeVariable = !isDirect && this.codeNaming(name).length === 0;
    const candidates = [
      named.filter(isThere),
      variable.filter(isThere),
      this.sites.filter((site) => isThere(site) && site.words[0] === 'eval'),
      named,
      variable.filter(({ hidesErrors }) => hidesErrors && mayBeVariable),
    ];
    const sites = likeliest(candidates.find((each) => each.length > 0) ?? [], step);
    // What waits for another call of it to succeed has not run.
    const skipped = new Set(sites.flatMap(({ onSuccess }) => onSuccess().map(String)));
    return sites.filter(({ words, onSuccess }) => onSuccess().length > 0 || !skipped.has(String(words)));
  }

  private sitesNaming(name: string): Site[] {
    return this.sites.filter(({ words }) => {
      const [program = ''] = withoutWrappers(words);
      const onlyMentions = program !== name && (REPORTS.has(program) || LOOKS_UP.has(program));
      return !onlyMentions && words.some((word) => basename(word) === name);
    });
  }

  /** The scripts in other languages that have the name in a string. */
  private codeNaming(name: string): string[] {
    const inString = new RegExp(`["'\`](?:[^"'\`\\n]*[\\s/])?${escapeRegExp(name)}[\\s"'\`]`);
    return this.otherCode.filter((code) => code.includes(name) && inString.test(code));
  }

  private needs(site: Site, step: FailedStep, depth: number): boolean {
    if (this.isOptional(site, step)) return false;
    if (!site.isResult || depth === DEEPEST) return true;
    // Its failure is that of a function or a script, whose own caller may have a use for it.
    const { name, text } = site.script;
    const owner = site.functionName ?? name;
    const callers = owner ? this.sitesNaming(owner) : this.sites.filter(({ words }) => words.includes(text));
    if (callers.length === 0)
      return owner !== undefined || site.hidesErrors !== undefined || this.codeNaming(step.name).length > 0;
    return likeliest(callers, step).some((caller) => this.needs(seenFrom(caller, site), step, depth + 1));
  }

  private isOptional({ words, output, onSuccess, onFailure }: Site, { name, isInline }: FailedStep): boolean {
    const args = withoutWrappers(words).slice(1);
    if (onlyAsks(args)) return true;
    // A handler may run a program only to explain the failure, as `df` does.
    const replaces = (other: Words): boolean => {
      const [program = '', ...otherArgs] = withoutWrappers(other);
      const isSameWork = areKin(basename(program), name) || String(operands(otherArgs)) === String(operands(args));
      return program !== '' && this.works(other) && (output === 'captured' || isSameWork);
    };
    if (onFailure().some(replaces)) return true;
    if (output === 'captured' && [...this.succeeded].some((other) => other !== name && areKin(other, name)))
      return true;
    // A program that then worked in another form was only asked which form it takes.
    const decidesWork = (): boolean => [...onSuccess(), ...onFailure()].some((other) => this.works(other));
    if (isInline) return output === 'captured' || decidesWork();
    return output === 'discarded' && this.succeeded.has(name) && decidesWork();
  }

  /** An assignment works too, since later commands go by it. */
  private works([name]: Words, depth = 0): boolean {
    if (name === undefined) return depth === 0;
    if (!this.functions.has(name)) return !REPORTS.has(name) && !BUILTINS.has(name);
    const body = this.sites.filter(({ functionName, output }) => functionName === name && output !== 'captured');
    return depth < DEEPEST && body.some(({ words }) => this.works(words, depth + 1));
  }
}

/** A step as the caller of its function or script sees it. */
function seenFrom(caller: Site, site: Site): Site {
  const args = caller.words.slice(1);
  const words = site.words.flatMap((word) => (/^\$\{?[@*]\}?$/.test(word) ? args : word));
  return {
    ...caller,
    words,
    output: site.output === 'kept' ? caller.output : site.output,
    hidesErrors: site.hidesErrors ?? caller.hidesErrors,
    onSuccess: () => [...site.onSuccess(), ...caller.onSuccess()],
  };
}

function isAt({ script, firstLine, lastLine }: Site, at: NonNullable<FailedStep['at']>): boolean {
  const isThatScript =
    script.name === undefined ? /^(?:ba|da)?sh$/.test(basename(at.script)) : script.name === basename(at.script);
  return isThatScript && firstLine <= at.line && at.line <= lastLine;
}

function onlyAsks(args: readonly string[] = []): boolean {
  return ONLY_ASKS.test(args.join(' '));
}

function expectsAbsence(code: string): boolean {
  return code.split(BLOCK_START).some((block) => EXPECTS_ABSENCE.test(block) && STARTS_PROGRAM.test(block));
}

/** As with `md5` and `md5sum`, or `gdu` and `du`. */
function areKin(one: string, other: string): boolean {
  const stem = (name: string): string => name.replace(/^g(?=..)|\d*(?:sum)?$/g, '');
  return stem(one) === stem(other);
}

function operands(args: readonly string[]): string[] {
  return args.filter((word) => !word.startsWith('-'));
}

/** Such as `"$tool" …`, `eval "$step"` or `python3 "$script"`. */
function runsVariable(words: Words): boolean {
  const [first = '', second = ''] = withoutWrappers(words);
  return (/^(?:eval|python[\d.]*|node|perl|ruby|(?:ba)?sh)$/.test(first) ? second : first).includes('$');
}

/** Those that spell out the most of the step's own words. */
function likeliest(sites: readonly Site[], { name, args = [] }: FailedStep): Site[] {
  const counts = sites.map(({ words }) => [name, ...args].filter((word) => words.includes(word)).length);
  const most = Math.max(...counts);
  return sites.filter((_, at) => counts[at] === most);
}

/** They tell two calls of one program apart, such as BSD's `stat -f` and GNU's `stat -c`. */
function optionsAfter(name: string, words: Words): string[] {
  const args = words.slice(words.findIndex((word) => basename(word) === name) + 1);
  return args.flatMap((word) => /^--?[a-zA-Z][\w-]*/.exec(word) ?? []);
}

function isGiven(option: string, args: readonly string[]): boolean {
  return args.some((word) => word.includes(option));
}
