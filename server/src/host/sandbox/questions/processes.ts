import { kernelText } from '../machine';
import type { Watcher } from './question';

export const watchProcesses: Watcher = (reader) => {
  const signalled = new Set<number>();
  reader.on(['kill'], ({ args, error }) => error === 'ESRCH' && signalled.add(Math.abs(parseInt(args))));
  return ({ lastProcess }) =>
    [...signalled]
      .filter((id) => id > lastProcess && kernelText(`/proc/${id}/cmdline`) !== '')
      .map((id) => ({ code: 'ESRCH', detail: `A signal could not reach process ${id}, outside the sandbox.` }));
};
