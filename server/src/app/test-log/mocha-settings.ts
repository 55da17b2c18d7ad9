import { isRecord, parseJson } from '../../engine/ledger/json';
import { readerIn } from './folder-reader';

/** In the order in which Mocha looks for them. */
const SETTINGS = ['cjs', 'js', 'yaml', 'yml', 'jsonc', 'json'].map((ending) => `.mocharc.${ending}`);
const COMMENT = /(?:^|\s)(?:\/\*[^]*?\*\/|(?:\/\/|#).*)/g;
const DRY_RUN = /\bdry(?:-r|R)un["']? *: *(true|false)\b/;
const MOCHA = /(?:^|\/)_?mocha(?:\.js)?$/;

/** Whether the command, its scripts or this folder's settings turn on `dry-run`, which Mocha's log does not show. */
export async function isMochaDry(command: readonly string[], cwd: string): Promise<boolean> {
  const read = readerIn(cwd);
  // Other runners are spared loading the shell parser.
  const { commandSteps } = await import('../../engine/run/command-steps');
  const steps = await commandSteps(command, (name) => Promise.resolve(read(name)));
  const starts = steps.map(({ words }) => words).filter((words) => words.some((word) => MOCHA.test(word)));
  // A script may hand the command's own flags on.
  return (starts.length > 0 ? starts : [[]]).every((words) => isDry([...words, ...command], read));
}

function isDry(words: readonly string[], read: (name: string) => string): boolean {
  if (words.includes('--no-dry-run')) return false;
  if (words.some((word) => /^--dry-run(?:=true)?$/.test(word))) return true;
  const manifest = parseJson(read('package.json').trim());
  const named = /(?:^| )--config[= ](\S+)/.exec(words.join(' '))?.[1];
  const files = words.includes('--no-config') ? [] : named === undefined ? SETTINGS : [named];
  const own = files.map(read).find(Boolean)?.replace(COMMENT, '') ?? '';
  const inManifest = JSON.stringify((isRecord(manifest) && manifest['mocha']) || {});
  return DRY_RUN.exec(`${own}\n${inManifest}`)?.[1] === 'true';
}
