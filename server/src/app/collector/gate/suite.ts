import path from 'node:path';
import { kindByName } from '../../../engine/check/kind';
import { UsageError } from '../../../engine/errors';
import { statIfPresent } from '../../../host/files/paths';
import type { Collector } from '../collector';

export interface Suite {
  readonly command: readonly string[];
  readonly cwd: string;
  /** The file that holds the tests, where the command names one. */
  readonly script: string | undefined;
}

/** Neither the request nor the project file names a suite. Nothing has run. */
export class SuiteUnknownError extends UsageError {
  constructor(collector: string) {
    super(`No suite is named for ${collector}. Give one after --, or set "suite" in gateproof.json.`);
  }
}

export function suiteFor(collector: Collector, given: readonly string[], cwd: string): Suite {
  const [command, folder] = given.length > 0 ? [given, cwd] : [collector.settings.suite, collector.projectRoot];
  if (!command || !folder) throw new SuiteUnknownError(collector.name);
  const [program = '', ...args] = command;
  const asFile = (word: string): string => path.resolve(folder, word);
  // `./selftest.sh data.json` is its own script, and `.venv/bin/pytest test_it.py` is not.
  const words = kindByName(program) ? command : [...args, ...(/^\.{1,2}[\\/]/.test(program) ? [program] : [])];
  const script = words.map(asFile).find((file) => file !== collector.file && statIfPresent(file)?.isFile());
  return { command, cwd: folder, script };
}
