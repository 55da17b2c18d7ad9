import path from 'node:path';
import { kindByName } from '../../engine/check/kind';
import { Projects } from '../../host/files/projects';
import { readSourceFile } from '../../host/files/source-file';
import { takingTurns } from '../../host/turns';
import { walk } from '../../host/files/walk';
import { isCollector, isListed } from './collector-settings';

/** The absolute paths of the collectors below a folder, sorted. */
export async function findCollectors(
  folder: string,
  signal?: AbortSignal,
  projects = new Projects(),
): Promise<string[]> {
  const found: string[] = [];
  const takeTurn = takingTurns(signal);
  for await (const { kind, path: file } of walk(path.resolve(folder), projects)) {
    await takeTurn();
    if (kind !== 'file' || kindByName(file)?.language === 'yaml') continue;
    const project = await projects.in(path.dirname(file));
    const source = isListed(project, file) ? undefined : readSourceFile(file, false);
    if (!source || (source.kind === 'text' && isCollector(project, file, source.text))) found.push(file);
  }
  return found.sort();
}
