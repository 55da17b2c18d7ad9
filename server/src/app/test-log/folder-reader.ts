import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { SMALL_FILE_BYTES } from '../../host/files/file-digest';

/** Reads the scripts and settings that a command names. What is no small, readable file is empty. */
export function readerIn(cwd: string): (name: string) => string {
  return (name) => {
    try {
      const file = path.resolve(cwd, name);
      // A word of the command may name a pipe that only its program may read.
      const stats = statSync(file);
      return stats.isFile() && stats.size <= SMALL_FILE_BYTES ? readFileSync(file, 'utf8') : '';
    } catch {
      return '';
    }
  };
}
