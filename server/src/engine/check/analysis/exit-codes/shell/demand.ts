import type { Block, Command } from '../../../syntax/shell/program/ast';
import { blocksOf, findAll, nameOf, ownParts } from '../../../syntax/shell/program/walk';
import { programName } from '../runners';
import { callsClassifier, sketch } from './effects';

/** Who takes a command's status: nobody, `set -e` or the end of the script, or code that asks for it. */
export type Demand = 'none' | 'implicit' | 'explicit';

/** Last stages that fail when the tests in their input did. */
const JUDGES = /^(tap-\w+|tap|faucet|gotestfmt|tparse)$/;

/** What a command asks of the status before it; undefined when it does not look. */
export function demandOf(command: Command | undefined): Demand | undefined {
  if (!command || command.kind === 'function') return undefined;
  const parts = ownParts(command);
  const reads = (names: RegExp): boolean => parts.some((part) => part.kind === 'variable' && names.test(part.name));
  if (reads(/^pipestatus$/i)) return 'none';
  const isBareExit = command.kind === 'simple' && command.words.length === 1 && /^(exit|return)$/.test(nameOf(command));
  if (isBareExit || reads(/^\?$/)) return 'explicit';
  const substitution = parts.find((part) => part.kind === 'substitution');
  return demandOf((substitution?.body ?? blocksOf(command)[0])?.[0]);
}

/** Whether any of these commands decides from a run's output, so that its status is the one that is meant. */
export function judgesOutput(commands: Block): boolean {
  return findAll(commands, 'simple').some((command) => {
    const name = programName(nameOf(command));
    const options = command.words.map(sketch);
    const isQuietGrep = /^e?grep$/.test(name) && options.some((option) => /^-[a-zA-Z]{0,6}q|^--quiet/.test(option));
    return isQuietGrep || JUDGES.test(name) || options.includes('-set-exit-code') || callsClassifier(command);
  });
}
