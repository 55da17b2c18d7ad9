import { escapeRegExp } from '../text/matches';

// Reads what `ending.bash` and `ending.py` in host/trace print.

/** What ended a script that did not choose to end. */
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

/** With `set -e` or `|| exit`, a failing command ends a script just as quietly as a guard does. */
export function shellEnding(trace: string, source: string, deployFlag: string, exitCode: number): Ending | undefined {
  const defined = source.matchAll(/\bfunction[ \t]+([\w:.-]{1,80})|(?<![\w:.-])([\w:.-]{1,80})[ \t]?\(\)/g);
  const functions = new Set(Array.from(defined, ([, first, second]) => first ?? second));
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

/** `except Exception: sys.exit(1)` turns any crash into what looks like a refusal. */
export function pythonEnding(stderr: string): Ending | undefined {
  const quote = stderr
    .split('\n')
    .findLast((line) => line.startsWith(MARK))
    ?.slice(MARK.length);
  return quote === undefined ? undefined : { quote, how: 'was caught, and the script then ended' };
}
