import type { Dialect } from '../../syntax/shell/source';
import { words } from '../../syntax/shell/words';

const EVERYWHERE =
  words(`HOME PATH USER LOGNAME SHELL PWD OLDPWD LANG LC_ALL TERM TMPDIR TZ EDITOR HOSTNAME UID EUID IFS
  RANDOM SECONDS LINENO PPID PS1 DISPLAY LD_LIBRARY_PATH http_proxy https_proxy ftp_proxy no_proxy all_proxy`);
const BY_DIALECT: Partial<Record<Dialect, ReadonlySet<string>>> = {
  bats: words('output status lines stderr stderr_lines'),
  zsh: words(
    'path fpath status pipestatus commands functions argv match reply fg bg fg_bold reset_color funcstack options',
  ),
};

/** Names that have a value without the script's doing. */
export function isAmbient(name: string, dialect: Dialect): boolean {
  return EVERYWHERE.has(name) || name.startsWith('npm_') || (BY_DIALECT[dialect]?.has(name) ?? false);
}

export function isUpperCase(name: string): boolean {
  return !/[a-z]/.test(name);
}

/** `${name:-value}` and its kin show that the author has thought of the name being unset. */
export function hasDefault(operator: string): boolean {
  return /^:?[-=+?]$/.test(operator);
}
