import type { Change, SandboxFault } from '../../engine/run/effects';
import { CHANNEL_CALLS, SENDING_CALLS, watchChannels } from './questions/channels';
import { answerForDisk, OTHER_DISK, watchDiskSpace } from './questions/disk-space';
import { MACHINE_CALLS, watchFailures } from './questions/failures';
import { HIDDEN_ERROR, watchHiddenSteps } from './questions/hidden-steps';
import { InputWatch, READ_EMPTY_FILE } from './questions/input';
import { lockedFiles, LockTable, watchLocks } from './questions/locks';
import { OpenedFiles } from './questions/opened-files';
import { PROCESS_CALLS, watchProcesses } from './questions/processes';
import { LOOK_UP_CALLS, SUSPECTED } from './questions/question';
import { watchSystem } from './questions/system';
import type { SandboxCommand } from './runner';
import type { CallReader, Tracing } from './strace';

export const WITHOUT_STRACE: SandboxFault = {
  code: 'NO_STRACE',
  detail:
    'Without strace, nobody saw whether the sandbox misled it. Install strace 5.11 or later: `apt-get install strace`.',
};

const ASKING_CALLS = ['connect', 'statfs', 'flock', ...PROCESS_CALLS, ...CHANNEL_CALLS, ...MACHINE_CALLS];
const WATCHERS = [watchFailures, watchProcesses, watchLocks, watchDiskSpace, watchChannels, watchSystem];

/** One run, as it is watched. */
export interface WatchedRun {
  /** Whether its standard input is the file `input` in the sandbox's own folder, and not `/dev/null`. */
  readonly hasInputFile: boolean;
  /** The files on which it took a lock. */
  readonly locked: ReadonlySet<string>;
  readonly hear: (chunk: Uint8Array, stream: 'stdout' | 'stderr') => void;
  readonly faults: (changes: readonly Change[], lastProcess: number) => Promise<SandboxFault[]>;
}

/**
 * Where a command asks something that the sandbox answers differently from the machine, it must get the true answer,
 * or the run decides nothing. This finds such questions, and knows which of them a repeated run can be spared.
 */
export class FaultFinder {
  private looksClosely = false;
  private tracesWrites = false;
  private diskAnswer: string[];
  /** The commands that read their input without asking anything. */
  private readonly inputReaders = new Set<string>();
  private readonly locks = new LockTable();
  private lastCommand = '';
  private repeatable: string | undefined;

  constructor(workFolder: string) {
    this.diskAnswer = answerForDisk(workFolder);
    void this.locks.recent();
  }

  get tracing(): Tracing {
    const closer = this.looksClosely ? [...LOOK_UP_CALLS, ...SENDING_CALLS, 'fcntl'] : [];
    return {
      calls: [...ASKING_CALLS, ...closer, ...(this.tracesWrites ? ['write'] : [])],
      expressions: this.diskAnswer,
    };
  }

  /** `inputFile` is where we reach that file. */
  watch(reader: CallReader, command: SandboxCommand, inputFile: string): WatchedRun {
    this.lastCommand = command.command.join('\0');
    const lookedClosely = this.looksClosely;
    // Real traffic is never sent twice.
    const mayRepeat = command.onRepeat !== undefined && !command.services?.connect?.length;
    // The last of several repeats is watched as the first was.
    if (command.onRepeat) this.repeatable = this.lastCommand;
    const watchesInput =
      this.repeatable === this.lastCommand && !command.input && !this.inputReaders.has(this.lastCommand);
    // Tests ask questions on purpose.
    const input = command.mergeStreams ? undefined : new InputWatch(reader, watchesInput ? inputFile : undefined);
    const locksAtStart = this.locks.recent();
    const opened = new OpenedFiles(reader, command.command);
    const comparisons = WATCHERS.map((watch) => watch(reader));
    if (!command.expectsErrors) comparisons.push(watchHiddenSteps(reader, this.tracesWrites));
    return {
      hasInputFile: Boolean(command.input?.length) || (watchesInput && input !== undefined),
      locked: lockedFiles(reader),
      hear: (chunk, stream) => input?.hear(chunk, stream),
      faults: async (changes, lastProcess) => {
        const locks = (await locksAtStart) + (await this.locks.recent());
        const end = { changes, lastProcess, opened, locks, lookedClosely, mayRepeat };
        const faults = [...comparisons.flatMap((compare) => compare(end)), ...(input?.compare(end) ?? [])];
        // A closer look would only confirm these.
        const isSure = faults.some(({ code }) => code === 'ESRCH' || code === 'EAGAIN');
        return isSure ? faults.filter(({ code }) => code !== SUSPECTED) : faults;
      },
    };
  }

  /** Tells whether the next run would be spared any of these faults. It may change `tracing`. */
  mend(faults: readonly SandboxFault[]): boolean {
    const [suspected, otherDisk, input, hidden] = [SUSPECTED, OTHER_DISK, READ_EMPTY_FILE, HIDDEN_ERROR].map((wanted) =>
      faults.find(({ code }) => code === wanted),
    );
    if (suspected) this.looksClosely = true;
    if (hidden) this.tracesWrites = true;
    if (otherDisk?.path) this.diskAnswer = answerForDisk(otherDisk.path);
    if (input) this.inputReaders.add(this.lastCommand);
    return Boolean(suspected ?? otherDisk ?? input ?? hidden);
  }
}
