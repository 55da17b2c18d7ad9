import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { LineScanner } from '../../../engine/run/error-lines';
import type { SandboxFault } from '../../../engine/run/effects';
import { statIfPresent } from '../../files/paths';
import { OWN_FOLDER } from '../mounts';
import { OPENING_CALLS, type CallReader } from '../strace';
import { isShell } from './opened-files';
import type { RunEnd } from './question';

/** The code of a fault that an input of `/dev/null` mends. */
export const READ_EMPTY_FILE = 'STDIN';
/** The code of a fault that a run with its reads traced confirms or clears. */
export const MAY_LACK_ANSWER = 'ANSWERS';

const QUESTION = [
  /\?(?:\s|$)|[:>] $|^\w[\w ]{0,40}> |[[(]y(?:es)?\/n|\bEOFError\b/,
  /\b(?:[Cc]onfirm|[Pp]roceed|[Tt]o continue|[Pp]ress |[Tt]ype ['"\w]|[Ee]nter\b|[Pp]ass(?:word|phrase)|[Aa]bort|[Cc]ancel)/,
];
/** The shell prints a prompt only to a terminal. A `read` that is a loop's condition, or has an input of its own, asks nothing. */
const ASKING_CODE =
  /^[^#\n]*(?:\bread\b[^\n;|<]*\s-\w*p|\bselect \w+ in\b|\b(?:input|getpass|question)\(|=\s*<STDIN>|\bgets\b)|(?:^|[;&{]|\b(?:then|do|else|if))[ \t]*(?:IFS=\S* )?read\b[^\n;|<]*(?:[;|]|$)/m;

/**
 * Reads are too frequent to trace. So the input is an empty file, whose access time tells that something met its end.
 * Whether that was a question or a look for piped data, only the words around it can tell.
 */
export class InputWatch {
  private readonly scanner = new LineScanner({ stdout: QUESTION, stderr: QUESTION });
  private triedTerminal = false;
  private passedLastAnswer = false;

  /** Without `file`, only the terminal is watched. */
  constructor(
    reader: CallReader,
    private readonly file: string | undefined,
    private readonly hasAnswers: boolean,
  ) {
    // Bash tries the terminal as it starts, without waiting.
    reader.on(OPENING_CALLS, ({ args, error }) => {
      this.triedTerminal ||= error === 'ENXIO' && args.includes('"/dev/tty"') && !/O_NONBLOCK|O_WRONLY/.test(args);
    });
    // A shell reads only what it is asked for. Other programs read ahead.
    reader.on(['read'], (call) => {
      this.passedLastAnswer ||= call.result === '0' && call.args.startsWith(`0<${OWN_FOLDER}/input>`) && isShell(call);
    });
    if (file !== undefined) layEmptyFile(file);
  }

  hear(chunk: Uint8Array, stream: 'stdout' | 'stderr'): void {
    this.scanner.write(chunk, stream);
  }

  compare({ opened, traces, mayRepeat }: RunEnd): SandboxFault[] {
    const metEnd = this.passedLastAnswer || (this.file !== undefined && wasRead(this.file));
    const asks = (): boolean => this.scanner.line !== undefined || ASKING_CODE.test(opened.scripts());
    if ((metEnd || this.triedTerminal) && asks()) {
      const detail = `It asked a question, and ${metEnd ? 'no answer was left in its input' : 'had no terminal for the answer'}.`;
      return [{ code: 'EOF', kind: 'prompt', detail }];
    }
    if (this.hasAnswers) {
      const isSuspected = mayRepeat && !traces.has(MAY_LACK_ANSWER) && /\bread\b/.test(opened.scripts()) && asks();
      return isSuspected ? [{ code: MAY_LACK_ANSWER, kind: 'prompt', detail: 'It may have run out of answers.' }] : [];
    }
    // Some tools, such as ripgrep, work on their input where it is a file, and on the folder where it is not.
    return metEnd ? [{ code: READ_EMPTY_FILE, kind: 'prompt', detail: 'It read its input, and there was none.' }] : [];
  }
}

export function layEmptyFile(file: string): void {
  rmSync(file, { force: true });
  writeFileSync(file, '', { flag: 'wx' });
  utimesSync(file, 0, 1);
}

export function wasRead(emptyFile: string): boolean {
  return statIfPresent(emptyFile)?.atimeMs !== 0;
}
