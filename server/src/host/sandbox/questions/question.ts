import type { Change, SandboxFault } from '../../../engine/run/effects';
import { programOf, type SystemCall } from '../strace';
import type { OpenedFiles } from './opened-files';

/** What is known once a run is over. */
export interface RunEnd {
  readonly changes: readonly Change[];
  /** The highest process id in the sandbox, so a higher one was meant for the real machine. */
  readonly lastProcess: number;
  readonly opened: OpenedFiles;
  /** The machine's table of locks, from about the run's start and end. */
  readonly locks: string;
  /** The codes of the suspicions whose calls were traced. */
  readonly traces: ReadonlySet<string>;
  /** Whether `SUSPECTED` is among them, and so look-ups, `fcntl`, `fstatfs` and `sendto`. */
  readonly lookedClosely: boolean;
  readonly mayRepeat: boolean;
}

/** The code of a fault that only a closer look can confirm or clear. */
export const SUSPECTED = 'SUSPECTED';

/** Each kind of question has a watcher. It listens to one run, and what it returns compares the answers afterwards. */
export type Comparison = (end: RunEnd) => SandboxFault[] | Promise<SandboxFault[]>;

export const LOOK_UP_CALLS = ['stat', 'lstat', 'newfstatat', 'statx', 'access', 'faccessat', 'faccessat2'];

export function answeredOtherwise(call: SystemCall | undefined, topic: string): SandboxFault {
  const who = call && programOf(call) ? `\`${programOf(call)}\`` : 'It';
  return { code: 'ENOTSUP', detail: `${who} asked about ${topic}, and the sandbox's answer is not the machine's.` };
}
