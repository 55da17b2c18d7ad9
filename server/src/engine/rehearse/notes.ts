import type { RehearsalRun, RehearsalSettings } from '../ledger/rehearsal';
import { isDryVariable } from './next-steps';

/** What a reader should know besides the verdict. `inherited` are the names in our own environment. */
export function notesOn(
  settings: RehearsalSettings,
  runs: readonly RehearsalRun[],
  { inherited, seesHiddenFaults }: { readonly inherited: readonly string[]; readonly seesHiddenFaults: boolean },
): string[] {
  const [safe, armed] = runs;
  const operator = settings.armed?.find((word) => /^(?:&&|\|\|?|>>?|<)$/.test(word));
  const dry = armed && inherited.find((name) => isDryVariable(name) && !(name in settings.armedEnv));
  return [
    settings.network && safe && 'The safe run had the real network, so whatever it sent was really sent.',
    safe?.suite?.passed === false && 'Some tests failed. The verdict is only about what the suite changed.',
    !seesHiddenFaults &&
      safe?.changes.length === 0 &&
      'Without strace, a folder rename that the sandbox fails and the script ignores goes unseen. Install it to be sure.',
    operator && `No shell runs the armed command, so \`${operator}\` was one of its arguments. Put it in \`bash -c\`.`,
    dry && `${dry} is set in your own environment, so the armed run had it too.`,
  ].filter((note) => typeof note === 'string');
}
