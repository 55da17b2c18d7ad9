import { secretRedactor } from '../../engine/run/redact';
import { mapRehearsalPaths } from '../../engine/rehearse/paths';
import { maskFile } from '../../engine/run/secrets';
import type { Rehearsal } from '../../engine/ledger/rehearsal';
import { displayPath } from '../../host/files/paths';
import { pathShower } from '../show-path';

/** For a program: the safe run's lists stand first, and paths inside `cwd` are relative to it. */
export function rehearsalJson(rehearsal: Rehearsal, cwd: string, receipt?: string): object {
  const { name, verdict, reason, detail, runs, ...rest } = mapRehearsalPaths(rehearsal, (file) =>
    displayPath(file, cwd),
  );
  const { changes = [], harmless = [], calls = [] } = runs[0] ?? {};
  const command = rest.settings.safe;
  const signed = receipt && { receipt: displayPath(receipt, cwd) };
  return { name, command, verdict, reason, detail, changes, harmless, calls, runs, ...rest, ...signed };
}

/** For a person: paths in the home folder start with `~`. */
export function forReading(rehearsal: Rehearsal, cwd: string): Rehearsal {
  return mapRehearsalPaths(rehearsal, pathShower(cwd));
}

/** The masked text of each file that holds a cause, by its path as `forReading` gives it. */
export async function causeSources({ runs }: Rehearsal, cwd: string): Promise<Map<string, string>> {
  const files = new Set(
    runs.flatMap(({ changes, calls }) => [...changes, ...calls]).flatMap(({ cause }) => cause?.path ?? []),
  );
  const sources = new Map<string, string>();
  for (const file of files) {
    const source = (await import('../../host/files/source-file')).readSourceFile(file, true);
    if (source.kind === 'text')
      sources.set(pathShower(cwd)(file), maskFile(file, source.text, secretRedactor(process.env)));
  }
  return sources;
}
