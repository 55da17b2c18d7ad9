import type { NodeOf } from '../../../syntax/python/ast';
import { HOLE, SOME_TEST_COMMAND } from '../runners';
import { runOfScript, runOfWords } from '../shell/commands';
import type { TestRun } from '../use';
import { list, OUTPUT, type Value } from './values';

export interface Launch {
  readonly run: TestRun;
  readonly result: Value;
  /** Whether a non-zero exit raises an exception. */
  readonly raises: boolean;
}

const GIVES_CODE = /^(subprocess\.(call|check_call)|os\.system)$/;
const ALWAYS_SHELL = /^(os\.system|subprocess\.get(status)?output|asyncio\.(subprocess\.)?create_subprocess_shell)$/;
/** Functions from elsewhere whose names say that they run what they are given. */
const LAUNCHERS = /(^|[._])(run|exec|execute|call|sh|shell|bash|cmd|command|popen|spawn|check_output)(_\w+)?$/i;

/** The test run that a call starts. `name` is the callee's full name. */
export function launchOf(name: string, call: NodeOf<'call'>, args: readonly (Value | undefined)[]): Launch | undefined {
  const isTrue = (keyword: string): boolean => {
    const value = call.keywords.get(keyword);
    return value !== undefined && !(value.kind === 'constant' && !value.value);
  };
  if (name === 'pytest.main') {
    const run = runOfWords(['pytest', ...wordsOf(args[0])], call);
    return run && { run, result: { kind: 'code', run }, raises: false };
  }
  const isStandard = /^(subprocess|os|asyncio)\./.test(name);
  if (!LAUNCHERS.test(name) && !ALWAYS_SHELL.test(name) && !name.endsWith('create_subprocess_exec')) return undefined;
  const command = name.endsWith('create_subprocess_exec') ? list(args) : args[0];
  let run: TestRun | undefined;
  if (command?.kind === 'list') run = runOfWords(wordsOf(command), call);
  else if (command?.kind === 'text') {
    const usesShell = isTrue('shell') || ALWAYS_SHELL.test(name);
    run = runOfScript(command.text, call);
    // Another library's helper may set pipefail, and without a shell `|` is only an argument.
    if (run?.maskedBy !== undefined && !usesShell) return undefined;
  }
  if (!run) return undefined;
  const raises = name.startsWith('subprocess.check_') || isTrue('check');
  return { run, raises, result: isStandard ? resultOf(name, run) : { kind: 'process', run } };
}

/** Splits a command line as `shlex.split` does, well enough to find the runner. */
export function splitCommand(line: string): Value {
  const words = line.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
  return list(words.map((word) => ({ kind: 'text', text: word.replace(/^(["'])([^]*)\1$/, '$2') })));
}

export function wordsOf(value: Value | undefined): string[] {
  if (value?.kind === 'text' && value.text === SOME_TEST_COMMAND) return [value.text];
  return value?.kind === 'list' ? value.items.map((item) => (item?.kind === 'text' ? item.text : HOLE)) : [HOLE];
}

function resultOf(name: string, run: TestRun): Value {
  if (GIVES_CODE.test(name)) return { kind: 'code', run };
  if (name === 'subprocess.getstatusoutput') return list([{ kind: 'code', run }, OUTPUT]);
  return /output$|^os\.popen$/.test(name) ? OUTPUT : { kind: 'process', run };
}
