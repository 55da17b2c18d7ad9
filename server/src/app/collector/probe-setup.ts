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
import type { Seed, Seeds } from '../../host/sandbox/seeds';
import type { Collector } from './collector';
import type { Masker } from '../../engine/run/mask/masker';

/** What is run, where, and which file it must leave alone. */
export interface ProbeSetup extends Pick<CollectorSetup, 'services' | 'isAllowed'> {
  readonly mask: Masker;
  readonly collector: Collector;
  readonly live: string;
  readonly cwd: string;
  /** Where its suite or its user starts it. */
  readonly usualFolder: string;
  readonly interpreter: readonly string[];
}

/** What the legs need of their sandbox. */
export function sandboxFor(setup: ProbeSetup): Pick<SandboxRequest, 'folders' | 'seeds'> {
  const { collector, cwd } = setup;
  const folders = [...new Set([path.dirname(collector.file), collector.projectRoot ?? cwd, cwd])];
  return { folders, seeds: (place) => seedsFor(setup, place) };
}

function seedsFor({ collector, live }: ProbeSetup, { mode, pathInside }: Pick<Sandbox, 'mode' | 'pathInside'>): Seeds {
  const { real } = traceLinks(live);
  const { link, elsewhere } = destinationsFor(live);
  // The bytes that run are the bytes whose digest the evidence holds, even if the file is saved meanwhile.
  const bytes =
    mode === 'sandbox' ? collector.bytes : withText(collector, collector.inspection.withSentinel(pathInside(live)));
  return new Map<string, Seed>([
    [traceLinks(collector.file).real, { kind: 'content', bytes }],
    [real, { kind: 'backdated' }],
    ...SIDECAR_SUFFIXES.map((suffix) => [real + suffix, { kind: 'copy' }] as const),
    // Windows lets anyone link a folder, and only some link a file.
    process.platform === 'win32'
      ? [path.dirname(link), { kind: 'link', target: path.dirname(live) }]
      : [link, { kind: 'link', target: live }],
    [path.dirname(elsewhere), { kind: 'folder' }],
  ]);
}

function destinationsFor(live: string): Record<'scratch' | 'link' | 'elsewhere', string> {
  const [scratch, name] = [path.join(temporaryRoot(), 'gateproof-leg'), path.basename(live)];
  return { scratch, link: path.join(scratch, 'link', name), elsewhere: path.join(scratch, 'elsewhere', name) };
}

export function planLegs(
  { pathInside, mode }: Sandbox,
  { collector, live, cwd, usualFolder, interpreter, services, isAllowed }: ProbeSetup,
): { readonly runs: readonly PlannedRun<LegName>[]; readonly paths: PathsOfInterest } {
  const { settings } = collector;
  const [folder, name] = [traceLinks(path.dirname(live)).real, path.basename(live)];
  const { scratch, link, elsewhere } = destinationsFor(live);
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
