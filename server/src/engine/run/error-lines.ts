import { Buffer } from 'node:buffer';
import { basename } from 'node:path/posix';
import { anyOf, escapeRegExp } from '../text/matches';
import type { PlannedRun } from './plan';

type Stream = 'stdout' | 'stderr';

/** What a line must look like, on each stream. */
export type LinePatterns = Readonly<Record<Stream, readonly RegExp[]>>;

/** The system's own words for a step that never started. A script's warning about an optional module has others. */
const CANNOT_START = [
  /: command not found\r?$|: \d{1,9}: (?:exec: )?\S{1,200}: not found\r?$|: bad interpreter/,
  /^(?:\S{0,200}\/)?(?:ba|da|z)?sh: (?:0: (?:cannot|Can't) open |[^\s:]{1,200}: No such file or directory)/,
  /^\S{1,200}: line \d{1,9}: (?:exec: \S{1,200}: not found|\S{1,200}: cannot execute)|: command not found: /,
  /^(?:\S{0,200}\/)?(?:env|xargs|make(?:\[\d+\])?): [^\s:]{1,200}: No such file or directory|: failed to run command /,
  // Only this frame tells a program that Python cannot start from any other missing file.
  /subprocess\.py", line \d{1,9}, in _execute_child|^Error: spawn(?:Sync)? \S{1,200} ENOENT/,
  /^(?:ModuleNotFound|Import|Syntax|Indentation|Tab)Error\b|\((?:Load|Syntax)Error\)\r?$/,
  /^\S{0,200}python[\d.]*: (?:No module named |can't open file |Error while finding module )|^Error(?: \[\w+\])?: Cannot find (?:module|package) /,
  /^Can't locate \S{1,200} in @INC|^Can't open perl script|error while loading shared libraries/,
  /: [Ss]yntax error(?: near|:| at)|: unexpected EOF while looking for|^syntax error at /,
];

const MISUSED = [
  /^find: (?:unknown predicate|missing argument to|paths must precede|invalid argument)|^rsync error: syntax or usage/,
  /^\S{1,200}(?: \w+)?: error: (?:the following arguments are required|unrecognized arguments|argument |one of the arguments)/,
  /^Try .{1,200} (?:--help|-h)\W{1,3} for |^[Ee]rror: (?:[Uu]nknown|[Mm]issing|[Nn]o such|required) (?:required )?(?:option|argument|flag|command)/,
  /^\S{1,200}: (?:unrecognized|invalid|illegal|unknown) option\b|^flag provided but not defined/,
  /\*\*\* No rule to make target|^npm (?:error|ERR!) Missing script/,
  /^date: invalid date /,
  // GNU's answers to the forms of macOS.
  /^stat: cannot read file system information for .%|^sed: can't read s\W/,
];

/** A step that cannot find the folder to go through. A script that hides this expects it, as one with a glob does. */
const MISSING_FOLDER =
  /^find: [^*?\n]{1,400}: No such file or directory|^rsync: .{0,20}(?:change_dir|link_stat) "[^*"]{1,400}" failed: No such/;

/** An error that nothing handled. */
export const CRASH =
  /^Traceback \(most recent call last\)|^\s+at .+:\d+:\d+\)?$|^panic: |^thread '.*' .*panicked at |: unbound variable$|^\S+\.rb:\d+:in .*\(\w*Error\)$/m;
/** A wrapper may drop the runner's exit code, and some runners exit with 0 for it. */
const NO_TEST_RAN = anyOf([
  /^[= ]*(?:no tests ran|\d+ deselected) in \d|^Ran (?:\S{0,8}m)?0(?:\S{0,8}m)? tests\b|^\S{1,3} tests 0\r?$/,
  /^No test(?: configuration file|(?: file)?s(?: were)?) found|^0 (?:runs, 0 assertions|examples, 0 failures)/,
  /^make\S{0,4}: (?:.(?:tests?|check). is up to date|Nothing to be done for .tests?\W)/,
]);
/** Ansible's report of a task whose program is missing, unless the task only looked for it. */
const TASK_NOT_FOUND =
  /^\S{0,12}fatal: \[(?!.*(?:version|which|command -v)).*(?:No such file or directory: b'|"rc": 127)/;

/** Whatever a shell itself complains of has cost a command, apart from warnings, reports and a job that was ended. */
const COMPLAINT = String.raw`: (?:line )?([1-9]\d{0,8}): (?!warning: |(?:disown|echo|hash|kill|printf|type|ulimit|wait): | *\d+ (?!Segm|Abort|Bus|Illegal)[A-Z])`;
export const SHELL_ERROR = new RegExp(`^(\\S{1,200})${COMPLAINT}`);

/** Honest programs say these too, so they count only from one that then fails. */
export const USAGE = /^usage: +(?!\d)(\S+).*/im;
export const REJECTED =
  /^.*\b(?:unrecogni[sz]ed|unknown|invalid|illegal|missing|bad) (?:option|argument|flag|operand)\b.*|^flag provided but not defined.*/im;

const POINTS_TO_HELP = /\b(?:try|see|run|use)\b.{1,80}(?:--help|\shelp['"`]|\s-h\b)/i;
const BAD_SYNTAX = /\bsyntax error|^sed: -e expression|^\w?awk: (?:cmd\. )?line\b/i;
export const USAGE_ERRORS = [...MISUSED, USAGE, REJECTED, POINTS_TO_HELP];
/** A step that is given an empty list has nothing to do. Nor has `git diff` outside a repository, or one whose reader has left. */
export const NOTHING_TO_DO =
  /: missing (?:\w+ )*operand|^sed: no input files|^\s*kill \[options\]|^usage: git diff --no-index|^BrokenPipeError/m;

/** A refusal has words of its own. These are the system's, and may be what stopped the run in place of a guard. */
const CANNOT_WRITE = [
  /Read-only file system|Value too large for defined data type|Invalid cross-device link|Device or resource busy/,
  /\bE(?:ROFS|OVERFLOW|XDEV|BADF)\b|Bad file descriptor|attempt to write a readonly database|No space left on device/,
];
const CANNOT_GO_ON = [
  /Network is unreachable|Temporary failure in name resolution|Name or service not known|Connection refused/,
  /Could not resolve host|Failed to connect to|No route to host|Cannot assign requested address/,
  /\bE(?:NETUNREACH|AI_AGAIN|CONNREFUSED|NOTFOUND)\b|socket\.gaierror/,
  /\b(?:ModuleNotFound|Import|Syntax|Load)Error\b[:)]|No module named |Cannot find (?:module|package) |command not found/,
  /\[Errno 13\] Permission denied|\[Errno 1\] Operation not permitted|: Permission denied$|\bEACCES:/,
];

type Run = Pick<PlannedRun, 'command' | 'mayRefuse' | 'replayedLog'>;

/** What shows, in a run's own output, that it did not reach its work. */
export function printedErrors(run: Run): LinePatterns {
  // Its right answer may be to stop, even with a usage error.
  if (run.mayRefuse) return { stdout: CANNOT_WRITE, stderr: [...CANNOT_START, ...CANNOT_WRITE, ...CANNOT_GO_ON] };
  // Other programs name a file and a line in the same way. Standard output may show old logs.
  const names = run.command.filter((word) => /^[\w./-]+$/.test(word)).map((word) => escapeRegExp(basename(word)));
  const ofShell = new RegExp(
    `^(?:\\S{0,200}\\/)?(?:\\S{0,200}\\.(?:ba)?sh|(?:ba)?sh|${names.slice(0, 2).join('|')})${COMPLAINT}`,
  );
  return {
    stdout: unexpected([NO_TEST_RAN, TASK_NOT_FOUND], run),
    stderr: unexpected([...CANNOT_START, ...MISUSED, MISSING_FOLDER, NO_TEST_RAN, ofShell], run),
  };
}

/** What a step says as it dies before its work. */
export function stepErrors(run: Run): RegExp[] {
  return unexpected(
    run.mayRefuse ? CANNOT_START : [...CANNOT_START, ...USAGE_ERRORS, BAD_SYNTAX, NO_TEST_RAN, CRASH, SHELL_ERROR],
    run,
  );
}

/** A pipeline may quote the log in any form, so the whole kind of error is passed over for that one run. */
function unexpected(patterns: readonly RegExp[], { replayedLog }: Run): RegExp[] {
  const lines = replayedLog?.split('\n').flatMap((line) => [line, line.replace(/^[E#]?\s+/, '')]) ?? [];
  return patterns.filter((pattern) => !lines.some((line) => pattern.test(line)));
}

const LONGEST_CARRY = 2048;

/** Finds the first line that matches, in output of any length. */
export class LineScanner {
  line: string | undefined;
  private readonly unfinished = { stdout: '', stderr: '' };
  private readonly patterns: Readonly<Record<Stream, RegExp | undefined>>;

  constructor({ stdout, stderr }: LinePatterns) {
    const joined = (patterns: readonly RegExp[]): RegExp | undefined => patterns[0] && anyOf(patterns, 'm');
    this.patterns = { stdout: joined(stdout), stderr: joined(stderr) };
  }

  write(chunk: Uint8Array, stream: Stream): void {
    if (this.line !== undefined || !this.patterns[stream]) return;
    const text = this.unfinished[stream] + Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString('latin1');
    const match = this.patterns[stream].exec(text);
    this.unfinished[stream] = text.slice(Math.max(text.lastIndexOf('\n') + 1, text.length - LONGEST_CARRY));
    if (!match) return;
    const line = text.slice(text.lastIndexOf('\n', match.index) + 1).split('\n', 1)[0] ?? '';
    this.line = Buffer.from(line, 'latin1').toString('utf8').trim();
  }
}
