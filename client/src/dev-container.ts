import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import path from 'node:path';

/** Copies the definition that the extension ships into a project. One that the project has is never replaced. */
export async function copyDevContainer(shipped: string, project: string): Promise<string> {
  const taken = ['.devcontainer', '.devcontainer.json'].some((name) => existsSync(path.join(project, name)));
  // The editor offers each folder below .devcontainer as a choice of its own.
  const folder = path.join(project, '.devcontainer', taken ? 'gateproof' : '');
  await cp(shipped, folder, { recursive: true, force: false });
  return path.join(folder, 'devcontainer.json');
}
