import type { FailureCause } from './classification';
import { unreachableIn } from './unreachable';

const FULL_DISK =
  /[Nn]o space left on device|\bENOSPC\b|[Dd]isk quota exceeded|\bEDQUOT\b|database or disk is full|not enough space on the disk/;

const MISSING_LIBRARY =
  /: cannot open shared object file|error while loading shared libraries: |Library not loaded: |DLL load failed|\bdlopen\(.{1,1000}(?:image not found|no such file)|\bUnsatisfiedLinkError: |Host system is missing dependencies/;
const MISSING_PROGRAM =
  /\bspawn(?:Sync)? \S{1,500} ENOENT\b|: executable file not found in [$%]PATH|sh: (?:line )?\d{1,6}: \S{1,200}: not found$|\S: command not found$|is not recognized as an internal or external command|\benv: .{1,100}: No such file or directory$|\bexit status 127\.?$|failed with status 127$|Cannot run program "|Can't exec "|Executable doesn't exist at /;
const MISSING_PLUGIN = /^(?:Failed: )?async def function(?:s are|s? )/;

/** An assertion that quotes one of these errors is still an assertion. */
const ASSERTION = /^[\w.]{0,60}Assertion\w{0,20}\b|^assert\b|^(?:Error: )?expect\(|^Failed: DID NOT|^assertion\b/;

/** These assertions fail because some other error was raised, and pass its words on. */
const PASSES_ON = /\b(?:got unwanted|Got unwanted|Rejected to value:|promise rejected ")/;

/** Whether a line of an error, whose first line is `statement`, shows a service that is down or a port in use. */
export function showsUnreachable(text: string, statement = text): boolean {
  return (!ASSERTION.test(statement) || PASSES_ON.test(text)) && unreachableIn(text) !== undefined;
}

/** What an error of any language shows of the machine that the tests ran on. */
export function machineCause(statement: string): FailureCause | undefined {
  if (showsUnreachable(statement)) return 'setup-error';
  if (ASSERTION.test(statement)) return undefined;
  if (FULL_DISK.test(statement)) return 'setup-error';
  return [MISSING_LIBRARY, MISSING_PROGRAM, MISSING_PLUGIN].some((pattern) => pattern.test(statement))
    ? 'missing-dependency'
    : undefined;
}
