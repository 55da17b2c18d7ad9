import { existsSync } from 'node:fs';
import path from 'node:path';
import { projectFileIn } from './project';

export function isTopOfProject(folder: string): boolean {
  return projectFileIn(folder) !== undefined || existsSync(path.join(folder, '.git'));
}
