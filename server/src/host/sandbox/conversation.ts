import { PassThrough } from 'node:stream';
import { CancelledError, throwIfCancelled } from '../../engine/errors';
import { runProcess, Tail } from '../process/run-process';
import { TRACE_LINE } from './strace';

/** A process that takes lines on its input, and answers on its standard error, where strace writes too. */
export class Conversation {
  /** Its exit code, or nothing when we ended it. */
  readonly ended: Promise<number | undefined>;
  hasEnded = false;
  onTrace: ((line: string) => void) | undefined;
  private readonly input = new PassThrough();
  private readonly stopper = new AbortController();
  private readonly otherLines = new Tail();
  private send: ((signal: NodeJS.Signals) => void) | undefined;
  private unfinished = '';
  private readonly awaited = new Map<string, (rest: string) => void>();

  constructor(
    command: readonly string[],
    private readonly signal: AbortSignal | undefined,
  ) {
    this.ended = runProcess({
      command,
      cwd: '/',
      signal: AbortSignal.any([this.stopper.signal, ...(signal ? [signal] : [])]),
      input: this.input,
      followsInput: true,
      onStart: (send) => (this.send = send),
      onOutput: (chunk) => this.hear(chunk),
    })
      .then(({ exitCode }) => exitCode, ignoreCancel)
      .finally(() => (this.hasEnded = true));
  }

  /** Gives the rest of the next line that starts with `word`, or nothing if the process ends first. */
  async ask(line: string | undefined, word: string): Promise<string | undefined> {
    const answered = new Promise<string>((resolve) => this.awaited.set(word, resolve));
    if (line !== undefined) this.input.write(`${line}\n`);
    const answer = await Promise.race([answered, this.ended.then(() => undefined)]);
    throwIfCancelled(this.signal);
    return answer;
  }

  /** What it said besides its answers. */
  remarks(): string {
    return this.otherLines.text();
  }

  kill(): void {
    this.stopper.abort();
  }

  /** Where only our own idle processes are left, which need no search and no waiting. */
  drop(): void {
    if (!this.hasEnded) this.send?.('SIGKILL');
  }

  async end(): Promise<void> {
    this.input.end();
    await this.ended;
  }

  private hear(chunk: Buffer): void {
    const lines = (this.unfinished + chunk.toString('latin1')).split('\n');
    this.unfinished = lines.pop() ?? '';
    for (const line of lines) {
      const [word = ''] = line.split(' ', 1);
      const resolve = this.awaited.get(word);
      if (TRACE_LINE.test(line)) this.onTrace?.(line);
      else if (resolve) resolve(line.slice(word.length + 1));
      else this.otherLines.add(Buffer.from(`${line}\n`, 'latin1'));
    }
  }
}

function ignoreCancel(error: unknown): undefined {
  if (error instanceof CancelledError) return undefined;
  throw error;
}
