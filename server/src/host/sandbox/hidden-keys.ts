import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import path from 'node:path';
import { traceLinks } from '../files/links';
import { statIfPresent } from '../files/paths';
import { knownKeyFiles } from '../ledger/key-files';
import { otherPathsOf } from './machine';
import type { Seed, Seeds } from './seeds';

const EMPTY: Seed = { kind: 'content', bytes: new Uint8Array() };

/** Every sandbox shows the signing keys as empty files, under each of their names. */
export function hiddenKeys(folders: readonly string[]): Seeds {
  const keys = knownKeyFiles()
    .filter((file) => statIfPresent(file)?.isFile())
    .map((file) => traceLinks(file).real);
  const names = keys.flatMap((key) => [key, ...hardLinksTo(key, folders)]);
  return new Map([...names, ...names.flatMap(otherPathsOf)].map((name) => [name, EMPTY]));
}

/** Nothing lists a file's names, so they are sought where a user would make one. Few keys have any. */
function hardLinksTo(key: string, folders: readonly string[]): string[] {
  if ((statIfPresent(key)?.nlink ?? 1) === 1 || process.platform === 'win32') return [];
  const places = [path.dirname(key), homedir(), ...folders].map((folder) => traceLinks(folder).real);
  const found: string | null = spawnSync('/usr/bin/find', [...places, '-xdev', '-samefile', key, '-print0'], {
    encoding: 'utf8',
  }).stdout;
  return (found ?? '').split('\0').filter(Boolean);
}
