import type { Doubt, FailureCause, LogLine } from './classification';
import { keepDifference } from './differences';
import { machineCause, showsUnreachable } from './machine-errors';
import type { Failure, Phase } from './reported-run';

// Separate distributions share these packages, so a missing part of one is a missing dependency.
const NAMESPACES = /^(?:google|azure|zope|ruamel|jaraco|backports|sphinxcontrib|opentelemetry|mpl_toolkits|oslo)\./;
const INSTALLED = /[/\\](?:site-packages|dist-packages|lib[/\\]python[\d.]{1,5}|Lib)[/\\]/;
const SUBPROCESS = /(?:^|[/\\])subprocess\.py$/;
const NEVER_AWAITED =
  /[/\\](?:unittest[/\\]case|_pytest[/\\]\w{1,20})\.py:\d{1,9}: RuntimeWarning: coroutine '[\w.<>]{1,500}' was never awaited$/;
const FIXTURE = /^(?:(?:async)?(?:[sS]etUp|[tT]earDown)(?:Class|Module)?|doCleanups|_callCleanup)$/;
const FRAME = /^ {2,4}File "([^"]{1,1000})", line \d{1,9}(?:, in (\S{1,200}))?/;

/** Judges the line that states an exception. `file` is where it was raised, if that is known. */
export function pythonCause(exception: string, phase: Phase, file = ''): FailureCause {
  if (/^(?:Failed: Timeout (?:\(?>|\.{3})|Failed: Tim\w{0,4}\.{3})/.test(exception)) return 'timeout';
  if (/^(?:SyntaxError|IndentationError|TabError)\b/.test(exception) && file.endsWith('.py')) return 'collection-error';
  if (/^(?:[\w.]{1,60}\.)?(?:PackageNotFoundError|DistributionNotFound)\b/.test(exception)) return 'missing-dependency';
  // Only the place tells a program that cannot be started from any other missing file.
  if (exception.startsWith('FileNotFoundError') && SUBPROCESS.test(file)) return 'missing-dependency';
  const ofMachine = machineCause(exception);
  if (ofMachine) return ofMachine;
  if (!/^(?:ModuleNotFoundError|ImportError)\b|^(?:Modu|Impo)\w{0,15}\.{3}$/.test(exception)) return phase;
  return isOwnImport(exception, file) ? 'collection-error' : 'missing-dependency';
}

/** The runner itself called an `async` test and dropped the coroutine, so it reports a pass of code that never ran. */
export function showsUnawaitedTest(text: string): boolean {
  return text.endsWith('awaited') && NEVER_AWAITED.test(text);
}

/** What a line of a warning, or of a thread's last words, says against a test that is reported as passed. */
export function doubtIn(text: string): Doubt | undefined {
  if (/^ {0,2}AssertionError\b/.test(text)) return 'fails-in-thread';
  if (!text.includes('Warning: ')) return undefined;
  if (/ReturnNotNoneWarning: .* returned (?:<class '(?:numpy\.)?bool_?'>|True\b|False\b)/.test(text))
    return 'returns-comparison';
  // unittest does not say what was returned.
  if (/: It is deprecated to return a value (?:that is not None|!=None)/.test(text)) return 'returns-comparison';
  return /ConfigWarning: (?:ASSERTIONS ARE NOT EXECUTED|assertions not in test modules)/.test(text)
    ? 'assertions-off'
    : undefined;
}

/** Clients wrap a refused connection in errors of their own, so any link of a chain counts, unless an assertion ends it. */
export function chainFailure(last: Failure, unreachable: LogLine | undefined): Failure {
  const statement = last.line.text.replace(/^E +/, '');
  if (!unreachable || showsUnreachable(statement) || !showsUnreachable(unreachable.text, statement)) return last;
  return { cause: 'setup-error', line: unreachable };
}

export function isUnittestFixture(functionName: string): boolean {
  return FIXTURE.test(functionName);
}

/** Follows Python's own tracebacks to the final exception of a chain. */
export class Traceback {
  exception: LogLine | undefined;
  private file = '';
  private entry: string | undefined;
  private open = false;
  private chained = true;
  private readonly differences: string[] = [];
  private unreachable: LogLine | undefined;

  read(line: LogLine): void {
    const { text } = line;
    if (/^(?:During handling of the above exception|The above exception was the direct cause)/.test(text)) {
      this.chained = true;
    } else if (text === 'Traceback (most recent call last):') {
      // Without a link to the one before, a second traceback is only part of a message.
      if (this.chained) this.entry = undefined;
      this.open = this.chained;
      this.chained = false;
    } else if (this.open) this.readBody(line);
    else if (this.exception?.text.startsWith('AssertionError')) keepDifference(this.differences, text);
    if (this.exception && !text.startsWith(' ') && showsUnreachable(text)) this.unreachable ??= line;
  }

  /** `title` stands in where no exception was printed. */
  failure(phase: Phase, title: LogLine): Failure {
    return chainFailure(
      { cause: this.cause(phase), line: this.exception ?? title, details: this.differences },
      this.unreachable,
    );
  }

  private cause(phase: Phase): FailureCause {
    const place = phase === 'clean' && isUnittestFixture(this.entry ?? '') ? 'setup-error' : phase;
    return pythonCause(this.exception?.text ?? '', place, this.file);
  }

  private readBody(line: LogLine): void {
    const frame = FRAME.exec(line.text);
    if (frame) {
      const [, file = '', name] = frame;
      // A syntax error names the file that it is in without a function; code that raises one itself has a function.
      this.file = name === undefined || INSTALLED.test(file) || SUBPROCESS.test(file) ? file : '';
      if (!INSTALLED.test(file)) this.entry ??= name;
    } else if (!line.text.startsWith(' ')) {
      this.exception = line;
      this.open = false;
    }
  }
}

/** A missing `shop.tax` shows that `shop` is there, and a missing name comes with its module's path. */
function isOwnImport(exception: string, file: string): boolean {
  const module = /No module named '([\w.]{1,200})'/.exec(exception)?.[1];
  if (module) return module.includes('.') && !NAMESPACES.test(module) && !INSTALLED.test(file);
  return (
    /^ImportError: (?:cannot i|attempted r)/.test(exception) && !/[/\\](?:site|dist)-packages[/\\]/.test(exception)
  );
}
