import { readFileSync } from 'node:fs';
import { pythonEnding, shellEnding, type Ending } from '../../engine/collector/exit-trace';
import { assetPath } from '../files/assets';

/** Runs a script once more in a way that shows what ended it, where its own output may not. */
export interface ExitTracer {
  /** They go between the interpreter and the script. */
  readonly args: readonly string[];
  /** From the traced run's standard error: what ended the script, unless the script chose to end. */
  readonly read: (stderr: string) => Ending | undefined;
}

export function shellTracer(source: string, deployFlag: string, exitCode: number): ExitTracer {
  return { args: ['-c', textOf('ending.bash')], read: (trace) => shellEnding(trace, source, deployFlag, exitCode) };
}

export function pythonTracer(deployFlag: string): ExitTracer {
  return { args: ['-c', textOf('ending.py'), deployFlag], read: pythonEnding };
}

function textOf(name: string): string {
  return readFileSync(assetPath(name), 'utf8');
}
