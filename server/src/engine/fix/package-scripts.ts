import { isRecord } from '../ledger/json';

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

/** The command of that script which further arguments reach: its last, unless a pipe or the like takes them. */
export function lastCommandOf(operands: readonly string[], scripts: PackageScripts): string | undefined {
  const script = scripts[scriptName(operands)];
  const last = typeof script === 'string' ? (script.split('&&').at(-1) ?? '') : '';
  return /[|;<>&#`]/.test(last) ? undefined : last;
}
