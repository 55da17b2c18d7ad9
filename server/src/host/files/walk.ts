import { readdirSync, type Dirent } from 'node:fs';
import path from 'node:path';
import { causeOf, isInside, resolveLinks, statIfPresent } from './paths';
import { isIgnored, rulesAbove, withRulesOf, type IgnoreRules } from './gitignore';
import type { Projects } from './projects';

export type WalkEntry =
  | { readonly kind: 'file'; readonly path: string }
  | { readonly kind: 'unreadable'; readonly path: string; readonly why: string };

interface Place {
  readonly path: string;
  readonly real: string;
  readonly isFolder: boolean;
  readonly rules: IgnoreRules;
}

const NEVER_ENTERED = new Set(['.git', '.gateproof', 'node_modules', '__pycache__']);

/**
 * The files below an absolute folder that neither git nor a project file leaves out. Links are followed
 * last, so a file is met once and under its real name. `seen` holds real paths, and ends loops.
 */
export async function* walk(folder: string, projects: Projects, seen = new Set<string>()): AsyncGenerator<WalkEntry> {
  const root = path.resolve(folder);
  const places: Place[] = [{ path: root, real: resolveLinks(root), isFolder: true, rules: rulesAbove(root) }];
  const links: Place[] = [];
  for (let place = places.pop(); place; place = places.pop() ?? links.pop()) {
    if (seen.has(place.real)) continue;
    seen.add(place.real);
    if (!place.isFolder) {
      yield { kind: 'file', path: place.path };
      continue;
    }
    let entries: Dirent[];
    try {
      entries = readdirSync(place.path, { withFileTypes: true });
    } catch (error) {
      yield { kind: 'unreadable', path: place.path, why: `the folder cannot be read: ${causeOf(error)}` };
      continue;
    }
    if (place.path !== root && entries.some((entry) => entry.name === 'pyvenv.cfg')) continue;

    const project = await projects.in(place.path);
    const rules = withRulesOf(place.path, place.rules);
    for (const entry of entries.sort((first, second) => (first.name < second.name ? 1 : -1))) {
      const child = childOf(place, entry, rules);
      if (!child || NEVER_ENTERED.has(entry.name) || isIgnored(rules, child.path, child.isFolder)) continue;
      if (project?.matches(project.config.exclude, child.path)) continue;
      (entry.isSymbolicLink() ? links : places).push(child);
    }
  }
}

function childOf(parent: Place, entry: Dirent, rules: IgnoreRules): Place | undefined {
  const file = below(parent.path, entry.name);
  const target = entry.isSymbolicLink() ? statIfPresent(file) : entry;
  if (!target || !(target.isFile() || target.isDirectory())) return undefined;
  const real = entry.isSymbolicLink() ? resolveLinks(file) : below(parent.real, entry.name);
  // A link to a folder above would lead out to everything beside the folder that was named.
  if (entry.isSymbolicLink() && isInside(real, parent.real)) return undefined;
  return { path: file, real, isFolder: target.isDirectory(), rules };
}

/** `path.join` would normalise the folder again for each of its files. */
function below(folder: string, name: string): string {
  return folder.endsWith(path.sep) ? folder + name : folder + path.sep + name;
}
