import { parseEnv } from 'node:util';
import { splitCommand } from '../../engine/run/command-line';
import type { Variables } from '../../engine/run/mask/masker';

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*=(?:[^\s'"\\]|\\.|'[^'\n]*'|"(?:[^"\\\n]|\\.)*")+)/gm;

/** A file's variables as dotenv reads them, and as a shell does. They differ on `\$`, `\"` and `#`. */
export function readingsOf(text: string): Variables[] {
  const sourced = [...text.matchAll(ASSIGNMENT)].flatMap(([, assignment]) => {
    const split = splitCommand(`${assignment} true`, '~');
    return split.ok ? [split.value.env] : [];
  });
  return [parseEnv(text) as Variables, ...sourced];
}
