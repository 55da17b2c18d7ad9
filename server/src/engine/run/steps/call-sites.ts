import { basename } from 'node:path/posix';
import { statusUses, type StatusUse, type Words } from '../../check/syntax/shell/status-uses';
import { words as wordSet } from '../../check/syntax/shell/words';
import { withoutWrappers } from '../../check/syntax/shell/wrappers';
import { escapeRegExp } from '../../text/matches';

export interface Script {
  /** Its file's name. Code on a command line has none. */
  readonly name?: string;
  readonly file?: string;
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
export interface Site extends StatusUse {
  readonly script: Script;
}

/** These do none of a job's work. */
export const REPORTS = wordSet(': [ [[ break continue echo exit false logger printf return sleep tee test true');
/** Leaving one out costs a second run, and no more. */
export const BUILTINS = wordSet(
  '. alias cd command eval exec export getopts hash local read readonly set shift trap type ulimit umask unset wait',
);
const LOOKS_UP = wordSet('command hash type which');
/** Arguments with which a script asks whether a program is there and ready. Any others may be its work. */
const ONLY_ASKS =
  /(?:^| )--(?:version|help)$|^(?:[\w-]+ version|-version|-[hvV]|--prefix|-c import [\w., ]+|-M\S+ -e ?1)$|^(?:compose )?(?:version|info|status|ping|ps|is-active|rev-parse|describe)(?: |$)/;
/** How many callers and functions are followed. */
export const DEEPEST = 3;

/** Where the scripts of one run start their steps. */
export class CallSites {
  readonly sites: readonly Site[];
  /** The scripts in other languages, without their comments. */
  readonly otherCode: readonly string[];
  readonly functions: ReadonlySet<string | undefined>;

  constructor(scripts: readonly Script[]) {
    this.sites = scripts.flatMap((script) =>
      script.shell ? statusUses(script.text).map((use) => ({ ...use, script })) : [],
    );
    this.otherCode = scripts.flatMap(({ shell, text }) => (shell ? [] : text.replace(/^\s*(?:#|\/\/).*/gm, '')));
    this.functions = new Set(this.sites.map(({ functionName }) => functionName));
  }

  /** The shell's own word is best, then the commands that name it, and last those that start what a variable names. */
  sitesOf(step: FailedStep): Site[] {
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

  sitesNaming(name: string): Site[] {
    return this.sites.filter(({ words }) => {
      const [program = ''] = withoutWrappers(words);
      const onlyMentions = program !== name && (REPORTS.has(program) || LOOKS_UP.has(program));
      return !onlyMentions && words.some((word) => basename(word) === name);
    });
  }

  /** The scripts in other languages that have the name in a string. */
  codeNaming(name: string): string[] {
    const inString = new RegExp(`["'\`](?:[^"'\`\\n]*[\\s/])?${escapeRegExp(name)}[\\s"'\`]`);
    return this.otherCode.filter((code) => code.includes(name) && inString.test(code));
  }

  /** An assignment works too, since later commands go by it. */
  works([name]: Words, depth = 0): boolean {
    if (name === undefined) return depth === 0;
    if (!this.functions.has(name)) return !REPORTS.has(name) && !BUILTINS.has(name);
    const body = this.sites.filter(({ functionName, output }) => functionName === name && output !== 'captured');
    return depth < DEEPEST && body.some(({ words }) => this.works(words, depth + 1));
  }
}

/** A step as the caller of its function or script sees it. */
export function seenFrom(caller: Site, site: Site): Site {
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

export function isAt({ script, firstLine, lastLine }: Site, at: NonNullable<FailedStep['at']>): boolean {
  const isThatScript =
    script.name === undefined ? /^(?:ba|da)?sh$/.test(basename(at.script)) : script.name === basename(at.script);
  return isThatScript && firstLine <= at.line && at.line <= lastLine;
}

export function onlyAsks(args: readonly string[] = []): boolean {
  return ONLY_ASKS.test(args.join(' '));
}

/** Such as `"$tool" …`, `eval "$step"` or `python3 "$script"`. */
export function runsVariable(words: Words): boolean {
  const [first = '', second = ''] = withoutWrappers(words);
  return (/^(?:eval|python[\d.]*|node|perl|ruby|(?:ba)?sh)$/.test(first) ? second : first).includes('$');
}

/** Those that spell out the most of the step's own words. */
export function likeliest(sites: readonly Site[], { name, args = [] }: FailedStep): Site[] {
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
