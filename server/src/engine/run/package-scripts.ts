import { isRecord } from '../ledger/json';
import { programName } from './test-commands';

export type PackageScripts = Readonly<Record<string, unknown>>;

export const PACKAGE_MANAGERS = ['npm', 'pnpm', 'yarn'];

/** `manifest` is a parsed package.json. */
export function scriptsOfPackage(manifest: unknown): PackageScripts {
  return isRecord(manifest) && isRecord(manifest['scripts']) ? manifest['scripts'] : {};
}

/** The script that a package manager runs for these operands. */
export function scriptName([verb = '', named = '']: readonly string[]): string {
  return ['run', 'run-script'].includes(verb) ? named : verb === 't' ? 'test' : verb;
}

export interface ScriptEnd {
  /** The script's last command. */
  readonly words: readonly string[];
  /** The package manager's command, such that what is added to it reaches that one. */
  readonly command: readonly string[];
}

/** Arguments reach the end of a package script, unless a pipe or the like takes them. */
export function scriptEndOf(command: readonly string[], scripts: PackageScripts): ScriptEnd | undefined {
  const [program = '', ...operands] = command.filter((word) => !word.startsWith('-'));
  const [manager, script] = [programName(program), scripts[scriptName(operands)]];
  const last = typeof script === 'string' ? script.split('&&').at(-1) : undefined;
  if (!PACKAGE_MANAGERS.includes(manager) || last === undefined || /[|;<>&#`]/.test(last)) return undefined;
  const needsDashes = manager === 'npm' && !command.includes('--');
  return { words: last.trim().split(/\s+/), command: needsDashes ? [...command, '--'] : command };
}
