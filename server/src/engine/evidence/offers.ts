import { commandLine } from '../run/command-line';
import type { NextAction } from '../run/effects';
import type { CollectorChanges } from './amendment';
import type { Offer, Result } from './view';

type Action = Offer['action'];
type Setting = keyof CollectorChanges;

/** Begins one of gateproof's own commands or flags, which only a terminal can take. */
const FOR_A_TERMINAL =
  /`(?:gateproof [a-z]|--(?:allow|armed|connect|interpreter|mode|network|no-isolate|ok-exit|read|stdin|timeout)\b)/;

/** The command's advice names flags. This says the same to someone who has a button. */
const ADVICE: Readonly<Record<Exclude<Action['kind'], 'setting'>, string>> = {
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

/** By reason, the same for a result that names no action. */
const PLAIN_ADVICE: Readonly<Partial<Record<string, string>>> = {
  'changed-files': ADVICE.allow,
  'needs-outside': 'The sandbox cannot let that through. Give it a mock, or skip that step.',
  'timed-out': ADVICE.timeout,
  'watched-path-changed':
    'Make the suite work in a temporary folder. If it ran without a sandbox, check that path and restore it if need be.',
  unrecognised:
    "Let the suite print its runner's own summary, or end a suite of your own with the line `N passed, N failed`.",
};

const SETTING_TITLES: Readonly<Record<Setting, string>> = {
  markers: "Name the Guard's Markers",
  constant: 'Name the Constant',
  interpreter: 'Choose the Interpreter',
  args: 'Give It Arguments',
  suite: "Edit the Suite's Command",
};

interface Outcome {
  readonly reason: string;
  readonly actions?: readonly NextAction[] | undefined;
  /** The advice for this very run, where it has any. */
  readonly nextStep?: string | undefined;
}

/** What to do next. `remedy` is the reason's own, and `more` are the steps that only the editor has. */
export function nextSteps(
  { reason, actions = [], nextStep }: Outcome,
  remedy: string | undefined,
  more: readonly Action[] = [],
): Pick<Result, 'advice' | 'offers'> {
  const needsDoctor = ['sandbox-failed', 'second-route', 'guard-unconfirmed'].includes(reason);
  const all: Action[] = [...actions, ...more, ...(needsDoctor ? [{ kind: 'doctor' as const }] : [])];
  const [first] = all;
  const general = PLAIN_ADVICE[reason] ?? (remedy && withoutFlags(remedy));
  const forButton = !first || first.kind === 'setting' || reason === 'second-route' ? general : ADVICE[first.kind];
  return {
    // Backticks mark the flag or the setting that a button stands for.
    advice: nextStep && !nextStep.includes('`') ? nextStep : forButton,
    offers: all.map((action) => ({
      title: titleOf(action),
      action,
      ...(action.kind === 'arm' && action.command && { line: commandLine(action.command, action.env) }),
    })),
  };
}

export function settingOffer(name: Setting): Offer {
  return { title: SETTING_TITLES[name], action: { kind: 'setting', name } };
}

/** Leaves out the sentences that tell what to type in a terminal. */
export function withoutFlags(text: string): string {
  return text
    .split(/(?<=\.) (?=[A-Z])/)
    .filter((sentence) => !FOR_A_TERMINAL.test(sentence))
    .join(' ');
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
    case 'setting':
      return SETTING_TITLES[action.name];
    case 'doctor':
      return 'Run Doctor';
    case 'no-sandbox':
      return 'Run Without a Sandbox';
  }
}
