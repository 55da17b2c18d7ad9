import { basename } from 'node:path/posix';
import type { Change } from '../effects';
import { MASK, type Masker } from './masker';
import type { TextKind } from './shapes';

const OTHER_MASK = '[masked, new value]';

const ENV_FILE = /^(?:\.env(?:[._-].*|rc)?|.+\.env)$/i;
const ENV_TEMPLATE = /\.(?:example|sample|template|dist)$/i;
const KEY_FILE = new RegExp(
  String.raw`^(?:id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|[._]netrc|\.pgpass|\.my\.cnf|\.git-credentials|\.htpasswd|\.(?:npm|pypi)rc|g?shadow-?|` +
    String.raw`(?:.*[._-])?(?:token|password|secrets?|credentials?|api[_-]?key)(?:\.(?:txt|json|ya?ml|toml|ini))?|.*\.(?:pem|key|tfstate))$`,
  'i',
);
/** Such as `.bak`, `~` or a date. */
const COPY_ENDING = /(?:~|[._-](?:bak|backup|old|orig|save|tmp|new|\d[\d_T:-]*))+$/i;
const PROGRAM_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|c|cpp|h|swift)$/;

export function isEnvFile(file: string): boolean {
  return ENV_FILE.test(basename(file).replace(COPY_ENDING, '')) && !ENV_TEMPLATE.test(file);
}

/** Whether a file exists to hold secrets. */
export function holdsSecrets(file: string): boolean {
  return isEnvFile(file) || KEY_FILE.test(basename(file).replace(COPY_ENDING, ''));
}

/** A short password can be found from its digest. */
export function withoutDigests<Item extends Change>(change: Item): Item {
  const { before, after } = change;
  return {
    ...change,
    before: before && { ...before, sha256: undefined },
    after: after && { ...after, sha256: undefined },
  };
}

export function kindOfText(file: string): TextKind {
  return PROGRAM_FILE.test(file) ? 'code' : 'data';
}

export function maskFile(file: string, text: string, mask: Masker): string {
  return mask.text(text, kindOfText(file));
}

/** Both sides of a change. A secret that was replaced by another still shows as a changed line. */
export function maskBothSides(
  file: string,
  sides: { readonly before: string; readonly after: string },
  mask: Masker,
): { before: string; after: string } {
  const [before, after] = [maskFile(file, sides.before, mask), maskFile(file, sides.after, mask)];
  if (before === sides.before || after === sides.after) return { before, after };
  const [oldLines, newLines] = [new Set(sides.before.split('\n')), sides.after.split('\n')];
  const marked = after
    .split('\n')
    .map((line, index) => (oldLines.has(newLines[index] ?? '') ? line : line.replaceAll(MASK, OTHER_MASK)));
  return { before, after: marked.join('\n') };
}
