import { mapRehearsalPaths } from '../../engine/rehearse/paths';
import { filesOfCause } from '../../engine/run/paths';
import { maskedSources } from '../run/secrets';
import type { Rehearsal } from '../../engine/ledger/rehearsal';
import { displayPath } from '../../host/files/paths';
import { pathShower } from '../show-path';
import { releasedRehearsalRun } from '../../engine/ledger/released-runs';

/** For a program: the safe run's lists stand first, and paths inside `cwd` are relative to it. */
export function rehearsalJson(rehearsal: Rehearsal, cwd: string, receipt?: string): object {
  const { name, verdict, reason, detail, runs, ...rest } = mapRehearsalPaths(rehearsal, (file) =>
    displayPath(file, cwd),
  );
  const { changes = [], harmless = [], calls = [], requests = [] } = runs[0] ?? {};
  const command = rest.settings.safe;
  const signed = receipt && { receipt: displayPath(receipt, cwd) };
  const lists = { changes, harmless, calls, requests, runs: runs.map(releasedRehearsalRun) };
  return { name, command, verdict, reason, detail, ...lists, ...rest, ...signed };
}

/** For a person: paths in the home folder start with `~`. */
export function forReading(rehearsal: Rehearsal, cwd: string): Rehearsal {
  return mapRehearsalPaths(rehearsal, pathShower(cwd));
}

/** The masked text of each file that holds a cause, by its path as `forReading` gives it. */
export async function causeSources({ runs }: Rehearsal, cwd: string): Promise<Map<string, string>> {
  const effects = runs.flatMap(({ changes, calls, requests }) => [...changes, ...calls, ...requests]);
  const sources = await maskedSources(
    effects.flatMap(({ cause }) => filesOfCause(cause)),
    cwd,
  );
  return new Map([...sources].map(([file, text]) => [pathShower(cwd)(file), text]));
}
