// Strace shows that a step died before its work. That may also be the answer to a check for something optional, and
// only the script tells which: a check uses the result, and a step goes on without it.
import { basename } from 'node:path/posix';
import { escapeRegExp } from '../text/matches';

export interface Script {
  /** Its file's name. Code on a command line has none. */
  readonly name?: string;
  readonly text: string;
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

/** With its continuations. */
interface Line {
  readonly text: string;
  readonly script: Script;
  readonly first: number;
  readonly last: number;
  readonly next: string | undefined;
  /** The function that began last. */
  readonly within: string | undefined;
}

/** A line, split round the word that may stand for the step. */
interface Call {
  readonly line: Line;
  readonly before: string;
  readonly after: string;
}

const HIDES_ERRORS = /2>|&>/;
const HIDES_ALL_ERRORS = /^\s*(?:exec|\}|\)|done|fi)\s[^\n]*(?:2>|&>)/m;
const STOPS_AT_ERRORS = /^\s*set\s+-\w*e|errexit|^#!.* -\w*e/m;
const GOES_ON = /\|\|\s*(?:true|:)(?![\w-])/g;
/** A handler that calls it a failure is no fallback, unless it adds that the script expected that. */
const FAILURE = /(?<![a-z])(?:fail|error|err\b|die\b|fatal|abort|could ?n[o']t|cannot|unable)|\bexit [1-9]/i;
const EXPECTED =
  /\b(?:skip|optional|ignor|non-?(?:fatal|critical)|fall\w* ?back|using|trying|instead|expected|ok\b|pass)/i;
const ONLY_REPORTS = /^[\s{(]*(?:echo|printf|exit|die|abort|fatal|\w*(?:log|warn|err|fail)\w*)\b/i;
/** These only serve a person at the terminal, so a script loses no work without them. */
const COURTESY =
  /^(?:notify-send|terminal-notifier|osascript|say|afplay|paplay|xdg-open|open|pbcopy|xclip|tput|clear|deactivate)$/;
const CONDITION = /^\s*(?:if|elif|while|until|!)\s/;
const LOOKS_IT_UP = /(?<![\w-])(?:command -v|which|type|hash|function)\s/;
const ASKS_ITS_VERSION = /^["']?[\s,["']*(?:--?version|-[vV]|--help|version)(?:["'\]\s]*(?:$|[),;|]|\d?&?>))/;
/** A statement that starts a program and drops the result. */
const DROPPED_CALL = /^\s*(?:require\(\S+\)\.|\w+\.)?(system|spawnSync|run|call)\s*\((?!.*(?:check=True|\bor\b|==))/;
const ANY_CALL = /\b(?:system|spawn\w*|exec\w*|run|call|[Pp]open|check_\w+|get\w*output)\s*\(/;
const COMMAND_START = String.raw`(?:^|[;|{]|&&|\$\(|\b(?:if|then|do|else)\s)\s*(?:\w+=\S*\s+)*`;
const RUNS_ANOTHER = String.raw`(?:(?:eval|sudo|env|nice|nohup|timeout \S+|python[\d.]*|node|perl|ruby|(?:ba)?sh)\s+(?:-\S+\s+)*)*`;
const BEFORE_COMMAND = new RegExp(`${COMMAND_START}${RUNS_ANOTHER}"?(?:[^\\s=]*/)?$`);
const COMMAND_WORD = new RegExp(`${COMMAND_START}([a-z][\\w.-]*)(?=\\s)`, 'g');
const VARIABLE_COMMAND = new RegExp(`(${COMMAND_START}${RUNS_ANOTHER})"?\\$(?:[\\w@*]+|\\{[^}]*\\})"?(?=[\\s;)]|$)`);
const VARIABLE_ARGUMENT = /^([^(]*(?:\(\S+\)\.\w+)?\(\s*\[?\s*(?:f?["'`]\$?\{|["']\$)?)[$@]?[\w.]+(?!["'\w.])/;
const FUNCTION = /^\s*(?:function\s+([\w:-]+)|([\w:-]+)\s*\(\))/;
const DEEPEST = 3;
const LONGEST_LINE = 1000;
/** Leaving one out costs a second run, and no more. */
const SHELL_WORDS = new Set(
  [
    'if elif then else fi for while until do done case esac cd pushd popd read wait exec eval source command type hash',
    'set unset export local declare shopt trap ulimit umask disown return exit shift alias unalias mapfile time',
  ].flatMap((words) => words.split(' ')),
);

/** What the scripts of one run do when a step fails. */
export class StepCallers {
  private readonly lines: readonly Line[];
  private readonly hidingAll: ReadonlySet<Script>;

  constructor(scripts: readonly Script[]) {
    this.lines = scripts.flatMap(linesOf);
    this.hidingAll = new Set(scripts.filter(({ text }) => HIDES_ALL_ERRORS.test(text)));
  }

  /** Whether an error could go unseen at all. */
  get mayHideErrors(): boolean {
    return this.lines.some(({ text }) => /2>|&>|capture_output|stderr ?=|spawnSync/.test(text));
  }

  /** Whether they run the step, and do nothing in its place when it fails. */
  ignore(step: FailedStep): boolean {
    if (COURTESY.test(step.name) || ASKS_ITS_VERSION.test(step.args?.join(' ') ?? '')) return false;
    return likeliest(this.callsOf(step), step).some((call) => this.drops(call, step, 0));
  }

  /** The programs that calls such as `system("NAME")` spell out. */
  get calledPrograms(): string[] {
    return this.lines.flatMap(({ text }) => /\bsystem\(\s*["']([\w.-]+)[\s"']/.exec(text)?.[1] ?? []);
  }

  /** Dash starts no process for a program that it cannot find. So these tell whether one may have gone unseen. */
  mayIgnoreMissing(isMissing: (name: string) => boolean): boolean {
    const functions = new Set(this.lines.map(({ within }) => within));
    const quiet = this.lines.filter((line) => this.isQuiet(line));
    const words = new Set(quiet.flatMap(({ text }) => [...text.matchAll(COMMAND_WORD)].map(([, word = '']) => word)));
    const absent = [...words].filter((word) => !SHELL_WORDS.has(word) && !functions.has(word) && isMissing(word));
    return ['', ...absent].some((name) => this.ignore({ name }));
  }

  /** The shell's own word is best, then the lines that name it, and last those that start what a variable names. */
  private callsOf({ name, args, at, isDirect }: FailedStep): Call[] {
    const isThere = ({ script, first, last }: Line): boolean =>
      at !== undefined && script.name === basename(at.script) && first <= at.line && at.line <= last;
    const there = this.lines.filter(isThere);
    const mentions = callsByName(there, name);
    const commands = mentions.filter(({ before }) => BEFORE_COMMAND.test(before));
    const exact = [commands, callsByVariable(there), mentions].find((calls) => calls.length > 0);
    if (exact) return exact;
    const fits = ({ after }: Call): boolean => !args || optionsIn(after).every((option) => isGiven(option, args));
    const named = callsByName(this.lines, name).filter((call) => startsIt(call) && fits(call));
    // With `sh -c STEP`, what counts is the line that started that shell.
    const isPassedOn = ({ line, after }: Call): boolean => !line.script.name && !line.next && !/[;|]/.test(after);
    if (!named.every(isPassedOn)) return named.filter((call) => !isPassedOn(call));
    // Libraries try optional programs without a shell, and no line of the user's stands for those.
    if (isDirect && callsByName(this.lines, name).length === 0) return [];
    return [...named, ...callsByVariable(this.lines).filter(fits)].filter(({ line }) => this.isQuiet(line));
  }

  private drops({ line, before, after }: Call, step: FailedStep, depth: number): boolean {
    const [own = '', following = line.next ?? ''] = after.split(/(?<!\\);(?=\s*[^\s)}])/, 2);
    if (ASKS_ITS_VERSION.test(after)) return false;
    const statement = before.split(/;|\b(?:then|do)\s/).at(-1) ?? '';
    if (LOOKS_IT_UP.test(statement)) return false;
    if (callsItFailure(handlerOf(statement, after, line.next))) return true;
    const isTested = /&&|\|\|/.test(own.replace(GOES_ON, '')) || /\$\?|PIPESTATUS/.test(own + following);
    if (isTested) return false;
    const call = DROPPED_CALL.exec(line.text)?.[1];
    // Python raises an error for a program that it starts itself, so whoever goes on has handled that.
    if (call) return !step.isDirect || call === 'system' || call === 'spawnSync';
    if (ANY_CALL.test(before)) return own.includes('||');
    if (CONDITION.test(statement)) return false;
    if (own.includes('|')) return true;

    // The failure may be the result of a function or a script, which its own caller may test.
    const endsFunction = /;\s*\}/.test(after) || /^\s*\}\s*$/.test(line.next ?? '');
    const endsScript = (line.next === undefined && !/;\s*\S/.test(after)) || STOPS_AT_ERRORS.test(line.script.text);
    const owners = [endsFunction && line.within, endsScript && line.script.name].filter((name) => name !== false);
    if (owners.length === 0) return true;
    const all = callsByName(this.lines, owners[0] ?? '').filter(startsIt);
    if (all.length === 0 || depth === DEEPEST) return this.isQuiet(line);
    return likeliest(all, step).some((caller) => this.drops(caller, { ...step, isDirect: false }, depth + 1));
  }

  private isQuiet({ text, script }: Line): boolean {
    return HIDES_ERRORS.test(text) || DROPPED_CALL.test(text) || this.hidingAll.has(script);
  }
}

/** What a shell runs first when the step fails. Within `$(…)`, that gives a default value. */
function handlerOf(statement: string, after: string, next = ''): string {
  const opening = /^\s*if\s+!\s/.test(statement) ? /^[^;]*(?:;\s*then\b|$)/ : /^[^;]*?\|\|[\s{]*/;
  const [head] = opening.exec(after) ?? [];
  if (head === undefined) return '';
  const handler = after.slice(head.length).trim() || next;
  return statement.includes('$(') && /^[^(]*\)/.test(handler) ? '' : handler;
}

function callsItFailure(handler: string): boolean {
  return ONLY_REPORTS.test(handler) && FAILURE.test(handler) && !EXPECTED.test(handler);
}

function callsByName(lines: readonly Line[], name: string): Call[] {
  const word = new RegExp(`(?<![\\w.$-])${escapeRegExp(name)}(?![\\w./-]|\\s*(?:=|\\(\\)))`);
  return (name ? lines : []).flatMap((line) => {
    const at = line.text.includes(name) ? line.text.search(word) : -1;
    return at < 0 ? [] : { line, before: line.text.slice(0, at), after: line.text.slice(at + name.length) };
  });
}

function callsByVariable(lines: readonly Line[]): Call[] {
  return lines.flatMap((line) => {
    const match = (DROPPED_CALL.test(line.text) ? VARIABLE_ARGUMENT : VARIABLE_COMMAND).exec(line.text);
    if (!match) return [];
    const [before, after] = [match.index + (match[1]?.length ?? 0), match.index + match[0].length];
    return { line, before: line.text.slice(0, before), after: line.text.slice(after) };
  });
}

/** A name may also stand in a message or an assignment. */
function startsIt({ before, after }: Call): boolean {
  return BEFORE_COMMAND.test(before) || HIDES_ERRORS.test(after) || ANY_CALL.test(before);
}

/** Those that spell out the most of the step's own words. */
function likeliest(calls: readonly Call[], { name, args = [] }: FailedStep): Call[] {
  const counts = calls.map(({ line }) => [name, ...args].filter((word) => line.text.includes(word)).length);
  const most = Math.max(...counts);
  return calls.filter((_, at) => counts[at] === most);
}

/** They tell two calls of one program apart, such as BSD's `stat -f` and GNU's `stat -c`. */
function optionsIn(after: string): string[] {
  return (after.split(/[;|&#]/, 1)[0] ?? '').match(/(?<=^|[\s"'])--?[a-zA-Z][\w-]*/g) ?? [];
}

function isGiven(option: string, args: readonly string[]): boolean {
  return args.some((word) => word.includes(option));
}

function linesOf(script: Script): Line[] {
  const lines: Omit<Line, 'next'>[] = [];
  let [first, within]: [number, string | undefined] = [1, undefined];
  for (const whole of script.text.split(/(?<!(?:\\|&&|[|([,])[ \t]*\r?)\n/)) {
    const [text, last] = [whole.replace(/\\?\r?\n|\r$|\s#\s[^"'\n]*$/g, ' '), first + whole.split('\n').length - 1];
    const [, named, bare] = FUNCTION.exec(text) ?? [];
    within = named ?? bare ?? within;
    if (text.length < LONGEST_LINE && !/^\s*(?:#|\/\/|$)/.test(text)) lines.push({ text, script, first, last, within });
    first = last + 1;
  }
  return lines.map((line, at) => ({ ...line, next: lines[at + 1]?.text }));
}
