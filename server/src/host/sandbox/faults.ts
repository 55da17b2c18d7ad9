import type { SandboxFault } from '../../engine/run/effects';
import { watchFailures } from './questions/failures';
import { watchProcesses } from './questions/processes';
import type { RunEnd } from './questions/question';
import type { CallReader } from './strace';

/** What the watchers need traced, besides the calls on files. */
export const ASKING_CALLS = ['connect', 'kill'];

export const WITHOUT_STRACE: SandboxFault = {
  code: 'NO_STRACE',
  detail:
    'Without strace, nobody saw whether the sandbox misled it. Install strace 5.3 or later: `apt-get install strace`.',
};

const WATCHERS = [watchFailures, watchProcesses];

/** Gives the questions of one run that the sandbox answered differently from the machine. */
export function watchForFaults(reader: CallReader): (end: RunEnd) => SandboxFault[] {
  const comparisons = WATCHERS.map((watch) => watch(reader));
  return (end) => comparisons.flatMap((compare) => compare(end));
}
