import posix from 'node:path/posix';
import type { Machine } from '../machine';
import { expandHome, isAbsolute, joinPaths, normalize } from '../paths';
import { fillFields } from './operators';
import * as values from './values';
import {
  allTexts,
  constant,
  list,
  NONE,
  path,
  shown,
  text,
  textOf,
  UNKNOWN,
  type Arguments,
  type Value,
} from './values';

// The parts of Python's standard library that paths are built with. Undefined means "not one of them".

export function externalValue(name: string, machine: Machine<Value>): Value {
  const { surroundings, args } = machine.run;
  if (name === 'sys.argv') return list([surroundings.file, ...args].map(text));
  const known = { 'os.sep': '/', 'os.path.sep': '/', 'os.pardir': '..', 'os.path.pardir': '..', 'os.curdir': '.' };
  const value = new Map(Object.entries(known)).get(name);
  return value === undefined ? { kind: 'external', name } : text(value);
}

export function pathAttribute(receiver: string, name: string): Value {
  const { name: stem, ext } = posix.parse(receiver);
  switch (name) {
    case 'parent':
      return path(posix.dirname(receiver));
    case 'parents': {
      const parents: Value[] = [];
      for (let below = receiver; posix.dirname(below) !== below; below = posix.dirname(below)) {
        parents.push(path(posix.dirname(below)));
      }
      return list(parents);
    }
    case 'name':
      return text(stem + ext);
    case 'stem':
      return text(stem);
    case 'suffix':
      return text(ext);
    default:
      return UNKNOWN;
  }
}

export function callFunction(name: string, call: Arguments, machine: Machine<Value>): Value | undefined {
  const { args, keywords } = call;
  const { home, environment } = machine.run.surroundings;
  const [first = UNKNOWN] = args;
  const texts = allTexts(args);
  const pathFunction = /^(?:os\.path|posixpath)\.(\w+)$/.exec(name)?.[1];
  if (pathFunction) return texts ? callPathFunction(pathFunction, texts, machine) : undefined;
  switch (name.replace(/^pathlib\.(Pure)?(Posix)?Path\b/, 'Path')) {
    case 'Path':
      return path(texts && joinPaths(texts));
    case 'Path.home':
      return path(home);
    case 'Path.cwd':
      return path(machine.folder);
    case 'os.getcwd':
      return text(machine.folder);
    case 'os.chdir':
      machine.folder = machine.resolve(textOf(first));
      return NONE;
    case 'str':
    case 'os.fspath':
    case 'os.fsdecode':
      return text(shown(first));
    case 'bool':
      return first.kind === 'constant' ? first : constant(values.truthOf(first));
    case 'len':
      return constant(first.kind === 'list' ? first.items.length : undefined);
    case 'list':
    case 'tuple':
    case 'set':
      return first.kind === 'list' ? first : UNKNOWN;
    case 'vars':
      return first;
    case 'typing.cast':
      return args[1];
    case 'os.getenv':
    case 'os.environ.get':
    case 'os.environ.setdefault': {
      if (first.kind !== 'text') return UNKNOWN;
      return environmentValue(first.text, machine) ?? args[1] ?? keywords.get('default') ?? NONE;
    }
    case 'tempfile.gettempdir':
      return text(environment.TMPDIR || undefined);
    case 'getpass.getuser':
      return text(environment.LOGNAME || environment.USER || undefined);
    default:
      return undefined;
  }
}

/** Undefined when the variable is not set. */
export function environmentValue(name: string, machine: Machine<Value>): Value | undefined {
  return machine.get(environmentKey(name)) ?? machine.inherited(name, text);
}

export function environmentKey(name: string): string {
  return `environ:${name}`;
}

