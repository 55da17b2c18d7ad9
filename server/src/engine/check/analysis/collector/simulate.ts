import { programOf } from '../../syntax/shell/program/lower';
import { isPython, type ParsedFile } from '../../syntax/parsed-file';
import { simulatePython } from './python/statements';
import type { Simulation, Trace } from './simulation';
import { simulateShell } from './shell/commands';

/** Follows a collector's source on paper. Nothing is executed. */
export function simulate(subject: ParsedFile, run: Simulation): Trace {
  return isPython(subject) ? simulatePython(subject, run) : simulateShell(programOf(subject), run);
}
