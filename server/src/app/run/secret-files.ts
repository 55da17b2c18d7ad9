import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { splitCommand } from '../../engine/run/command-line';
import { passwordsIn, secretsOfPrivateFile } from '../../engine/run/mask/file-secrets';
import { holdsSecrets, isEnvFile, kindOfText } from '../../engine/run/mask/file-text';
import type { Masker, Variables } from '../../engine/run/mask/masker';
import { looksGenerated, isPublicName, mayNameSecret } from '../../engine/run/mask/recognise';
import { decodeText, looksBinary } from '../../engine/text/encoding';
import { SMALL_FILE_BYTES } from '../../host/files/file-digest';
import { namesIfReadable, statIfPresent } from '../../host/files/paths';

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*=(?:[^\s'"\\]|\\.|'[^'\n]*'|"(?:[^"\\\n]|\\.)*")+)/gm;
const HAS_VARIABLES = /^(?:export )?[A-Z_][A-Z\d_]*=[^=\s]/m;
/** Unless its name says that it holds secrets, a larger file is data and not settings. */
export const LARGEST_SETTINGS_BYTES = 64 * 1024;
const MOST_SECRETS = 500;

/** Learns the secrets of a `.env` or key file, or of one that others cannot read. */
export function learnPrivateFile(mask: Masker, file: string): void {
  const text = textOf(file);
  if (isEnvFile(file) || (HAS_VARIABLES.test(text) && kindOfText(file) === 'data')) {
    for (const variables of readingsOf(text)) {
      mask.learnVariables(variables);
      for (const [name, value = ''] of Object.entries(variables))
        if (!isPublicName(name) && looksGenerated(value)) mask.learn(value, `[$${name}]`);
    }
    for (const secret of passwordsIn(text, 'data')) mask.learn(secret);
  } else for (const secret of secretsOfPrivateFile(file, text).slice(0, MOST_SECRETS)) mask.learn(secret);
}

/** People also leave a password in a script, or in settings that anybody may read. */
export function learnPublicFile(mask: Masker, file: string): void {
  const text = textOf(file);
  if (!mayNameSecret(text) && !text.includes('@')) return;
  for (const secret of passwordsIn(text, kindOfText(file)).slice(0, MOST_SECRETS)) mask.learn(secret);
}

/** Where nobody sees what a run reads, the places in which programs keep their credentials stand in. */
export function filesAtHome(): string[] {
  const inside = (folder: string): string[] =>
    namesIfReadable(folder)
      .slice(0, MOST_SECRETS)
      .map((name) => path.join(folder, name));
  const top = inside(homedir()).filter((file) => !/history$|hst$/.test(file));
  const hidden = top.filter((file) => path.basename(file).startsWith('.'));
  return [...top, ...[...hidden, ...inside(path.join(homedir(), '.config'))].flatMap(inside)];
}

/** A file's variables as dotenv reads them, and as a shell does. They differ on `\$`, `\"` and `#`. */
function readingsOf(text: string): Variables[] {
  const sourced = [...text.matchAll(ASSIGNMENT)].flatMap(([, assignment]) => {
    const split = splitCommand(`${assignment} true`, '~');
    return split.ok ? [split.value.env] : [];
  });
  return [parseEnv(text) as Variables, ...sourced];
}

function textOf(file: string): string {
  const stats = statIfPresent(file);
  if (!stats?.isFile() || stats.size > (holdsSecrets(file) ? SMALL_FILE_BYTES : LARGEST_SETTINGS_BYTES)) return '';
  try {
    const { text } = decodeText(readFileSync(file));
    return looksBinary(text) ? '' : text;
  } catch {
    // What we cannot read, the command cannot either.
    return '';
  }
}
