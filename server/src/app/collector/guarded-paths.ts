import path from 'node:path';
import { traceLinks } from '../../host/files/links';
import { namesIfReadable } from '../../host/files/paths';
import { loadProject, projectPath } from '../../host/files/project';
import { readSourceFile } from '../../host/files/source-file';
import type { Collector } from './collector';
import { isCollector, settingsIn } from './collector-settings';
import { findCollectors } from './find-collectors';
import { inspectCollector } from './inspect-collector';

/** The real paths that are live, watched or deployed for the project's collectors, or else for this one's neighbours. */
export async function guardedPaths({ file }: Collector, signal: AbortSignal | undefined): Promise<string[]> {
  const folder = path.dirname(file);
  const project = await loadProject(folder);
  const paths = (project?.config.collectors ?? [])
    .flatMap(({ live, watch = [], artifacts = [] }) => [live, ...watch, ...artifacts.map(({ deployed }) => deployed)])
    .flatMap((written) => (project && written !== undefined ? projectPath(project.root, written) : []));
  const others = project
    ? await findCollectors(project.root, signal)
    : namesIfReadable(folder).flatMap((name) => (/collect/i.test(name) ? path.join(folder, name) : []));
  for (const other of others.filter((each) => each !== file)) {
    const [source, { settings }] = [readSourceFile(other, false), settingsIn(project, other)];
    if (settings.live !== undefined || source.kind !== 'text' || !isCollector(project, other, source.text)) continue;
    const { livePath } = await inspectCollector({ file: other, text: source.text, settings });
    if (livePath.kind === 'known') paths.push(livePath.path);
  }
  return paths.map((each) => traceLinks(each).real);
}
