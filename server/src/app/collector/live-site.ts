import path from 'node:path';
import { resolveLinks, statIfPresent } from '../../host/files/paths';
import { livePathOf, type Collector } from './collector';

/** A folder that the collector may run in, and the live file that it then reaches. */
export interface Site {
  readonly cwd: string;
  readonly live: string;
}

/**
 * A relative live path names another file in each folder. The probe starts where that is the live file that the user
 * named, or else one that exists, and by default in the collector's own folder.
 */
export function chooseSite(collector: Collector, cwd: string, suiteFolder?: string): Site {
  const named = collector.settings.live;
  const sites = sitesOf(collector, [suiteFolder, collector.projectRoot, cwd]);
  const site = sites.find(({ live }) =>
    named === undefined ? statIfPresent(live)?.isFile() : resolveLinks(live) === resolveLinks(named),
  );
  return { cwd: site?.cwd ?? path.dirname(collector.file), live: livePathOf(collector, cwd, named ?? site?.live) };
}

/** For the collector's own folder, and then each of these, where the source gives the path. */
export function sitesOf({ file, inspection }: Collector, folders: readonly (string | undefined)[]): Site[] {
  return [...new Set([path.dirname(file), ...folders])].flatMap((cwd) => {
    const live = cwd === undefined ? undefined : inspection.livePathFrom(cwd);
    return cwd !== undefined && live?.kind === 'known' ? [{ cwd, live: live.path }] : [];
  });
}
