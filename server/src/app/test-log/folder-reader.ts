import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';

/** Reads the scripts and settings that a command names. What is no readable file is empty. */
export function readerIn(cwd: string): (name: string) => string {
  return (name) => {
    try {
      const file = path.resolve(cwd, name);
      // A word of the command may name a pipe that only its program may read.
      return statSync(file).isFile() ? readFileSync(file, 'utf8') : '';
    } catch {
      return '';
    }
  };
}
