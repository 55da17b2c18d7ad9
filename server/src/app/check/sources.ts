import { statSync } from 'node:fs';
import path from 'node:path';
import { MAX_SCRIPT_BYTES } from '../../engine/document/limits';
import { UsageError } from '../../engine/errors';
import { causeOf, resolveLinks } from '../../host/files';
import { readSourceFile, sourceOf, type SourceFile } from '../../host/source-file';
import { readStandardInput } from '../../host/standard-input';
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
  readonly content: SourceFile;
}

export const STDIN_NAME = '<stdin>';

/** Each selected file once. A path that does not exist is refused before any is read. */
export async function* sourcesOf(selection: Selection, checker: Checker): AsyncGenerator<Source> {
  const { cwd, paths, stdinFilename = STDIN_NAME, forceExclude } = selection;
  const targets = paths.map((given) => (given === '-' ? undefined : targetOf(cwd, given)));
  const seen = new Set<string>();
  for (const target of targets) {
    const file = target?.file ?? path.resolve(cwd, stdinFilename);
    if (forceExclude && (await checker.isExcluded(file))) continue;
    if (!target) {
      yield { file, origin: 'stdin', content: sourceOf(await readStandardInput(MAX_SCRIPT_BYTES)) };
    } else if (target.isFolder) {
      const { walk } = await import('../../host/walk');
      for await (const entry of walk(file, checker.projects, seen)) {
        const content: SourceFile =
          entry.kind === 'file' ? readSourceFile(entry.path, false) : { kind: 'unusable', why: entry.why };
        if (content.kind !== 'other') yield { file: entry.path, origin: 'found', content };
      }
    } else if (!seen.has(target.real)) {
      seen.add(target.real);
      yield {
        file,
        origin: 'named',
        content: target.isFile ? readSourceFile(file, true) : { kind: 'unusable', why: 'it is not a regular file' },
      };
    }
  }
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
