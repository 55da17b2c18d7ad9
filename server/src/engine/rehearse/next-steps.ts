import type { Rehearsal, RehearsalRun, RehearsalSettings } from '../ledger/rehearsal';
import type { Hindrance, NextAction } from '../run/effects';
import { allowAction, flagsFor, serviceActions, type OtherNames } from '../run/next-actions';
import { hindranceOf } from '../run/outside';

/** A setting is spelled as a flag for a command, and as a key for an entry of the project file. */
export type Origin = 'command' | 'entry';

/** The same advice in words and as data. */
export type Advice = Pick<Rehearsal, 'nextStep' | 'actions'>;

const DRY_FLAG = /^--(?:dry-?run|dry|no-?op|no-act|simulate|pretend|preview|what-?if|check)(?:=.*)?$/i;
const DRY_VARIABLE = /(?:^|_)(?:DRY(?:RUN)?|NO_?OP)(?:_|$)/i;
const FIRST_SHELL_CODE = 126;

const MEND: Advice = { nextStep: 'Mend what its output shows, and rehearse again.', actions: [{ kind: 'edit' }] };
const ANSWER: Advice = {
  nextStep: 'Put the answers in a file and add `--stdin FILE`, or give the flag that skips its questions.',
  actions: [{ kind: 'answer' }],
};

/** What to add or change, exactly, so that the next rehearsal can decide. */
export class NextSteps {
  constructor(
    private readonly settings: RehearsalSettings,
    private readonly origin: Origin,
  ) {}

  afterChanges({ changes }: RehearsalRun, show: (path: string) => string, otherNames?: OtherNames): Advice {
    const mend = 'Skip that write in a dry run, or point a test at a temporary folder.';
    const actions = allowAction(changes, show, otherNames);
    return actions.length > 0
      ? { nextStep: `${mend} If it is harmless, ${this.add(actions)}`, actions }
      : { nextStep: mend };
  }

  afterHindrance({ kind, exitCode }: Hindrance, run: RehearsalRun): Advice {
    switch (kind) {
      case 'over-limit':
        return { nextStep: 'Rehearse it on less data.' };
      case 'timed-out': {
        const actions: NextAction[] = [{ kind: 'timeout', seconds: Math.ceil(this.settings.timeoutSeconds * 3) }];
        return {
          nextStep: `If it only needs longer, ${this.add(actions)}. If it leaves a server running, have it stop that.`,
          actions,
        };
      }
      case 'needs-outside':
        return this.services(run);
      case 'prompt':
        return ANSWER;
      case 'unfinished':
        return MEND;
      case 'step-failed':
        return this.afterFailure({ exitCode: exitCode ?? null });
      case 'service':
        return { nextStep: 'Check that the service is up and that its certificate is trusted, and rehearse again.' };
      case 'sandbox': {
        if (this.settings.armed || !run.requests.some(({ inDoubt }) => inDoubt)) return {};
        const { actions } = this.arm(run);
        const flag = this.origin === 'entry' ? '`"armed"`' : '`--armed`';
        return { nextStep: `Name the real command with ${flag}. If only that one commits, the guard held.`, actions };
      }
    }
  }

  afterFailure({ exitCode }: Pick<RehearsalRun, 'exitCode'>): Advice {
    const code = exitCode ?? FIRST_SHELL_CODE;
    if (code >= FIRST_SHELL_CODE) return MEND;
    const accept: NextAction = { kind: 'ok-exit', code };
    const nextStep = `It may have stopped early. If exit ${code} means that it ran to its end, ${this.add([accept])}.`;
    return { nextStep, actions: [accept, { kind: 'edit' }] };
  }

  arm({ suite }: RehearsalRun): Advice {
    if (suite) return {};
    const { safe, env } = this.settings;
    const command = safe.filter((word, at, all) => at === 0 || !holdsBack(word, all[at + 1]));
    const isGuarded = command.length < safe.length || Object.keys(env).some(isDryVariable);
    const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !isDryVariable(name)));
    const actions: NextAction[] = [{ kind: 'arm', ...(isGuarded && { command, env: kept }) }];
    const how = isGuarded
      ? this.add(actions)
      : `name the real command with ${this.origin === 'entry' ? '`"armed"`' : '`--armed`'}`;
    return {
      nextStep: `With no armed run this shows less: a dry run with nothing to do looks the same. To show more, ${how}.`,
      actions,
    };
  }

  afterIdleArmedRun(armed: RehearsalRun): Advice {
    const hindrance = hindranceOf(armed);
    if (hindrance) {
      const { nextStep = hindrance.detail, actions } = this.afterHindrance(hindrance, armed);
      return { nextStep, actions };
    }
    const nextStep =
      armed.exitCode === 0
        ? 'Check that the armed command turns the safety off, and give it something to do.'
        : "Mend the error in the armed run's output, and rehearse again.";
    return { nextStep, actions: [{ kind: 'arm' }] };
  }

  private services(run: RehearsalRun): Advice {
    const all = serviceActions(run);
    const reads = all.filter(({ kind }) => kind === 'read');
    if (reads.length > 0)
      return { nextStep: `To let its reads through and hold its writes back, ${this.add(reads)}.`, actions: reads };
    if (all.length === 0 || run.name === 'armed')
      return { nextStep: 'The sandbox cannot let that through. Give it a mock, or skip that step.' };
    return {
      nextStep: `Its traffic cannot be read. If that is a test service, add \`${flagsFor(all)}\`: the traffic is then real.`,
      actions: all,
    };
  }

  /** The actions are of one kind. */
  private add(actions: readonly NextAction[]): string {
    const setting = this.origin === 'entry' ? this.settingFor(actions) : undefined;
    return setting
      ? `set \`"${setting[0]}": ${JSON.stringify(setting[1])}\` in its entry`
      : `add \`${flagsFor(actions)}\``;
  }

  private settingFor(actions: readonly NextAction[]): [key: string, value: unknown] | undefined {
    const [first] = actions;
    const { allow, okExit, read = [] } = this.settings;
    if (first?.kind === 'arm') return ['armed', first.command];
    if (first?.kind === 'ok-exit') return ['okExit', [...okExit, first.code]];
    if (first?.kind === 'timeout') return ['timeoutSeconds', first.seconds];
    if (first?.kind === 'allow') return ['allow', [...allow, ...first.globs]];
    if (first?.kind !== 'read') return undefined;
    return ['read', [...read, ...actions.flatMap((action) => (action.kind === 'read' ? action.service : []))]];
  }
}

/** Before a number, `-n` is a count. */
function holdsBack(word: string, next = ''): boolean {
  return DRY_FLAG.test(word) || (word === '-n' && !/^(?:\d+|auto)$/.test(next));
}

export function isDryVariable(name: string): boolean {
  return DRY_VARIABLE.test(name);
}
