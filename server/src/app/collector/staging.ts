import path from 'node:path';
import type { PathsOfInterest } from '../../engine/collector/other-changes';
import type { LegName } from '../../engine/collector/evidence';
import type { PlannedRun } from '../../engine/run/plan';
import { collectorRuns, type CollectorSetup } from '../../engine/collector/plan';
import { namesOf, SIDECAR_SUFFIXES } from '../../engine/run/sidecars';
import { withText } from '../../engine/text/edit-bytes';
import { traceLinks } from '../../host/files/links';
import { ancestors, isInside, statIfPresent } from '../../host/files/paths';
import { temporaryRoot } from '../../host/files/temporary';
import type { Sandbox, SandboxRequest } from '../../host/sandbox/sandbox';
import type { Collector } from './collector';
import type { Masker } from '../../engine/run/mask/masker';

/** What is run, where, and which file it must leave alone. */
export interface Staging extends Pick<CollectorSetup, 'services' | 'isAllowed'> {
  readonly mask: Masker;
  readonly collector: Collector;
  readonly live: string;
  readonly cwd: string;
  /** Where its suite or its user starts it. */
  readonly usualFolder: string;
  readonly interpreter: readonly string[];
}

export function placesOf({
  collector,
  live,
  cwd,
  interpreter,
}: Staging): Omit<SandboxRequest, 'mode' | 'sentinelConsent'> {
  const { file, projectRoot, settings } = collector;
  const sidecars = SIDECAR_SUFFIXES.map((suffix) => traceLinks(live).real + suffix);
  return {
    folders: [...new Set([path.dirname(file), projectRoot ?? cwd, cwd])],
    files: [file, ...sidecars.filter((sidecar) => statIfPresent(sidecar)?.isFile())],
    guarded: live,
    visible: [...interpreter, ...settings.args, ...settings.watch],
  };
}

/** Adds what the legs need to the sandbox, and plans them. */
export function stageCollector(
  sandbox: Sandbox,
  { collector, live, cwd, usualFolder, interpreter, services, isAllowed }: Staging,
): { readonly runs: readonly PlannedRun<LegName>[]; readonly paths: PathsOfInterest } {
  const { layout, pathInside, mode } = sandbox;
  const { settings } = collector;
  const [folder, name] = [traceLinks(path.dirname(live)).real, path.basename(live)];
  const scratch = path.join(temporaryRoot(), 'gateproof-leg');
  const [link, elsewhere] = [path.join(scratch, 'link', name), path.join(scratch, 'elsewhere', name)];
  // Windows lets anyone link a folder, and only some link a file.
  if (process.platform === 'win32') layout.set(path.dirname(link), { kind: 'link', target: pathInside(folder) });
  else layout.set(link, { kind: 'link', target: pathInside(live) });
  layout.set(path.dirname(elsewhere), { kind: 'folder' });

  // The bytes that run are the bytes whose digest the evidence holds, even if the file is saved meanwhile.
  const bytes =
    mode === 'sandbox' ? collector.bytes : withText(collector, collector.inspection.withSentinel(pathInside(live)));
  layout.set(traceLinks(collector.file).real, { kind: 'content', bytes });

  const { real } = traceLinks(live);
  const watched = settings.watch.map((file) => traceLinks(file).real);
  const runs = collectorRuns({
    ...settings,
    command: [...interpreter, pathInside(collector.file), ...settings.args],
    cwd,
    mode,
    services,
    isAllowed,
    // A folder may be of any size, so the list of changes stands in for its readings.
    watched: [live, ...watched.filter((file) => file !== real && statIfPresent(file)?.isFile())],
    absentFolder: [...ancestors(path.dirname(real))].findLast((above) => !statIfPresent(above)),
    // Only the folders on the way to the collector are sure to be there.
    usualFolder: mode === 'sandbox' && isInside(usualFolder, collector.file) ? usualFolder : undefined,
    destinations: {
      live: pathInside(live),
      link: pathInside(link),
      dotDot: [pathInside(folder), '..', path.basename(folder), name].join(path.sep),
      elsewhere: pathInside(elsewhere),
    },
  });
  const expected = [...namesOf(real), path.join(folder, name), scratch];
  return { runs, paths: { expected, watched } };
}
