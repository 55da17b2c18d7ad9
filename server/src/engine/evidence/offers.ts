import { commandLine } from '../run/command-line';
import type { NextAction } from '../run/effects';
import type { Offer, Result } from './view';

type Action = Offer['action'];

/** The command's advice names flags. This says the same to someone who has a button. */
const ADVICE: Readonly<Record<Action['kind'], string>> = {
  arm: 'A dry run with nothing to do looks like a good one. Name the real command, and give it something to do.',
  'ok-exit':
    'It may have stopped early. Read its output, and accept the exit code only if that means "ran to its end".',
  timeout: 'Give it longer if that is all it needs. If it leaves a server running, have it stop that.',
  allow: 'Put that step behind the switch, or point a test at a temporary folder. If it is harmless, allow the path.',
  read: 'Let its reads through. Its writes are still held back.',
  connect: 'Give it a mock, or skip that step. If that is a test service, it can be used for real.',
  answer: 'It seems to ask a question, and got no input.',
  edit: 'Mend the error in its output, or the command, and run it again.',
  doctor: 'Doctor says how to get the sandbox working on this machine.',
  'no-sandbox': 'Get the sandbox working, as Doctor describes. Without one, whatever the suite changes is real.',
};

/** What to do next. `otherwise` is the advice where no button helps. */
export function nextSteps(
  { reason, actions = [] }: { readonly reason: string; readonly actions?: readonly NextAction[] | undefined },
  otherwise: string | undefined,
  first: readonly Action[] = [],
): Pick<Result, 'advice' | 'offers'> {
  const all: Action[] = [...first, ...actions, ...(reason === 'sandbox-failed' ? [{ kind: 'doctor' as const }] : [])];
  return {
    advice: all[0] ? ADVICE[all[0].kind] : otherwise,
    offers: all.map((action) => ({
      title: titleOf(action),
      action,
      ...(action.kind === 'arm' && action.command && { line: commandLine(action.command, action.env) }),
    })),
  };
}

function titleOf(action: Action): string {
  switch (action.kind) {
    case 'arm':
      return 'Name the Armed Run';
    case 'ok-exit':
      return `Accept Exit Code ${action.code}`;
    case 'timeout':
      return `Give It ${action.seconds} Seconds`;
    case 'allow':
      return action.globs.length > 1 ? 'Allow These Paths' : 'Allow This Path';
    case 'read':
      return `Let It Read ${action.service}`;
    case 'connect':
      return `Really Connect to ${action.service}`;
    case 'answer':
      return 'Answer the Prompt';
    case 'edit':
      return 'Edit the Command';
    case 'doctor':
      return 'Run Doctor';
    case 'no-sandbox':
      return 'Run Without a Sandbox';
  }
}
