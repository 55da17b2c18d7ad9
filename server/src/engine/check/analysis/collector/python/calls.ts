import type { Span } from '../../../../text/span';
import { flagIdentifier } from '../markers';
import type { PythonState } from './state';
import { callFunction, callTextMethod, environmentKey } from './library';
import { isFlag, list, NONE, text, textOf, UNKNOWN, type Arguments, type Value } from './values';
import { effectsOfFunction, effectsOfMethod, type FileEffect } from './writes';

const EXITS = /^(sys\.exit|exit|quit|os\._exit|os\.abort|os\.exec\w+)$/;
/** Imported helpers whose names say that they do not return. */
const LIKELY_EXITS = /(^|[._])(die|fail|fatal|abort|bail|refuse|exit|usage)(_|$)/;
const OUTPUT = /^(print|debug|info|warning|warn|error|exception|critical|log|echo|secho|write|dumps?)$/;
const PARSER: Value = { kind: 'external', name: 'parser' };

/** The deploy flag as an identifier, such as `deploy`. */
export function flagName({ machine }: PythonState): string {
  return flagIdentifier(machine.run.settings.deployFlag).toLowerCase();
}

/** Calls something imported or built in. */
export function callExternal(python: PythonState, name: string, call: Arguments, span: Span): Value {
  const { machine, options } = python;
  const [first, second] = call.args;
  if (EXITS.test(name) || name === 'parser.error' || name === 'parser.exit') {
    machine.flow = 'exit';
    return NONE;
  }
  if (/^(argparse\.ArgumentParser|optparse\.OptionParser|parser\.add_\w*group)$/.test(name)) return PARSER;
  if (/^(parser\.add_(argument|option)|click\.option)$/.test(name)) options.declare(call, span);
  else if (name === 'parser.set_defaults') options.setDefaults(call);
  else if (name === 'parser.parse_args') return options.parse();
  else if (name === 'parser.parse_known_args') return list([options.parse(), UNKNOWN]);
  else if (name === 'argparse.FileType') return { kind: 'record', fields: new Map([['mode', first ?? text('r')]]) };
  else {
    const result = callFunction(name, call, machine);
    if (name === 'os.environ.setdefault' && second) machine.set(environmentKey(textOf(first) ?? ''), result);
    if (/\bload_dotenv$|^os\.environ\.(update|pop|clear)$/.test(name)) machine.forgetEnvironment();
    return result ?? callUnread(python, name, call, effectsOfFunction(name, call), span);
  }
  return NONE;
}

export function callMethod(python: PythonState, receiver: Value, name: string, call: Arguments, span: Span): Value {
  const key = textOf(call.args[0]);
  if (receiver.kind === 'record' && name === 'get' && key) return receiver.fields.get(key) ?? call.args[1] ?? NONE;
  const result = receiver.kind === 'text' ? callTextMethod(receiver.text, name, call, python.machine) : undefined;
  return result ?? callUnread(python, name, call, effectsOfMethod(receiver, name, call), span);
}

function callUnread(
  python: PythonState,
  name: string,
  call: Arguments,
  effects: readonly FileEffect[],
  span: Span,
): Value {
  const { machine } = python;
  for (const { target, effect } of effects) machine.noteWrite(textOf(target), span, effect);
  python.risks++;
  const canGuard = (value: Value): boolean =>
    isFlag(value) ||
    value.kind === 'function' ||
    (value.kind === 'record' && value.isOptions === true) ||
    textOf(value) === machine.run.settings.deployFlag;
  const isOutput = OUTPUT.test(name.slice(name.lastIndexOf('.') + 1));
  const soundsLikeGuard = LIKELY_EXITS.test(name) || name.includes('guard') || name.includes(flagName(python));
  if (!isOutput && (soundsLikeGuard || [...call.args, ...call.keywords.values()].some(canGuard))) machine.doubt();
  return UNKNOWN;
}
