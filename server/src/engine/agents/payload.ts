import { messageOf, UsageError } from '../errors';
import { kindOfInterpreter } from '../check/kind';

export interface HookCommand {
  readonly text: string;
  /** Where the agent will run it. */
  readonly cwd?: string;
}

/** Some agents send every tool's input to every hook, and an editing tool may have a `command` too. */
const SHELL_TOOL = /bash|(?<!power)shell|terminal|exec|command|^monitor$/i;

/** The shell text in a coding agent's payload, or `undefined` when its tool runs none. */
export function commandIn(payload: string, isWindows: boolean): HookCommand | undefined {
  const json = parse(payload);
  const tool = field(json, 'tool_name') ?? field(json, 'toolName');
  if (typeof tool === 'string' && !SHELL_TOOL.test(tool)) return undefined;
  // Copilot may send the arguments as a string of JSON, and Cursor puts the command at the top.
  const input = field(json, 'tool_input') ?? field(json, 'toolArgs') ?? json;
  const command = field(typeof input === 'string' && input !== json ? parse(input) : input, 'command');
  if (isWindows && !Array.isArray(command) && !namesBash(json)) return undefined;
  const text = Array.isArray(command) ? scriptArgument(command) : command;
  if (typeof text !== 'string' || text.trim() === '' || text.startsWith('*** Begin Patch')) return undefined;
  const folders = [field(json, 'cwd'), field(field(json, 'workspace_roots'), '0')];
  return { text, cwd: folders.filter((folder) => typeof folder === 'string').find((folder) => folder !== '') };
}

/**
 * On Windows most agents run PowerShell, and Copilot and Codex call it `Bash`. Claude Code's is Git Bash: its input
 * has neither Copilot's `timestamp` nor Codex's `turn_id`.
 */
function namesBash(json: unknown): boolean {
  if (field(json, 'toolName') === 'bash') return true;
  const isClaudes =
    field(json, 'tool_input') !== undefined &&
    ['timestamp', 'turn_id'].every((name) => field(json, name) === undefined);
  const tool = field(json, 'tool_name') ?? 'Bash';
  return isClaudes && (tool === 'Bash' || tool === 'Monitor');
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
