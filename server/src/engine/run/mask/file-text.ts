import { basename } from 'node:path/posix';
import type { Change } from '../effects';
import { MASK, type Masker } from './masker';
import type { TextKind } from './shapes';

const OTHER_MASK = '[masked, new value]';

const ENV_FILE =
  /^(?:\.env(?:[._-].*|rc)?|.+\.env|env\.(?:local|dev|development|staging|prod|production)|\.dev\.vars)$/i;
const ENV_TEMPLATE = /\.(?:example|sample|template|dist)$/i;
const KEY_FILE = new RegExp(
  String.raw`^(?:id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|[._]netrc|\.pgpass|\.my\.cnf|\.git-credentials|\.(?:ht)?passwd[\w-]*|\.(?:npm|pypi)rc|g?shadow-?|` +
    String.raw`(?:.*[._-])?(?:token|password|passphrase|secrets?|cred(?:ential)?s?|api[_-]?key)(?:\.(?:txt|json|ya?ml|toml|ini))?|.*\.(?:pem|key|tfstate))$`,
  'i',
);
/** `first_pass.txt` is no password, so a short word needs a hidden file or the name of a tool. */
const PASSWORD_FILE = /^(?:\..*|.*(?:vault|db|restic|borg|gpg|smtp))[._-]?(?:pass(?:wd)?|pwd?)(?:\.txt)?$/i;
/** Such as `.bak`, `~` or a date. */
const COPY_ENDING = /(?:~|[._-](?:bak|backup|old|orig|save|tmp|new|\d[\d_T:-]*))+$/i;
const PROGRAM_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|c|cpp|h|swift)$/;

export function isEnvFile(file: string): boolean {
  return ENV_FILE.test(basename(file).replace(COPY_ENDING, '')) && !ENV_TEMPLATE.test(file);
}

/** Whether a file exists to hold secrets. */
export function holdsSecrets(file: string): boolean {
  const name = basename(file).replace(COPY_ENDING, '');
  return isEnvFile(file) || KEY_FILE.test(name) || PASSWORD_FILE.test(name);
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
