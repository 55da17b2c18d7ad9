import type { Block, Command } from '../../syntax/shell/program/ast';
import { programOf } from '../../syntax/shell/program/lower';
import { blocksOf, findAll, nameOf, ownParts, walk } from '../../syntax/shell/program/walk';
import { oncePerSource, type ShellSource } from '../../syntax/shell/source';
import { wordsIn } from './effects';
import type { Script } from './script';

/** What a command's failure does: it `stops` the script under errexit, is `tested` by it, or is `ignored`. */
export type StatusUse = 'stops' | 'tested' | 'ignored';

/** The use of the status of the simple command that starts at an offset. */
export function statusUseAt(source: ShellSource, offset: number): StatusUse {
  return usesOf(source).get(offset) ?? 'ignored';
}

/** Whether no run of the script gets past a failure of the simple command that starts at an offset. */
export function failureEndsScript(script: Script, offset: number): boolean {
  return !script.importsNames && fatalCommandsOf(script.source).has(offset);
}

/** Only top-level commands count, after a top-level `set -e`: a function's caller or a trap may catch a failure. */
const fatalCommandsOf = oncePerSource((source): ReadonlySet<number> => {
  const { commands } = programOf(source);
  const mayGoOn = findAll(commands, 'simple').some((command) => mayLiftErrexit(wordsIn(command)));
  const simple = mayGoOn ? [] : commands.filter((command) => command.kind === 'simple');
  // `bash script` disregards the options of a shebang.
  const isOn = source.errexit && source.host !== 'script';
  const first = isOn ? 0 : simple.findIndex((command) => errexitSetBy(wordsIn(command)));
  return new Set(first < 0 ? [] : simple.slice(first).map(({ start }) => start));
});

/** An option that a variable supplies, as in `set "$saved"`, may be `+e`. */
function mayLiftErrexit(words: readonly string[]): boolean {
  const command = words.slice(/^(?:builtin|command)$/.test(words[0] ?? '') ? 1 : 0);
  if (command[0] !== 'set') return /^(?:trap|shopt)$/.test(command[0] ?? '');
  const [options, next] = optionsOfSet(command.slice(1));
  const isUnknown = (word: string): boolean => !/^[-+\w]+$/.test(word);
  return errexitSetBy(command) === false || options.some(isUnknown) || (next !== undefined && isUnknown(next));
}

/** Its options, and the word that ends them. What follows that word becomes the script's arguments. */
function optionsOfSet(args: readonly string[]): [options: readonly string[], next?: string] {
  const end = args.findIndex((word, index) => !/^[-+][^-]/.test(word) && !/^[-+]\w*o$/.test(args[index - 1] ?? ''));
  return end < 0 ? [args] : [args.slice(0, end), args[end]];
}

/** Whether a `set` command turns errexit on or off; `undefined` when it leaves it alone. */
export function errexitSetBy([name, ...rest]: readonly string[]): boolean | undefined {
  if (name !== 'set') return undefined;
  const [args] = optionsOfSet(rest);
  const index = args.findLastIndex((word) => /^[-+][a-zA-Z]*e/.test(word) || word === 'errexit');
  return index < 0 ? undefined : args[args[index] === 'errexit' ? index - 1 : index]?.startsWith('-');
}

const usesOf = oncePerSource((source) => new StatusReader(source).uses);

/** Follows errexit through a script in source order. A function is read where it is first called. */
class StatusReader {
  readonly uses = new Map<number, StatusUse>();
  private readonly uncalled = new Map<string, Block>();
  private errexit: boolean;
  private pipefail: boolean;
  private depth = 0;

  constructor(source: ShellSource) {
    ({ errexit: this.errexit, pipefail: this.pipefail } = source);
    // A Dockerfile's RUN and a workflow's step fail with their last command.
    this.block(programOf(source).commands, undefined, source.host === 'script' ? undefined : 'tested');
    for (const body of this.uncalled.values()) this.block(body, undefined);
  }

  /** Under `given`, errexit does not apply. `ofLast` is what becomes of the block's own status. */
  private block(block: Block, given: StatusUse | undefined, ofLast = given): void {
    block.forEach((command, index) => {
      const next = block[index + 1];
      const isStopping = given === undefined && this.errexit;
      const use = next ? (readsStatus(next) ? 'tested' : given && 'ignored') : ofLast;
      this.command(command, isStopping ? undefined : use);
    });
  }

  private command(command: Command, given: StatusUse | undefined): void {
    switch (command.kind) {
      case 'simple': {
        const use = given ?? (this.errexit ? 'stops' : 'ignored');
        if (use === 'ignored') this.uses.delete(command.start);
        else this.uses.set(command.start, use);
        const words = wordsIn(command);
        this.errexit = errexitSetBy(words) ?? this.errexit;
        this.pipefail ||= words[0] === 'set' && words.includes('pipefail');
        return this.call(nameOf(command), given);
      }
      case 'function':
        return void this.uncalled.set(command.name, command.body);
      case 'chain':
        return command.links.forEach((link, index) => {
          const next = command.links[index + 1];
          const isWaived = next && command.operators[index] === '||' && /^(?:true|:)$/.test(nameOf(next));
          this.command(link, next ? (isWaived ? 'ignored' : 'tested') : given);
        });
      case 'pipeline':
        return command.stages.forEach((stage, index) => {
          const counts = this.pipefail || index === command.stages.length - 1;
          this.command(stage, counts ? (command.negated ? 'tested' : given) : 'ignored');
        });
      case 'if':
      case 'while': {
        const tests = command.kind === 'if' ? command.branches.map(({ test }) => test) : [command.test];
        return blocksOf(command).forEach((inner) => this.block(inner, tests.includes(inner) ? 'tested' : given));
      }
      default: {
        const { errexit } = this;
        const runs = command.kind === 'group' ? command.runs : 'here';
        blocksOf(command).forEach((inner) => this.block(inner, runs === 'background' ? 'ignored' : given));
        if (runs !== 'here') this.errexit = errexit;
      }
    }
  }

  private call(name: string, given: StatusUse | undefined): void {
    const body = this.uncalled.get(name);
    if (!body || this.depth >= DEEPEST_CALL) return;
    this.uncalled.delete(name);
    this.depth++;
    this.block(body, given);
    this.depth--;
  }
}

const DEEPEST_CALL = 12;

/** Whether a command starts by looking at `$?`. */
export function readsStatus(command: Command): boolean {
  let first: Command | undefined;
  walk([command], (inner) => {
    if (first === undefined && (inner.kind === 'simple' || inner.kind === 'case')) first = inner;
    return first === undefined && inner.kind !== 'function';
  });
  return first !== undefined && ownParts(first).some((part) => part.kind === 'variable' && part.name === '?');
}
