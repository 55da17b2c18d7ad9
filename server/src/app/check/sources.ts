import { statSync } from 'node:fs';
import path from 'node:path';
import { MAX_SCRIPT_BYTES } from '../../engine/check/limits';
import { UsageError } from '../../engine/errors';
import { causeOf, resolveLinks } from '../../host/files/paths';
import { readSourceFile, sourceOf, type SourceFile } from '../../host/files/source-file';
import { readStandardInput } from '../../host/files/standard-input';
import type { Checker } from './checker';

export interface Selection {
  readonly cwd: string;
  /** Files and folders. `-` is standard input. */
  readonly paths: readonly string[];
  readonly stdinFilename?: string;
  /** Whether the project's `exclude` also holds for files that are named one by one. */
  readonly forceExclude?: boolean;
}

export interface Source {
  readonly file: string;
  readonly origin: 'named' | 'found' | 'stdin';
  /** Why it cannot be checked, where that shows before it is read. */
  readonly problem?: string;
}

const STDIN_NAME = '<stdin>';

/** Each selected file once, not yet read. */
export async function sourcesOf(selection: Selection, checker: Checker): Promise<Source[]> {
  const { cwd, paths, stdinFilename = STDIN_NAME, forceExclude } = selection;
  const sources: Source[] = [];
  const seen = new Set<string>();
  for (const given of new Set(paths)) {
    const target = given === '-' ? undefined : targetOf(cwd, given);
    const file = target?.file ?? path.resolve(cwd, stdinFilename);
    if (forceExclude && (await checker.isExcluded(file))) continue;
    if (!target) {
      sources.push({ file, origin: 'stdin' });
    } else if (target.isFolder) {
      const { walk } = await import('../../host/files/walk');
      for await (const entry of walk(file, checker.projects, seen)) {
        sources.push({ file: entry.path, origin: 'found', problem: entry.kind === 'file' ? undefined : entry.why });
      }
    } else if (!seen.has(target.real)) {
      seen.add(target.real);
      sources.push({ file, origin: 'named', problem: target.isFile ? undefined : 'it is not a regular file' });
    }
  }
  return sources;
}

export async function contentOf({ file, origin, problem }: Source): Promise<SourceFile> {
  if (problem !== undefined) return { kind: 'unusable', why: problem };
  return origin === 'stdin'
    ? sourceOf(await readStandardInput(MAX_SCRIPT_BYTES))
    : readSourceFile(file, origin === 'named');
}

function targetOf(cwd: string, given: string): { file: string; real: string; isFolder: boolean; isFile: boolean } {
  const file = path.resolve(cwd, given);
  try {
    const stats = statSync(file);
    return { file, real: resolveLinks(file), isFolder: stats.isDirectory(), isFile: stats.isFile() };
  } catch (error) {
    throw new UsageError(`Cannot check ${given}: ${causeOf(error)}.`);
  }
}
