import { parse, type Assignment, type Command, type SyntaxNode } from 'unbash';
import type { Span } from '../../../../text/span';
import type { Stretch } from '../tree';
import { sliceFrame, sourceSpan, type Frame } from './frame';
import type { Setting, SimpleCommand } from './heredoc';
import { placeOf, simpleCommand, walk, withoutNodes, type Place } from './walk';

const NAME = /^[A-Za-z_]\w*$/;
const PARAMETER = /^(?:[1-9]\d*|[@*#])$/;
/** A function that only wraps a command is short. */
const FIRST_CALLS = 12;
const MOST_CALLS_IN_HUGE_TEXT = 1000;
const DECLARERS = new Set(['local', 'declare', 'typeset', 'readonly', 'export', 'integer']);
const READERS = new Set(['read', 'mapfile', 'readarray', 'getopts', 'vared']);

/** What shell code does with names, outside its heredocs' bodies. */
export interface Facts {
  readonly bindings: ReadonlyMap<string, readonly Binding[]>;
  /** Of several in a row in one function, only the first and the last. */
  readonly uses: ReadonlyMap<string, readonly Use[]>;
  readonly exported: ReadonlySet<string>;
  readonly functions: ReadonlyMap<string, Span>;
  /** By the command's first word. */
  readonly calls: ReadonlyMap<string, readonly Call[]>;
  /** The first few in each function, in source order. */
  readonly callsWithin: ReadonlyMap<string, readonly Call[]>;
  readonly parametersWithin: ReadonlyMap<string | undefined, ReadonlySet<string>>;
}

export interface Binding {
  /** `prefix` is `NAME=value command`; `declared` is `local name` with no value. */
  readonly kind: 'assigned' | 'prefix' | 'declared' | 'number' | 'loop' | 'read';
  readonly offset: number;
  /** As written: the value, the loop's list or the reading command. */
  readonly value: string;
  readonly functionName: string | undefined;
}

export interface Use {
  readonly offset: number;
  readonly functionName: string | undefined;
}

export interface Call {
  readonly start: number;
  readonly command: () => SimpleCommand;
  readonly setting: Setting;
  /** The end of the top-level statement, which a shell reads whole before it runs any of it. */
  readonly statementEnd: number;
}

/** `$1`, `$@`, `$*` and `$#`. */
export function isParameter(name: string): boolean {
  return PARAMETER.test(name);
}

export function factsOfCode(frame: Frame): Facts {
  return factsOf([{ tree: () => parse(frame.text), frame, start: 0, end: Infinity }], false);
}

export function factsOf(stretches: readonly Stretch[], isHuge: boolean): Facts {
  const collector = new FactCollector(isHuge);
  for (const stretch of stretches) collector.add(stretch);
  return collector;
}

class FactCollector implements Facts {
  readonly bindings = new Map<string, Binding[]>();
  readonly uses = new Map<string, Use[]>();
  readonly exported = new Set<string>();
  readonly functions = new Map<string, Span>();
  readonly calls = new Map<string, Call[]>();
  readonly callsWithin = new Map<string, Call[]>();
  readonly parametersWithin = new Map<string | undefined, Set<string>>();
  private statementEnd = 0;

  constructor(private readonly isHuge: boolean) {}

  add(stretch: Stretch): void {
    const { frame, end } = stretch;
    const enter = (node: SyntaxNode, place: Place): boolean =>
      place.frame.toSource(node.pos) < end && this.enter(node, place);
    for (const statement of stretch.tree().commands) {
      this.statementEnd = frame.toSource(statement.end);
      walk(statement, placeOf(stretch), { enter });
    }
  }

  private enter(node: SyntaxNode, place: Place): boolean {
    switch (node.type) {
      case 'Word':
        return /[$`(]/.test(node.text);
      case 'Function':
        this.functions.set(node.name.text, sourceSpan(place.frame, node));
        break;
      case 'Command':
        this.command(node, place);
        break;
      case 'For':
      case 'Select':
        this.bind(node.name.text, 'loop', node.wordlist?.map((word) => word.text).join(' ') ?? '"$@"', node, place);
        break;
      case 'SimpleExpansion':
        this.use(node.text.slice(1), node, place);
        break;
      case 'ParameterExpansion':
        this.use(node.parameter, node, place);
        if (node.index && NAME.test(node.index.text)) this.use(node.index.text, node, place);
        if (node.operation?.type === 'Default' && node.operation.operator.endsWith('=')) {
          this.bind(node.parameter, 'assigned', node.operation.operand.text, node, place);
        }
        break;
      case 'ArithmeticWord':
        if (NAME.test(node.value)) this.use(node.value, node, place);
        break;
      case 'ArithmeticBinary':
        if (node.operator === '=' && node.left.type === 'ArithmeticWord') {
          this.bind(node.left.value, 'number', '', node, place);
        }
        break;
      case 'FileDescriptorVariable':
        this.bind(node.name, 'number', '', node, place);
        break;
      default:
    }
    return true;
  }

  private command(node: Command, place: Place): void {
    const program = node.name?.text;
    for (const item of node.prefix) {
      if (item.type === 'Assignment') this.assign(item, program === undefined ? 'assigned' : 'prefix', place);
    }
    if (program === undefined) return;
    const { frame } = place;
    this.call(program, node, place);
    if (DECLARERS.has(program)) this.declare(node, program, place);
    else if (READERS.has(/^(?:command|builtin)$/.test(program) ? (node.args[0]?.text ?? '') : program)) {
      const written = frame.text.slice(node.pos, node.end);
      node.args.forEach(({ text }, index) => {
        const isOptionValue = /^-[a-z]*[pdnNtu]$/.test(node.args[index - 1]?.text ?? '') && program === 'read';
        const name = text.replace(/^["']|["']$|\?.*/g, '');
        if (NAME.test(name) && !isOptionValue) this.bind(name, 'read', written, node, place);
      });
    } else if (program === 'printf' && node.args[0]?.text === '-v') {
      const [, name, ...rest] = simpleCommand(node, frame).words.slice(1);
      if (name) this.bind(name, 'assigned', `$(printf ${rest.join(' ')})`, node, place);
    }
  }

  private call(program: string, node: Command, { frame, setting }: Place): void {
    const { statementEnd } = this;
    const { functionName } = setting;
    const isCalledOften = this.isHuge && (this.calls.get(program)?.length ?? 0) >= MOST_CALLS_IN_HUGE_TEXT;
    const isEarly = functionName !== undefined && (this.callsWithin.get(functionName)?.length ?? 0) < FIRST_CALLS;
    if (isCalledOften && !isEarly) return;
    const call = this.isHuge
      ? new CallInHugeText(frame, node.pos, node.end, withoutNodes(setting), statementEnd)
      : { start: frame.toSource(node.pos), command: () => simpleCommand(node, frame), setting, statementEnd };
    append(this.calls, program, call);
    if (isEarly) append(this.callsWithin, functionName, call);
  }

  private declare(node: Command, program: string, place: Place): void {
    const options = node.args.flatMap(({ text }) => (text.startsWith('-') ? [text] : [])).join('');
    for (const argument of node.args) {
      const name = argument.type === 'Assignment' ? argument.name : argument.text;
      if (program === 'export' || options.includes('x')) this.exported.add(name);
      if (argument.type === 'Assignment') this.assign(argument, options.includes('i') ? 'number' : 'assigned', place);
      else if (NAME.test(name)) this.bind(name, 'declared', '', argument, place);
    }
  }

  private assign(node: Assignment, kind: Binding['kind'], place: Place): void {
    this.bind(node.name, kind, place.frame.text.slice(node.value.pos, node.value.end), node, place);
  }

  private bind(name: string, kind: Binding['kind'], value: string, node: SyntaxNode, { frame, setting }: Place): void {
    append(this.bindings, name, { kind, value, offset: frame.toSource(node.pos), functionName: setting.functionName });
  }

  private use(name: string, node: SyntaxNode, { frame, setting }: Place): void {
    const { functionName } = setting;
    const earlier = this.uses.get(name);
    const isHere = (use: Use | undefined): boolean => use !== undefined && use.functionName === functionName;
    if (earlier && isHere(earlier.at(-1)) && isHere(earlier.at(-2))) earlier.pop();
    append(this.uses, name, { offset: frame.toSource(node.pos), functionName });
    if (!isParameter(name)) return;
    this.parametersWithin.set(functionName, (this.parametersWithin.get(functionName) ?? new Set<string>()).add(name));
  }
}

export function append<Value>(map: Map<string, Value[]>, key: string, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** It parses its command again when asked, so that it keeps no syntax tree alive. */
class CallInHugeText implements Call {
  constructor(
    private readonly frame: Frame,
    private readonly pos: number,
    private readonly end: number,
    readonly setting: Setting,
    readonly statementEnd: number,
  ) {}

  get start(): number {
    return this.frame.toSource(this.pos);
  }

  get command(): () => SimpleCommand {
    return () => this.parsed();
  }

  private parsed(): SimpleCommand {
    const { pos, end } = this;
    const frame = sliceFrame(this.frame, pos, end);
    const command = parse(frame.text).commands[0]?.command;
    if (command?.type === 'Command') return simpleCommand(command, frame);
    return { ...sourceSpan(this.frame, { pos, end }), words: [], redirects: [] };
  }
}
