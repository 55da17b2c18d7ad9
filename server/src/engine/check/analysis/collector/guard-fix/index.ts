import { isPython, type ParsedFile } from '../../../syntax/parsed-file';
import type { Span } from '../../../../text/span';
import type { Guard, GuardSettings } from './guard';
import { pythonGuard } from './python';
import { shellGuard } from './shell';

/** A guard that suits the collector's way of reading its arguments, where that way is known. */
export function guardFor(
  subject: ParsedFile,
  settings: GuardSettings,
  assignments: readonly Span[],
): Guard | undefined {
  // The names go into source text as they are.
  const arePlain =
    [settings.deployFlag, settings.outFlag].every((flag) => /^-[\w-]+$/.test(flag)) && /^\w+$/.test(settings.constant);
  if (!arePlain || assignments.length === 0) return undefined;
  return isPython(subject) ? pythonGuard(subject, settings, assignments) : shellGuard(subject, settings, assignments);
}
