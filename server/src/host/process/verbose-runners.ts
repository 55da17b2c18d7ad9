import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { programName } from '../../engine/run/test-commands';
import { withTemporaryFolder } from '../files/temporary';
import { findProgram } from './programs';

interface Start {
  readonly command: readonly string[];
  readonly cwd: string;
}

type Variables = Record<string, string>;

/**
 * The variables under which every `go test` and `prove` shows its skips, whatever starts it. Go's settings may be
 * written to `goSettings`.
 */
export function verboseVariables(start: Start, goSettings: string | undefined): Variables {
  const { MAKEFLAGS = '', GOFLAGS } = process.env;
  return {
    HARNESS_VERBOSE: '1',
    // MakeMaker's own setting outranks that one.
    ...(existsSync(path.join(start.cwd, 'Makefile.PL')) && { MAKEFLAGS: `${MAKEFLAGS} TEST_VERBOSE=1` }),
    // The variable outranks the settings. A Makefile may hand it to `go build`, which refuses -test.v.
    ...(GOFLAGS
      ? { GOFLAGS: `${GOFLAGS} ${isGo(start.command[0] ?? '') ? '-test.v' : '-v'}` }
      : goSettings !== undefined && { GOENV: writeGoSettings(goSettings) }),
  };
}

/** Lends `work` those variables, and the folders that a sandbox must show for them. */
export function withVerboseVariables<Result>(
  start: Start,
  work: (variables: Variables, folders: readonly string[]) => Promise<Result>,
): Promise<Result> {
  if (!start.command.some(isGo) && !findProgram('go', start.cwd)) return work(verboseVariables(start, undefined), []);
  return withTemporaryFolder((folder) => work(verboseVariables(start, path.join(folder, 'go.env')), [folder]));
}

function isGo(word: string): boolean {
  return programName(word) === 'go';
}

/**
 * A copy of what `go env -w` has stored, with a flag that only `go test` knows. A new GOFLAGS variable would hide the
 * stored flags, and would change a Makefile that has a variable of that name.
 */
function writeGoSettings(file: string): string {
  // A setup command may have stored more in the copy.
  const lines = readSettings(existsSync(file) ? file : usersGoSettings()).split(/\r?\n/);
  const isFlags = (line: string): boolean => line.startsWith('GOFLAGS=');
  const flags = `${lines.findLast(isFlags) ?? 'GOFLAGS='} -test.v`;
  writeFileSync(file, [...lines.filter((line) => !isFlags(line)), flags, ''].join('\n'));
  return file;
}

function usersGoSettings(): string {
  const { GOENV, APPDATA = '', XDG_CONFIG_HOME } = process.env;
  const folders: Partial<Record<NodeJS.Platform, string>> = {
    win32: APPDATA,
    darwin: path.join(homedir(), 'Library/Application Support'),
  };
  return (
    GOENV || path.join(folders[process.platform] ?? (XDG_CONFIG_HOME || path.join(homedir(), '.config')), 'go/env')
  );
}

/** Go too does without a file that it cannot read. */
function readSettings(file: string): string {
  try {
    return file === 'off' ? '' : readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
