import { checkerFor, checkSources, type CheckRequest, type CheckResult } from './check-sources';
import { sourcesOf } from './sources';

// Below this a second thread is still warming up when the first is done.
const FILES_WORTH_THREADS = 1000;

/** Everything that `gateproof check` does, short of printing. */
export async function runCheck(request: CheckRequest): Promise<CheckResult> {
  const checker = checkerFor(request);
  const sources = await sourcesOf(request, checker);
  const onlyReadsFiles = !request.fix && !request.writeBaseline && !request.paths.includes('-');
  if (!onlyReadsFiles || sources.length < FILES_WORTH_THREADS) return checkSources(request, checker, sources);
  return (await import('./threads')).checkInThreads(request, checker, sources);
}
