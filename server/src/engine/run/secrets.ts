import { basename } from 'node:path/posix';
import type { Redactor } from './redact';

const MASK = '[masked]';
const OTHER_MASK = '[masked, new value]';

const KEY_FILE =
  /^(?:id_(?:rsa|dsa|ecdsa|ed25519)\w*|[._]netrc|\.pgpass|\.git-credentials|\.htpasswd|g?shadow-?|(?:.*[._-])?(?:token|password|secret|api[_-]?key)(?:\.txt)?|.*\.(?:pem|key))$/i;
const SETTINGS_FILE =
  /^(?:\.env(?:[._-].*|rc)?|.*\.env|\.(?:npm|pypi)rc|\.?(?:credential|secret)s(?:\.(?:json|ya?ml|toml|ini))?)$/i;
// In a program, a bare value is the name of a variable.
const PROGRAM_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|c|cpp|h|swift)$/;

const NAME = String.raw`(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|secret|private)[_-]?key|key-data|\bauth|_auth)`;
const ASSIGNED = String.raw`(${NAME}["']?[ \t]{0,8}[:=][ \t]{0,8})`;
const QUOTED_VALUE = new RegExp(String.raw`${ASSIGNED}(["'])(?![$[{<])[^\n"']{4,4096}\2`, 'gi');
const BARE_VALUE = new RegExp(
  String.raw`${ASSIGNED}(?![$[{<=]|true|false|null|none)[^\s"'(),;&]{4,4096}(?=[\s"',;&]|$)`,
  'gi',
);
const AFTER_A_LEAD = new RegExp(
  [
    String.raw`(:\/\/[^\s:/@]{0,200}:)(?![$[{])[^\s/@]{1,200}(?=@)`,
    String.raw`(\b(?:Bearer|Authorization: (?:Basic|token)) )[\w.~+/=-]{8,4096}`,
  ].join('|'),
  'g',
);
const KNOWN_TOKEN =
  /\b(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|AKIA[A-Z\d]{16}|sk[-_][\w-]{24,}|npm_[A-Za-z\d]{36})/g;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)([^]*?)(?=-----END|$)/g;
const SECRET_OPTION = new RegExp(String.raw`^--[\w-]*${NAME}$`, 'i');
// A name, or what only gives a settings file its shape.
const NO_VALUE = /^(?:[A-Z_][A-Z\d_]*=|[\w"-]+:(?: [{[])?|\[[\w .-]+\]|[{}[\],]*)$/;
const NAME_BEFORE_VALUE = /^\s*(?:#\s*)?(?:export )?["']?[\w.-]+["']?\s*(?:=|: )\s*(?=[^=\s])/;

/** Masks what looks like a secret wherever it comes from. Lines keep their numbers. */
export function maskSecrets(text: string, file = ''): string {
  const masked = text
    .replace(PRIVATE_KEY, (_, begin: string, body: string) => begin + body.replace(/[^\r\n]+/g, MASK))
    .replace(QUOTED_VALUE, `$1$2${MASK}$2`)
    .replace(AFTER_A_LEAD, `$1$2${MASK}`)
    .replace(KNOWN_TOKEN, MASK);
  return PROGRAM_FILE.test(file) ? masked : masked.replace(BARE_VALUE, `$1${MASK}`);
}

export function maskWords(words: readonly string[]): string[] {
  return words.map((word, index) => {
    const option = words[index - 1] ?? '';
    if (SECRET_OPTION.test(option) && !/^(?:-|\[\$)/.test(word)) return MASK;
    return words[0] === 'curl' && /^(?:-u|--user)$/.test(option) ? word.replace(/:.*/s, `:${MASK}`) : maskSecrets(word);
  });
}

/** In a file that exists to hold secrets, such as `.env` or a key, every value is one. */
export function maskFile(file: string, text: string, redact: Redactor): string {
  const name = basename(file);
  if (KEY_FILE.test(name)) return text.replace(/[^\r\n]+/g, (line) => (/^-----[A-Z ]+-----$/.test(line) ? line : MASK));
  if (!SETTINGS_FILE.test(name)) return maskSecrets(redact(text), file);
  return text.replace(/[^\r\n]+/g, (line) =>
    NO_VALUE.test(line.trim()) ? line : `${NAME_BEFORE_VALUE.exec(line)?.[0] ?? ''}${MASK}`,
  );
}

/** Both sides of a change. A secret that was replaced by another still shows as a changed line. */
export function maskBothSides(
  file: string,
  sides: { readonly before: string; readonly after: string },
  redact: Redactor,
): { before: string; after: string } {
  const [before, after] = [maskFile(file, sides.before, redact), maskFile(file, sides.after, redact)];
  if (before === sides.before || after === sides.after) return { before, after };
  const [oldLines, newLines] = [new Set(sides.before.split('\n')), sides.after.split('\n')];
  const marked = after
    .split('\n')
    .map((line, index) => (oldLines.has(newLines[index] ?? '') ? line : line.replaceAll(MASK, OTHER_MASK)));
  return { before, after: marked.join('\n') };
}
