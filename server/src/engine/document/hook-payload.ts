import { messageOf, UsageError } from '../errors';
import { kindOfInterpreter } from './kind';

export interface HookCommand {
  readonly text: string;
  /** Where the agent will run it. */
  readonly cwd?: string;
}

/** The shell text in a coding agent's payload, or `undefined` when its tool runs none. */
export function commandIn(payload: string): HookCommand | undefined {
  const json = parse(payload);
  const command = field(field(json, 'tool_input'), 'command');
  const text = Array.isArray(command) ? scriptArgument(command) : command;
  const cwd = field(json, 'cwd');
  return typeof text === 'string' && text.trim() !== ''
    ? { text, cwd: typeof cwd === 'string' ? cwd : undefined }
    : undefined;
}

function parse(payload: string): unknown {
  try {
    return JSON.parse(payload);
  } catch (error) {
    throw new UsageError(`The hook expects JSON on standard input: ${messageOf(error)}.`);
  }
}

function field(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
}

/** Some agents send the arguments themselves, as in `["bash", "-lc", "…"]`. */
function scriptArgument(words: readonly unknown[]): unknown {
  if (kindOfInterpreter(String(words[0]))?.language !== 'shell') return undefined;
  const flag = words.findIndex((word) => typeof word === 'string' && /^-[a-z]{0,8}c[a-z]{0,8}$/.test(word));
  return flag < 0 ? undefined : words[flag + 1];
}
