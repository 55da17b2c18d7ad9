import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { isRecord, parseJson } from '../../engine/ledger/json';
import { scriptEndOf, scriptsOfPackage } from '../../engine/run/package-scripts';

/** In the order in which Mocha looks for them. */
const SETTINGS = ['cjs', 'js', 'yaml', 'yml', 'jsonc', 'json'].map((ending) => `.mocharc.${ending}`);
const COMMENT = /(?:^|\s)(?:\/\*[^]*?\*\/|(?:\/\/|#).*)/g;
const DRY_RUN = /\bdry(?:-r|R)un["']? *: *(true|false)\b/;

/** Whether Mocha's settings in this folder turn on `dry-run`, which nothing in its log shows. */
export function isMochaDry(command: readonly string[], cwd: string): boolean {
  const read = (name: string): Buffer | undefined => {
    try {
      const file = path.resolve(cwd, name);
      // `--config` may be another program's, and name a pipe that only it may read.
      return statSync(file).isFile() ? readFileSync(file) : undefined;
    } catch {
      return undefined;
    }
  };
  const manifest = parseJson(read('package.json') ?? Buffer.alloc(0));
  const words = [...command, ...(scriptEndOf(command, scriptsOfPackage(manifest))?.words ?? [])];
  if (words.includes('--no-dry-run')) return false;
  const named = /(?:^| )--config[= ](\S+)/.exec(words.join(' '))?.[1];
  const files = words.includes('--no-config') ? [] : named === undefined ? SETTINGS : [named];
  const own = files.map(read).find(Boolean)?.toString().replace(COMMENT, '') ?? '';
  const inManifest = JSON.stringify((isRecord(manifest) && manifest['mocha']) || {});
  return DRY_RUN.exec(`${own}\n${inManifest}`)?.[1] === 'true';
}
