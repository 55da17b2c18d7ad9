/** The ends of a run's two streams. */
export interface Output {
  readonly stdoutTail: string;
  readonly stderrTail: string;
}

const PYTHON_FRAME = /^[ |]*File "(.+)", line \d+/;
const PYTHON_LIBRARY = /^<|[\\/](?:(?:site|dist)-packages|lib(?:64)?[\\/]python\d[\d.t]*|Lib)[\\/]/;
const NODE_ERROR = /^\s*(?:Uncaught )?\w*Error(?: \[\w+\])?(?::|$)/;
const NODE_FRAME = /^\s+at .*:\d+:\d+\)?(?: \{)?$/;
const NODE_LIBRARY = /node:|[\\/]node_modules[\\/]/;

// The words of the system, the shells and other runtimes. A guard has words of its own.
const SYSTEM_ERROR = /\[Errno \d+\]|\bE(?:NOENT|ISDIR|NOTDIR|EXIST): /;
const TOOL_ERROR = new RegExp(
  [
    /No such file(?: or directory|$)|: (?:Is|Not) a directory|: Directory nonexistent|: can't cd to /,
    /: unbound variable$|: parameter (?:null or )?not set$|[Bb]ad substitution$|: ambiguous redirect$/,
    /: integer (?:expression )?expected$|: Illegal number|: (?:unary|binary) operator expected$|: unexpected operator$/,
    /: numeric argument required$|division by (?:0|zero)|^jq: (?:parse )?error|^fatal: not a git repository/,
    /Cannot read properties of (?:undefined|null)|\w is not (?:defined|a function|iterable)$|JSON input$|is not valid JSON$/,
    /\((?:NoMethodError|NameError|TypeError|KeyError|Errno::\w+)\)$|^panic: runtime error|^PHP Fatal error: +Uncaught (?:Type)?Error/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/**
 * The line that shows an error which the collector did not raise on purpose. `raise`, `assert` and `throw` in the
 * user's own code are on purpose, and so is any error that asks for the deploy flag.
 */
export function findCrash({ stdoutTail, stderrTail }: Output, deployFlag: string): string | undefined {
  const [out, err] = [stdoutTail.split(/\r?\n/), stderrTail.split(/\r?\n/)];
  const errors = [
    ...[err, out].flatMap((lines) => [...pythonErrors(lines), ...nodeErrors(lines)]),
    ...err.filter((line) => !line.startsWith('  ') && (SYSTEM_ERROR.test(line) || TOOL_ERROR.test(line))),
    ...out.filter((line) => SYSTEM_ERROR.test(line)),
  ];
  return errors.find((line) => !line.includes(deployFlag))?.trim();
}

/** The exception's line of each traceback whose innermost frame is no `raise` or `assert` of the user's. */
function pythonErrors(lines: readonly string[]): string[] {
  const errors: string[] = [];
  let frame: { readonly file: string; readonly source: string } | undefined;
  for (const [index, line] of lines.entries()) {
    const file = PYTHON_FRAME.exec(line)?.[1];
    if (file !== undefined) frame = { file, source: lines[index + 1] ?? '' };
    if (!frame || !/^(?: *\| )?[A-Za-z_][\w.]*(?::|$)/.test(line)) continue;
    const isRaised = /(?:^|[:;|])\s*raise\b/.test(frame.source) || line.startsWith('AssertionError');
    // The last exception of a chain is the one that ended the run.
    const isHandled = /^(?:During handling of|The above exception was)/.test(
      lines.slice(index + 1, index + 4).findLast((next) => next.endsWith('exception:') || next.endsWith('occurred:')) ??
        '',
    );
    if (!isHandled && (!isRaised || PYTHON_LIBRARY.test(frame.file))) errors.push(line);
    frame = undefined;
  }
  return errors;
}

/** Node prints the line that threw above an uncaught error. A caught one shows only its type and its stack. */
function nodeErrors(lines: readonly string[]): string[] {
  return lines.filter((line, index) => {
    const frame = NODE_ERROR.test(line) && lines.slice(index + 1, index + 8).find((next) => NODE_FRAME.test(next));
    if (!frame || line.includes('AssertionError')) return false;
    const above = lines.slice(Math.max(0, index - 4), index);
    const caret = above.findIndex((earlier) => /^\s*\^+$/.test(earlier));
    if (caret >= 2 && /\bthrow\b/.test(above[caret - 1] ?? '') && !NODE_LIBRARY.test(above[caret - 2] ?? ''))
      return false;
    return /^\s*(?:Type|Reference|Range|Syntax|URI)Error/.test(line) || NODE_LIBRARY.test(frame);
  });
}

const REJECTION =
  /\b(?:unrecogni[sz]ed|unknown|invalid|illegal|unexpected|unsupported|bad|no such) (?:argument|option|flag|parameter|switch|arg)|not recogni[sz]ed|flag provided but not defined/i;

/** Whether the collector's parser says that it has no such flag, or prints a usage that lacks it. */
export function rejectsFlag({ stdoutTail, stderrTail }: Output, flag: string): boolean {
  const lines = `${stderrTail}\n${stdoutTail}`.split('\n');
  const name = flag.replace(/^-+/, '');
  const names = (line: string): boolean => line.split(/[^\w-]+/).some((word) => word.replace(/^-+/, '') === name);
  // getopts knows no long flags, and names the second dash.
  if (lines.some((line) => REJECTION.test(line) && (names(line) || /option --(?: -)?$/.test(line)))) return true;
  return lines.some((line) => /^usage:/i.test(line)) && !lines.some((line) => line.includes(flag));
}
