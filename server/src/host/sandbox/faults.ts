import type { Change, SandboxFault } from '../../engine/run/effects';
import type { IsOnlyLock } from '../../engine/run/harmless';
import { OWN_FOLDER } from './mounts';
import { CHANNEL_CALLS, SENDING_CALLS, watchChannels } from './questions/channels';
import { DescriptorWatch } from './questions/descriptors';
import { answerForDisk, OTHER_DISK, watchDiskSpace } from './questions/disk-space';
import { MACHINE_CALLS, watchFailures } from './questions/failures';
import { HIDDEN_ERROR, watchHiddenSteps } from './questions/hidden-steps';
import { InputWatch, MAY_LACK_ANSWER, READ_EMPTY_FILE } from './questions/input';
import { LockFiles } from './questions/lock-files';
import { LockTable, watchLocks } from './questions/locks';
import { OpenedFiles } from './questions/opened-files';
import { watchOrdinaryUser } from './questions/ordinary-user';
import { FAILED_STEP, watchOwnSteps } from './questions/own-steps';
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
const WATCHERS = [
  watchFailures,
  watchProcesses,
  watchLocks,
  watchDiskSpace,
  watchChannels,
  watchSystem,
  watchOrdinaryUser,
];
/** These calls are too frequent to trace in every run. A fault with that code asks for them. */
const CLOSER_LOOKS = new Map([
  [SUSPECTED, [...LOOK_UP_CALLS, ...SENDING_CALLS, 'fcntl', 'fstatfs']],
  [HIDDEN_ERROR, ['write', 'writev']],
  [FAILED_STEP, ['read', 'write', 'writev']],
  [MAY_LACK_ANSWER, ['read']],
]);

/** One run, as it is watched. */
export interface WatchedRun {
  /** In a shell's words, by descriptor. Standard input is otherwise `/dev/null`. */
  readonly redirections: ReadonlyMap<number, string>;
  /** Ask it after `faults`. */
  readonly isOnlyLock: IsOnlyLock;
  readonly hear: (chunk: Uint8Array, stream: 'stdout' | 'stderr') => void;
  readonly faults: (changes: readonly Change[], lastProcess: number) => Promise<SandboxFault[]>;
}

/**
 * Where a command asks something that the sandbox answers differently from the machine, it must get the true answer,
 * or the run decides nothing. This finds such questions, and knows which of them a repeated run can be spared.
 */
export class FaultFinder {
  /** Of `CLOSER_LOOKS`. */
  private readonly traces = new Set<string>();
  private diskAnswer: string[];
  /** The commands that read their input without asking anything. */
  private readonly inputReaders = new Set<string>();
  private readonly locks = new LockTable();
  private isRepeat = false;
  private lastCommand = '';
  private repeatable: string | undefined;

  constructor(workFolder: string) {
    this.diskAnswer = answerForDisk(workFolder);
    void this.locks.recent();
  }

  get tracing(): Tracing {
    const closer = [...this.traces].flatMap((code) => CLOSER_LOOKS.get(code) ?? []);
    return { calls: [...ASKING_CALLS, ...closer], expressions: this.diskAnswer, withoutOpens: this.isRepeat };
  }

  /** Real traffic is never sent twice, so such a run's steps are heard at once. It may change `tracing`. */
  expect({ services, stepErrors, isRepeat = false }: SandboxCommand): void {
    this.isRepeat = isRepeat;
    if (stepErrors && services?.connect?.length) this.traces.add(HIDDEN_ERROR).add(FAILED_STEP);
  }

  /** `own` is where we reach the sandbox's own folder. */
  watch(reader: CallReader, command: SandboxCommand, own: string): WatchedRun {
    this.lastCommand = command.command.join('\0');
    const traces = new Set(this.traces);
    const mayRepeat = command.onRepeat !== undefined && !command.network && !command.services?.connect?.length;
    // The last of several repeats is watched as the first was.
    if (command.onRepeat) this.repeatable = this.lastCommand;
    const watchesInput =
      this.repeatable === this.lastCommand && !command.input && !this.inputReaders.has(this.lastCommand);
    const hasAnswers = Boolean(command.input?.length);
    // Tests ask questions on purpose.
    const input = command.mergeStreams
      ? undefined
      : new InputWatch(reader, watchesInput ? `${own}/input` : undefined, hasAnswers);
    const locksAtStart = this.locks.recent();
    const opened = new OpenedFiles(reader, command.command);
    const [lockFiles, descriptors] = [new LockFiles(reader, Boolean(command.mergeStreams)), new DescriptorWatch(own)];
    const comparisons = [...WATCHERS.map((watch) => watch(reader)), lockFiles.compare, descriptors.compare];
    const steps = command.stepErrors && watchHiddenSteps(reader, command.stepErrors);
    if (steps) comparisons.push(steps.compare);
    if (command.okExit) comparisons.push(watchOwnSteps(reader, command.okExit, command.cwd));
    if (hasAnswers || (watchesInput && input)) descriptors.redirections.set(0, `<${OWN_FOLDER}/input`);
    return {
      redirections: descriptors.redirections,
      isOnlyLock: lockFiles.isOnlyLock,
      hear: (chunk, stream) => [input, steps].forEach((watch) => watch?.hear(chunk, stream)),
      faults: async (changes, lastProcess) => {
        // The later list matters only for the files that the run was seen to open.
        const locks = (await locksAtStart) + (command.isRepeat ? '' : await this.locks.recent());
        const end = { changes, lastProcess, opened, locks, traces, lookedClosely: traces.has(SUSPECTED), mayRepeat };
        const faults: SandboxFault[] = [];
        for (const compare of comparisons) faults.push(...(await compare(end)));
        faults.push(...(input?.compare(end) ?? []));
        // A closer look would only confirm these.
        const isSure = faults.some(({ code }) => code === 'ESRCH' || code === 'EAGAIN');
        return isSure ? faults.filter(({ code }) => code !== SUSPECTED) : faults;
      },
    };
  }

  /** Tells whether the next run would be spared any of these faults. It may change `tracing`. */
  mend(faults: readonly SandboxFault[]): boolean {
    const [otherDisk, input] = [OTHER_DISK, READ_EMPTY_FILE].map((wanted) =>
      faults.find(({ code }) => code === wanted),
    );
    const suspicions = faults.filter(({ code }) => CLOSER_LOOKS.has(code));
    for (const { code } of suspicions) this.traces.add(code);
    if (otherDisk?.path) this.diskAnswer = answerForDisk(otherDisk.path);
    if (input) this.inputReaders.add(this.lastCommand);
    return Boolean(suspicions[0] ?? otherDisk ?? input);
  }
}
