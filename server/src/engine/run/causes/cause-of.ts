import type { Cause } from '../effects';
import type { Place } from './events';
import type { ScriptLines } from './script-lines';
import { joined, type Act } from './trace';

const MOST_CALLERS = 8;

/** `linesOf` reads a file that is a shell script. A script that the run itself wrote does not exist for the reader. */
export function causeOf(
  act: Act,
  linesOf: (file: string) => ScriptLines | undefined,
  exists: (file: string) => boolean,
): Cause | undefined {
  const { places, test } = joined(act.own, act.outer);
  const all = (redirectOf(act, linesOf) ?? places.map((place) => startOf(place, linesOf))).filter(({ path }) =>
    exists(path),
  );
  const [innermost, ...callers] = all.filter(
    ({ path, line }, index) => path !== all[index - 1]?.path || line !== all[index - 1]?.line,
  );
  return (
    innermost && {
      ...innermost,
      ...(test && { test }),
      ...(callers.length > 0 && { callers: callers.slice(0, MOST_CALLERS) }),
    }
  );
}

function startOf({ path, line }: Place, linesOf: (file: string) => ScriptLines | undefined): Place {
  return { path, line: linesOf(path)?.startOfCommand(line) ?? line };
}

/** Where the file was opened for a whole loop or group, that redirect and its callers. */
function redirectOf(
  { own, before, outer }: Act,
  linesOf: (file: string) => ScriptLines | undefined,
): Place[] | undefined {
  const [to, ...callers] = before?.stack.places ?? [];
  if (!before || !to) return undefined;
  // The command before may have ended in a function that was called from here.
  const from = own?.places.at(-1 - callers.length);
  const line = linesOf(to.path)
    ?.redirectsEntered(from?.path === to.path ? from.line : undefined, to.line)
    .at(-1 - before.opens);
  if (line === undefined) return undefined;
  return [{ path: to.path, line }, ...[...callers, ...outer.places].map((place) => startOf(place, linesOf))];
}