export function callTextMethod(
  receiver: string,
  name: string,
  call: Arguments,
  machine: Machine<Value>,
): Value | undefined {
  const texts = allTexts(call.args);
  const [first, second] = texts ?? [];
  const { dir, name: stem, ext } = posix.parse(receiver);
  const sibling = (fileName: string): Value => (first === undefined ? UNKNOWN : path(joinPaths([dir, fileName])));
  switch (name) {
    case 'resolve':
      return path(machine.resolve(receiver));
    case 'absolute':
      return path(machine.absolute(receiver));
    case 'expanduser':
      return path(expandHome(receiver, machine.run.surroundings.home));
    case 'joinpath':
      return path(texts && joinPaths([receiver, ...texts]));
    case 'with_name':
      return sibling(first ?? '');
    case 'with_stem':
      return sibling(first + ext);
    case 'with_suffix':
      return sibling(stem + first);
    case 'as_posix':
    case '__fspath__':
      return text(receiver);
    case 'exists':
    case 'is_dir':
    case 'is_file':
    case 'samefile':
      return texts && callPathFunction(name.replace('_', ''), [receiver, ...texts], machine);
    case 'is_absolute':
      return constant(isAbsolute(receiver));
    case 'format':
      return text(format(receiver, call));
    case 'join': {
      const [items] = call.args;
      return text(items?.kind === 'list' ? allTexts(items.items)?.join(receiver) : undefined);
    }
    case 'replace':
      return first === undefined || second === undefined ? undefined : text(receiver.split(first).join(second));
    case 'split':
      return first && second === undefined ? list(receiver.split(first).map(text)) : UNKNOWN;
    case 'startswith':
      return constant(first === undefined ? undefined : receiver.startsWith(first));
    case 'strip':
      return call.args.length === 0 ? text(receiver.trim()) : UNKNOWN;
    case 'rstrip':
      return first === '/' ? text(receiver.replace(/(?<!\/)\/+$/, '')) : UNKNOWN;
    case 'lower':
      return text(receiver.toLowerCase());
    default:
      return undefined;
  }
}

function callPathFunction(name: string, texts: readonly string[], machine: Machine<Value>): Value {
  const [first = '', second] = texts;
  const cut = first.lastIndexOf('/') + 1;
  const [folder, base] = [first.slice(0, cut === 1 ? 1 : Math.max(0, cut - 1)), first.slice(cut)];
  switch (name) {
    case 'join':
      return text(joinPaths(texts));
    case 'expanduser':
      return text(expandHome(first, machine.run.surroundings.home));
    case 'expandvars':
      return text(
        fillFields(first, /\$(\w+|\{\w{1,256}\})/g, (_whole, variable = '') =>
          textOf(environmentValue(variable.replace(/[{}]/g, ''), machine)),
        ),
      );
    case 'abspath': {
      const absolute = machine.absolute(first || '.');
      return text(absolute && normalize(absolute));
    }
    case 'realpath':
      return text(machine.resolve(first || '.'));
    case 'normpath':
      return text(normalize(first));
    case 'dirname':
      return text(folder);
    case 'basename':
      return text(base);
    case 'split':
      return list([text(folder), text(base)]);
    case 'splitext': {
      const extension = posix.extname(first);
      return list([text(first.slice(0, first.length - extension.length)), text(extension)]);
    }
    case 'isabs':
      return constant(isAbsolute(first));
    case 'samefile':
      return constant(machine.folder === undefined ? undefined : machine.resolve(first) === machine.resolve(second));
    case 'exists':
    case 'isdir':
    case 'isfile': {
      const entry = machine.entryAt(first);
      return constant(
        entry && { exists: entry !== 'absent', isdir: entry === 'folder', isfile: entry === 'file' }[name],
      );
    }
    default:
      return UNKNOWN;
  }
}

function format(template: string, { args, keywords }: Arguments): string | undefined {
  let next = 0;
  return fillFields(template, /\{\{|\}\}|\{([^{}]{0,64})\}/g, (whole, name) => {
    if (name === undefined) return whole.charAt(0);
    return shown(keywords.get(name) ?? args[name === '' ? next++ : Number(name)]);
  });
}
