import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { LineScanner } from '../../../engine/run/error-lines';
import type { SandboxFault } from '../../../engine/run/effects';
import { statIfPresent } from '../../files/paths';
import { OPENING_CALLS, type CallReader } from '../strace';
import type { RunEnd } from './question';

/** The code of a fault that an input of `/dev/null` mends. */
export const READ_EMPTY_FILE = 'STDIN';

const QUESTION = [
  /\?(?:\s|$)|[:>] $|[[(]y(?:es)?\/n|\bEOFError\b/,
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

  /** Without `file`, only the terminal is watched. */
  constructor(
    reader: CallReader,
    private readonly file: string | undefined,
  ) {
    // Bash tries the terminal as it starts, without waiting.
    reader.on(OPENING_CALLS, ({ args, error }) => {
      this.triedTerminal ||= error === 'ENXIO' && args.includes('"/dev/tty"') && !/O_NONBLOCK|O_WRONLY/.test(args);
    });
    if (file === undefined) return;
    rmSync(file, { force: true });
    writeFileSync(file, '', { flag: 'wx' });
    utimesSync(file, 0, 1);
  }

  hear(chunk: Uint8Array, stream: 'stdout' | 'stderr'): void {
    this.scanner.write(chunk, stream);
  }

  compare({ opened }: RunEnd): SandboxFault[] {
    const wasRead = this.file !== undefined && statIfPresent(this.file)?.atimeMs !== 0;
    if (!wasRead && !this.triedTerminal) return [];
    if (this.scanner.line !== undefined || ASKING_CODE.test(opened.scripts())) {
      const detail = `It asked a question, and ${wasRead ? 'its input was at its end' : 'had no terminal for the answer'}.`;
      return [{ code: 'EOF', kind: 'prompt', detail }];
    }
    // Some tools, such as ripgrep, work on their input where it is a file, and on the folder where it is not.
    return wasRead ? [{ code: READ_EMPTY_FILE, kind: 'prompt', detail: 'It read its input, and there was none.' }] : [];
  }
}
