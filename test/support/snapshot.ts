import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';

/** Every file and link below a folder with its content's digest, to show that nothing in it changed. */
export function snapshot(folder: string, prefix = ''): Record<string, string> {
  const entries = readdirSync(path.join(folder, prefix)).flatMap((name) => {
    const inner = path.posix.join(prefix, name);
    const file = path.join(folder, inner);
    const stats = lstatSync(file);
    if (stats.isDirectory()) return Object.entries(snapshot(folder, inner));
    const content = stats.isSymbolicLink() ? readlinkSync(file) : readFileSync(file);
    return [[inner, createHash('sha256').update(content).digest('hex')]];
  });
  return Object.fromEntries(entries);
}
