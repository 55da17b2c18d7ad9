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
  /** Where the shell said that it stands. */
  readonly at?: { readonly script: string; readonly line: number };
}

/** A command of a shell script. */
interface Site extends StatusUse {
  readonly script: Script;
}

/** These do none of a job's work. */
const REPORTS = wordSet(': [ break cat continue date echo exit false logger printf return sleep tee test true');
/** These only serve a person at the terminal, so a script loses no work without them. */
const COURTESY = wordSet(
  'afplay clear deactivate notify-send open osascript paplay pbcopy say terminal-notifier tput xclip xdg-open',
);
/** Leaving one out costs a second run, and no more. */
const BUILTINS = wordSet(
  '. alias cd command eval exec export getopts hash local read readonly set shift trap type ulimit umask unset wait',
);
const LOOKS_UP = wordSet('command hash type which');
const ASKS_ITS_VERSION = /^(?:--?version|-[vV]|--help|version)$/;
/** A path or a variable: something for a step to work on. */
const SUBJECT = /[$/~*]|\w\.\w/;
/** How other languages look for a program, since they have no `command -v`. */
const EXPECTS_ABSENCE = /\b(?:FileNotFoundError|OSError|ENOENT)\b/;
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
    if (COURTESY.has(step.name) || asksItsVersion(step.args)) return false;
    const sites = this.sitesOf(step);
    if (sites.length > 0) return sites.some((site) => this.needs(site, step, 0));
    return this.codeNaming(step.name).some((code) => !(step.isDirect && EXPECTS_ABSENCE.test(code)));
  }

  /** The programs that calls such as `system("NAME")` spell out. */
  get calledPrograms(): string[] {
    const calls = this.otherCode.flatMap((code) => [...code.matchAll(/\bsystem\(\s*["']([\w.-]+)[\s"']/g)]);
    return calls.map(([, name = '']) => name);
  }

  /** Dash starts no process for a program that it cannot find. So this tells whether one may have gone unseen. */
  dashMayNeed(isMissing: (name: string) => boolean): boolean {
    const isAbsent = (name: string): boolean =>
      ![REPORTS, COURTESY, BUILTINS, this.functions].some((known) => known.has(name)) && isMissing(name);
    return this.sites.some((site) => {
      const [name] = site.words;
      if (site.script.shell !== 'dash' || name === undefined) return false;
      return (name.includes('$') ? site.hidesErrors : isAbsent(basename(name))) && this.needs(site, { name }, 0);
    });
  }

  /** The shell's own word is best, then the commands that name it, and last those that start what a variable names. */
  private sitesOf(step: FailedStep): Site[] {
    const { name, args, at, isDirect } = step;
    const isThere = ({ script, firstLine, lastLine }: Site): boolean =>
      at !== undefined && script.name === basename(at.script) && firstLine <= at.line && at.line <= lastLine;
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
    const reached = sites.filter(({ words }) => !skipped.has(String(words)));
    return reached.length > 0 ? reached : sites;
  }

  private sitesNaming(name: string): Site[] {
    return this.sites.filter(({ words }) => {
      const [program = ''] = withoutWrappers(words);
      return !REPORTS.has(program) && !LOOKS_UP.has(program) && words.some((word) => basename(word) === name);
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
    if (callers.length === 0) return owner !== undefined || site.hidesErrors || this.codeNaming(step.name).length > 0;
    return likeliest(callers, step).some((caller) => this.needs(seenFrom(caller, site), step, depth + 1));
  }

  private isOptional({ words, output, onSuccess, onFailure }: Site, { name }: FailedStep): boolean {
    const args = withoutWrappers(words).slice(1);
    if (asksItsVersion(args)) return true;
    const subjects = args.filter((word) => !word.startsWith('-') && SUBJECT.test(word));
    const instead = onFailure();
    const replaces = (other: Words): boolean =>
      other.length > 0 &&
      this.works(other) &&
      (other.includes(name) || subjects.every((subject) => other.includes(subject)));
    if (instead.some(replaces)) return true;
    if (output === 'kept') return false;
    // A program that then worked in another form was only asked which form it takes.
    if (this.succeeded.has(name) && output === 'discarded')
      return [...onSuccess(), ...instead].some((other) => this.works(other));
    if (subjects.length > 0) return false;
    return (output === 'captured' && instead.some(givesValue)) || onSuccess().some((other) => this.works(other));
  }

  /** An assignment works too, since later commands go by it. */
  private works([name]: Words, depth = 0): boolean {
    if (name === undefined) return depth === 0;
    if (!this.functions.has(name)) return !REPORTS.has(name) && !COURTESY.has(name) && !BUILTINS.has(name);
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
    hidesErrors: site.hidesErrors || caller.hidesErrors,
    onSuccess: () => [...site.onSuccess(), ...caller.onSuccess()],
  };
}

function asksItsVersion(args: readonly string[] = []): boolean {
  return args.length === 1 && ASKS_ITS_VERSION.test(args[0] ?? '');
}

function givesValue([name, ...args]: Words): boolean {
  return name === undefined || (/^(?:echo|printf)$/.test(name) && args.some(Boolean));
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
