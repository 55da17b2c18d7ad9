import type { RehearsalRun, RehearsalSettings } from '../ledger/rehearsal';
import { isDryVariable } from './next-steps';
import { uncheckedServices } from '../run/outside';

/** What a reader should know besides the verdict. `inherited` are the names in our own environment. */
export function notesOn(
  settings: RehearsalSettings,
  runs: readonly RehearsalRun[],
  inherited: readonly string[],
): string[] {
  const [safe, armed] = runs;
  const operator = settings.armed?.find((word) => /^(?:&&|\|\|?|>>?|<)$/.test(word));
  const dry = armed && inherited.find((name) => isDryVariable(name) && !(name in settings.armedEnv));
  const unchecked = safe && uncheckedServices(safe).join(', ');
  const isMadeUp = safe?.requests.some(({ outcome }) => outcome === 'held' || outcome === 'rolled-back');
  return [
    unchecked && `The traffic to ${unchecked} was real and unchecked.`,
    isMadeUp && 'Each held write got a made-up answer, so the run may then have gone another way than it really would.',
    safe?.suite?.passed === false && 'Some tests failed. The verdict is only about what the suite changed.',
    operator && `No shell runs the armed command, so \`${operator}\` was one of its arguments. Put it in \`bash -c\`.`,
    dry && `${dry} is set in your own environment, so the armed run had it too.`,
  ]
    .filter((note) => typeof note === 'string')
    .filter(Boolean);
}
