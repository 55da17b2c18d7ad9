import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { statIfPresent } from '../files/paths';

// Each names a folder in which a tool takes another checkout's build for its own.
const BUILD_VARIABLES = ['CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR', 'CARGO_BUILD_BUILD_DIR', 'TOX_WORK_DIR'];
const CARGO_SETTINGS = { 'target-dir': 'CARGO_TARGET_DIR', 'build-dir': 'CARGO_BUILD_BUILD_DIR' };

/** Variables that move the build folders which the user shares between projects into `folder`. */
export function ownBuildFolders(folder: string): Record<string, string> {
  const cargoHome = process.env['CARGO_HOME'] ?? path.join(homedir(), '.cargo');
  const files = ['config.toml', 'config'].map((name) => path.join(cargoHome, name));
  const settings = files.map((file) => (statIfPresent(file)?.isFile() ? readFileSync(file, 'utf8') : '')).join('\n');
  const names = [
    ...BUILD_VARIABLES.filter(
      (name) => path.isAbsolute(process.env[name] ?? '') || process.env[name]?.startsWith('..'),
    ),
    ...Object.entries(CARGO_SETTINGS).flatMap(([key, name]) =>
      settings.includes(key) && !process.env[name] ? name : [],
    ),
  ];
  return Object.fromEntries(names.map((name) => [name, path.join(folder, name.toLowerCase())]));
}

/**
 * Makes `folder` a Go build cache that links to each entry of the user's. A sandbox throws away what is added to the
 * user's own, so every run would compile anew. Entries are named by their inputs, so sides can share them.
 */
export function linkGoCache(folder: string): void {
  const { GOCACHE, XDG_CACHE_HOME } = process.env;
  const real = GOCACHE || path.join(XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'go-build');
  mkdirSync(folder);
  for (const group of existsSync(real) ? readdirSync(real).filter((name) => /^[\da-f]{2}$/.test(name)) : []) {
    mkdirSync(path.join(folder, group));
    for (const name of readdirSync(path.join(real, group))) {
      symlinkSync(path.join(real, group, name), path.join(folder, group, name));
    }
  }
}
