import type { RehearsalRun, RehearsalSettings } from '../ledger/rehearsal';
import { commandLine } from '../run/command-line';

/** A setting is spelled as a flag for a command, and as a key for an entry of the project file. */
export type Origin = 'command' | 'entry';

export interface NextSteps {
  moreTime(): string;
  network(safe: RehearsalRun): string;
  afterFailure(safe: RehearsalRun): string;
  arm(safe: RehearsalRun): string | undefined;
  afterIdleArmedRun(armed: RehearsalRun): string;
}

const DRY_FLAG = /^--(?:dry-?run|dry|no-?op|no-act|simulate|pretend|preview|what-?if|check)(?:=.*)?$/i;
const DRY_VARIABLE = /(?:^|_)(?:DRY(?:RUN)?|NO_?OP)(?:_|$)/i;
const CRASH = /^Traceback \(most recent call last\)|^\s+at .+:\d+:\d+\)?$|^panic: |: unbound variable$/m;
const WANTS_INPUT = /EOFError|\[y\/n\]|\(y(?:es)?\/no?\)/i;
const FIRST_SHELL_CODE = 126;

/** What to add or change, exactly, so that the next rehearsal can decide. */
export function nextSteps(settings: RehearsalSettings, origin: Origin): NextSteps {
  const add = (flag: string, key: string, value: unknown): string =>
    origin === 'entry' ? `set \`"${key}": ${JSON.stringify(value)}\` in its entry` : `add \`${flag}\``;
  const longer = Math.ceil(settings.timeoutSeconds * 3);
  const moreTime = (): string =>
    `If it only needs longer, ${add(`--timeout ${longer}`, 'timeoutSeconds', longer)}. If it leaves a server running, have it stop that.`;
  const answer = ({ stdoutTail, stderrTail }: RehearsalRun): string | undefined =>
    settings.stdin === undefined && WANTS_INPUT.test(stdoutTail + stderrTail)
      ? 'It seems to ask a question, and got no input. Put the answer in a file and add `--stdin FILE`.'
      : undefined;

  return {
    moreTime,
    network: ({ connections }) =>
      settings.network && connections > 0
        ? 'It needs a socket of this machine, which the sandbox never opens.'
        : 'If you trust its requests to change nothing, add `--network`. They are then really sent.',
    afterFailure(safe) {
      const code = safe.exitCode ?? FIRST_SHELL_CODE;
      const mend = 'Mend the error in its output, and rehearse again.';
      if (code >= FIRST_SHELL_CODE || CRASH.test(safe.stderrTail)) return answer(safe) ?? mend;
      const accept = add(`--ok-exit ${code}`, 'okExit', [...settings.okExit, code]);
      return answer(safe) ?? `It may have stopped early. If exit ${code} means that it ran to its end, ${accept}.`;
    },
    arm({ suite }) {
      if (suite) return undefined;
      const words = settings.safe.filter((word, at, all) => at === 0 || !holdsBack(word, all[at + 1]));
      const isGuarded = words.length < settings.safe.length || Object.keys(settings.env).some(isDryVariable);
      const kept = Object.fromEntries(Object.entries(settings.env).filter(([name]) => !isDryVariable(name)));
      const how = isGuarded
        ? add(commandLine(['--armed', commandLine(words, kept)]), 'armed', words)
        : `name the real command with ${origin === 'entry' ? '`"armed"`' : '`--armed`'}`;
      return `With no armed run this shows less: a dry run with nothing to do looks the same. To show more, ${how}.`;
    },
    afterIdleArmedRun(armed) {
      if (armed.timedOut) return moreTime();
      if (armed.connections > 0 || armed.calls.length > 0) {
        return 'The armed run needs the network, which it never gets. Leave it out to judge the safe run alone.';
      }
      const advice =
        armed.exitCode === 0
          ? 'Check that the armed command turns the safety off, and give it something to do.'
          : "Mend the error in the armed run's output, and rehearse again.";
      return armed.faults[0] ?? answer(armed) ?? advice;
    },
  };
}

/** Before a number, `-n` is a count. */
function holdsBack(word: string, next = ''): boolean {
  return DRY_FLAG.test(word) || (word === '-n' && !/^(?:\d+|auto)$/.test(next));
}

export function isDryVariable(name: string): boolean {
  return DRY_VARIABLE.test(name);
}
