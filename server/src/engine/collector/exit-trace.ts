import { escapeRegExp } from '../text/matches';

/** Runs a script once more in a way that shows what ended it, where its own output may not. */
export interface ExitTracer {
  /** They go between the interpreter and the script. */
  readonly args: readonly string[];
  /** From the traced run's standard error: what ended the script, unless the script chose to end. */
  readonly read: (stderr: string) => Ending | undefined;
}

export interface Ending {
  readonly quote: string;
  /** Words that follow the quote. */
  readonly how: string;
}

/** A test, a command that ends a script on purpose, or a script of the user's that speaks for itself. */
const DECIDING_COMMAND = new RegExp(
  String.raw`^'?(?:exit|return|false|test|\[\[?|\(\(|case|getopts|expr|cmp|grep -\w*q\w*|exec|kill|` +
    String.raw`(?:\S*/)?(?:python[\d.]*|node|ruby|perl|(?:ba|da|z|k)?sh)|(?!/(?:usr/)?s?bin/)[^\s=]*/[^\s=]*)'?(?: |$)`,
);
const ASSIGNMENT = /^\w+=\S*$/;
const MOST_AFTER_FAILURE = 6;

// Each traced command shows the status of the one before it. Bash keeps its trace even if the script redirects stderr.
const SHELL_TRACER = `exec 8>&2; BASH_XTRACEFD=8; PS4='+$? '; set -x; . "$0"`;

/** With `set -e` or `|| exit`, a failing command ends a script just as quietly as a guard does. */
export function shellTracer(source: string, deployFlag: string, exitCode: number): ExitTracer {
  const defined = source.matchAll(/\bfunction[ \t]+([\w:.-]{1,80})|(?<![\w:.-])([\w:.-]{1,80})[ \t]?\(\)/g);
  const functions = new Set(Array.from(defined, ([, first, second]) => first ?? second));
  const read = (trace: string): Ending | undefined => {
    const steps = stepsOf(trace, exitCode);
    const failed = steps.findLastIndex(
      (step, index) => !functions.has(step.command.split(' ')[0]) && hasFailed(step, steps[index + 1]),
    );
    const commands = steps.map(({ command }) => command);
    const [failing, ...rest] = failed < 0 ? [] : commands.slice(failed, -1);
    if (failing === undefined || rest.length > MOST_AFTER_FAILURE) return undefined;
    // The failure of `x=$(command)` is that command's.
    const quote = ASSIGNMENT.test(failing) ? (commands[failed - 1] ?? failing) : failing;
    const asksForFlag = (command: string): boolean => /^(?:echo|printf) /.test(command) && command.includes(deployFlag);
    const isChosen =
      [quote, ...rest].some((command) => DECIDING_COMMAND.test(command) || command.includes(deployFlag)) ||
      (commands.at(-1) !== '' && commands.slice(-MOST_AFTER_FAILURE).some(asksForFlag));
    return isChosen ? undefined : { quote, how: 'failed, and the script then ended' };
  };
  return { args: ['-c', SHELL_TRACER], read };
}

const MESSAGE =
  /\becho[ \t]+(["'])((?:(?!\1)[^\\`\n]){1,300})\1(?:[ \t]*1?>&2[ \t]*[;\n]\s*exit (\d+)[ \t]*(?:[;\n]|$))?/g;
const VARIABLE = /\$(?:\w+|\{\w+\})/;
const MOST_VARIABLES = 2;

/**
 * Whether the script's last words ask for the flag, and the source says them only straight before this `exit`.
 * A trace would end with those two commands, and so could show nothing else.
 */
export function endsWithRefusal(source: string, deployFlag: string, exitCode: number, lastLine: string): boolean {
  const saying = [...source.matchAll(MESSAGE)].filter(([, , message = '']) => {
    const parts = message.split(VARIABLE);
    if (!message.includes(deployFlag) || parts.length > MOST_VARIABLES + 1) return false;
    return new RegExp(`^${parts.map(escapeRegExp).join('.{0,300}')}$`).test(lastLine);
  });
  return saying.length > 0 && saying.every(([, , , code]) => Number(code) === exitCode);
}

interface Step {
  readonly command: string;
  readonly statusBefore: number;
}

/** The last step is the first `exit`, since what follows belongs to a trap, or else an empty one for the end. */
function stepsOf(trace: string, exitCode: number): Step[] {
  const steps: Step[] = [];
  for (const [, status, command = ''] of trace.matchAll(/^\++(\d+) (.+)$/gm)) {
    steps.push({ command, statusBefore: Number(status) });
    if (/^exit(?: |$)/.test(command)) return steps;
  }
  return [...steps, { command: '', statusBefore: exitCode }];
}

/** A pipeline's or a substitution's commands all show one old status, so a repeated one proves little. */
function hasFailed({ command, statusBefore }: Step, next: Step | undefined): boolean {
  if (!next?.statusBefore) return false;
  return next.statusBefore !== statusBefore || ASSIGNMENT.test(command) || /^(?:exit\b|$)/.test(next.command);
}

const MARK = '@@ ';

// It keeps the last error that the user's code did not raise itself, with the lines that ran after it. The error
// ended the run if those are few, never look at the deploy flag, and either catch everything or end in a failure.
const PYTHON_TRACER = String.raw`
import linecache, os, re, runpy, sys
word, sys.argv = sys.argv[1], sys.argv[2:]
sys.path[0] = folder = os.path.dirname(os.path.realpath(sys.argv[0]))
caught, lines, failed = None, [], False
def is_own(frame):
    file = frame.f_code.co_filename
    return (file == sys.argv[0] or file.startswith(folder + os.sep)) and "-packages" not in file
def source(frame, line):
    return linecache.getline(frame.f_code.co_filename, line or 0)
def trace(frame, event, arg):
    global caught, lines
    if event == "call" and not is_own(frame):
        return None
    if event == "line" and caught:
        lines.append(source(frame, frame.f_lineno))
        if len(lines) > 12 or word in lines[-1].lower():
            caught = None
    if event == "exception" and issubclass(arg[0], Exception) and arg[2] and not arg[0].__name__.startswith("Stop"):
        last = arg[2]
        while last.tb_next:
            last = last.tb_next
        raised = arg[0] is AssertionError or re.search(r"(^|:)\s*raise\b", source(last.tb_frame, last.tb_lineno))
        caught, lines = (None if raised and is_own(last.tb_frame) else f"{arg[0].__name__}: {arg[1]}"), []
    return trace
sys.settrace(trace)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except SystemExit as end:
    failed = bool(end.code)
    raise
finally:
    sys.settrace(None)
    catches_all = any(re.match(r"\s*except\s*(:|(Base)?Exception\b)", line) for line in lines)
    if caught and (failed or catches_all):
        os.write(2, ("\n${MARK}" + caught.splitlines()[0][:200] + "\n").encode())
`;

/** `except Exception: sys.exit(1)` turns any crash into what looks like a refusal. */
export function pythonTracer(deployFlag: string): ExitTracer {
  const word =
    deployFlag
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.at(-1) ?? deployFlag;
  const read = (stderr: string): Ending | undefined => {
    const quote = stderr
      .split('\n')
      .findLast((line) => line.startsWith(MARK))
      ?.slice(MARK.length);
    return quote === undefined ? undefined : { quote, how: 'was caught, and the script then ended' };
  };
  return { args: ['-c', PYTHON_TRACER, word], read };
}
