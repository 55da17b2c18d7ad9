import { basename } from 'node:path/posix';
import { kindOfText } from './file-text';
import { isOrdinary, isPublicName, isSecretName, looksGenerated, looksLikePassword, randomParts } from './recognise';
import { namedSecretsIn, type TextKind } from './shapes';

const QUOTED_SETTING = /["']([\w.-]{2,80})["'][ \t]*(?::|=>)[ \t]*(["'])([^\n]{1,4096}?)(?<!\\)\2/g;
const SETTING = /^[ \t]*([\w.-]{2,80})[ \t]*[=:][ \t]{0,80}(["']?)(\S.{0,4096}?)\2[ \t]{0,80}\r?$/gm;
/** As in `.netrc` and `.msmtprc`. */
const AFTER_KEYWORD =
  /(?:^[ \t]*|(?<!\S)(?:machine|login)[ \t]+\S+[ \t]+)password[ \t]+(?![=:])(?:"((?:[^"\\\n]|\\.)+)"|(\S+))/gm;
/** `host:port:database:user:password`, as in `.pgpass`. */
const LAST_FIELD = /^(?:[^:\s#]+):(?:\d+|\*):[^:\n]*:[^:\n]*:(.+?)\r?$/gm;
const SUGGESTIVE_NAME = /pass|pw|key|token|secret|auth|cred|pin$/i;
/** As in `release-2026-03-01` or `shop-1.4.2`. */
const DATE_OR_VERSION = /^[\w.-]*?(?:20\d\d-\d\d-\d\d|\d\.\d+\.\d)[\w.:+-]*$/;
const SHORT_LIST = 20;

/** The values that a text calls secret, and that no person would take for a word. */
export function passwordsIn(text: string, kind: TextKind): string[] {
  return namedIn(text, kind).filter(looksLikePassword);
}

/** Those that `set -x` names once, and shows bare from then on. */
export function tracedPasswordsIn(output: string): string[] {
  return passwordsIn(output.match(/^\++ .*=.*/gm)?.join('\n') ?? '', 'data');
}

/** The secrets of a file that is kept from others. Its hosts, users, paths and other settings are none. */
export function secretsOfPrivateFile(file: string, text: string): string[] {
  if (kindOfText(file) === 'code') return namedIn(text, 'code').filter(isMoreThanAWord);
  const settings = [...text.matchAll(SETTING), ...text.matchAll(QUOTED_SETTING)].flatMap(
    ([, name = '', , value = '']) =>
      isSecretName(name, looksLikePassword(value) || /^(?:pass|pwd?|pin)$/i.test(name)) && !/^[$[{|>]/.test(value)
        ? value
        : [],
  );
  return [
    ...[...namedIn(text, 'data'), ...settings].filter((value) => !/^~?\/[\w.-]+\/[\w./-]*$|^https?:/.test(value)),
    ...[...text.matchAll(AFTER_KEYWORD)].map(([, quoted, bare = '']) => (quoted ? unescaped(quoted) : bare)),
    ...[...text.matchAll(LAST_FIELD)].flatMap(([, field = '']) => [field, unescaped(field)]),
    ...unnamedIn(file, text),
  ];
}

function namedIn(text: string, kind: TextKind): string[] {
  return namedSecretsIn(text, kind).map((span) => text.slice(...span));
}

/** A file that holds one value, or a few with a line each. Each may be `user:password`. */
function unnamedIn(file: string, text: string): string[] {
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const isSuggestive = SUGGESTIVE_NAME.test(basename(file)) || /\/\.?secrets?\//.test(file);
  // The file's name says what its value is, as a variable's does. Git's own files hold the ids of commits.
  const name = basename(file).replace(/s?(?:\.txt)?$/, '');
  if (!isSuggestive && (isPublicName(name) || file.includes('/.git/'))) return [];
  const isSecret = (line: string): boolean => {
    if (/^(?:(?:export )?[A-Za-z_][\w.-]{0,40} ?=[^=]|[\w.-]+: |[#{[<]|machine )/.test(line)) return false;
    if (lines.length > 1) return looksGenerated(line) || (isSuggestive && looksLikePassword(line));
    if (isSuggestive) return !/^(?:~?\/[\w.-]+\/[\w./-]*$|\w+:\/\/)/.test(line);
    if (DATE_OR_VERSION.test(line) && randomParts(line).length === 0) return false;
    return /^\S{8,}$/.test(line) && !/^[A-Za-z]{1,11}$/.test(line) && !isOrdinary(line);
  };
  const values = lines.length > SHORT_LIST ? [] : lines.filter(isSecret);
  return values.flatMap((value) => [value, value.replace(/^[\w.@-]+:/, '')]);
}

function isMoreThanAWord(value: string): boolean {
  return value.length >= 8 && /[^A-Za-z_]/.test(value) && !isOrdinary(value);
}

function unescaped(value: string): string {
  return value.replace(/\\(.)/g, '$1');
}
