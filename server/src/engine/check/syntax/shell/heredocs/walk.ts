import {
  forEachChild,
  type Command,
  type CommandExpansionPart,
  type Pipeline,
  type Redirected,
  type Redirection,
  type SyntaxNode,
} from 'unbash';
import type { Stretch } from '../tree';
import { decodeFrame, sliceFrame, sourceSpan, type Frame } from './frame';
import type { Redirect, Setting, SimpleCommand } from './heredoc';

/** Levels of the syntax tree. An `if` takes three and a `$(...)` about five. */
const DEEPEST = 600;
const STAGES_FOLLOWED = 8;
/** Each heredoc of a command looks at all its words and redirections, so their number is capped. */
const MOST_WORDS = 100;

export interface Place {
  readonly frame: Frame;
  readonly setting: Setting;
}

export interface Visitor {
  /** Returns whether to visit the node's children. */
  enter(node: SyntaxNode, place: Place, depth: number): boolean;
  tooDeep?(offset: number): void;
}

export function placeOf({ frame, functionName }: Stretch): Place {
  return { frame, setting: functionName === undefined ? {} : { functionName } };
}

/** Visits a tree in source order. Heredoc bodies are left to the visitor. */
export function walk(root: SyntaxNode, start: Place, visitor: Visitor, startDepth = 0): void {
  const visit = (node: SyntaxNode, place: Place, depth: number): void => {
    if (!visitor.enter(node, place, depth)) return;
    if (depth > DEEPEST) return visitor.tooDeep?.(place.frame.toSource(node.pos));
    const below = depth + 1;
    switch (node.type) {
      case 'HereDoc':
        return;
      case 'Pipeline':
        return node.commands.forEach((stage, index) => visit(stage, stagePlace(node, index, place), below));
      case 'CommandExpansion':
        return node.script && visit(node.script, substitutionPlace(node, place), below);
      default: {
        const inner = placeWithin(node, place);
        forEachChild(node, (child) => visit(child, inner, below));
      }
    }
  };
  visit(root, start, startDepth);
}

/** The same setting with its questions answered now, so that it keeps no syntax tree alive. */
export function withoutNodes(setting: Setting): Setting {
  if (!setting.downstream && !setting.capturedBy) return setting;
  const [downstream, capturedBy] = [setting.downstream?.(), setting.capturedBy?.()];
  return { ...setting, downstream: downstream && always(downstream), capturedBy: capturedBy && always(capturedBy) };
}

function always<Value>(value: Value): () => Value {
  return () => value;
}

export function simpleCommand(node: Command | Redirected, frame: Frame): SimpleCommand {
  const words = node.type === 'Command' && node.name ? [node.name, ...node.args.slice(0, MOST_WORDS)] : [];
  return {
    start: frame.toSource(node.pos),
    end: frame.toSource(node.end),
    words: words.map((word) => (word.type === 'Word' && /["'\\]/.test(word.text) ? word.value : word.text)),
    redirects: node.redirects.slice(0, MOST_WORDS).map((redirection) => redirectOf(redirection, frame)),
  };
}

export function descriptorOf({ descriptor, operator }: Redirection): number {
  if (descriptor) return descriptor.type === 'FileDescriptor' ? descriptor.value : -1;
  return operator.startsWith('<') ? 0 : 1;
}

function redirectOf(redirection: Redirection, frame: Frame): Redirect {
  const { start, end } = sourceSpan(frame, redirection);
  const target = redirection.type === 'HereDoc' ? redirection.delimiter : redirection.target;
  const { operator } = redirection;
  return { start, end, operator, descriptor: descriptorOf(redirection), target: target?.value ?? '' };
}

function placeWithin(node: SyntaxNode, place: Place): Place {
  const { frame, setting } = place;
  const { functionName, inputReplaced, inBackticks, inSubstitution } = setting;
  switch (node.type) {
    case 'Function':
      return { frame, setting: { functionName: node.name.text, inBackticks, inSubstitution } };
    case 'Command': {
      const capturedBy = (): SimpleCommand => simpleCommand(node, frame);
      return { frame, setting: { functionName, inputReplaced, inBackticks, inSubstitution, capturedBy } };
    }
    case 'Redirected': {
      const replaced = inputReplaced || node.redirects.some((redirection) => descriptorOf(redirection) === 0);
      return { frame, setting: { ...setting, inputReplaced: replaced } };
    }
    case 'CompoundList':
      // The other commands of a piped group may be the ones that read the pipe.
      return setting.upstream ? { frame, setting: { ...setting, upstream: undefined } } : place;
    default:
      return place;
  }
}

function stagePlace({ commands }: Pipeline, index: number, { frame, setting }: Place): Place {
  const previous = commands[index - 1];
  const downstream = (): SimpleCommand[] =>
    commands
      .slice(index + 1, index + 1 + STAGES_FOLLOWED)
      .flatMap((stage) => (stage.type === 'Command' ? [simpleCommand(stage, frame)] : []));
  return {
    frame,
    setting: {
      ...setting,
      upstream: previous && sourceSpan(frame, previous),
      inputReplaced: setting.inputReplaced || index > 0,
      downstream: index + 1 < commands.length ? downstream : setting.downstream,
    },
  };
}

function substitutionPlace(node: CommandExpansionPart, { frame, setting }: Place): Place {
  const backticks = node.text.startsWith('`');
  const inner = { ...setting, inBackticks: setting.inBackticks || backticks, inSubstitution: !backticks };
  const decodedText = node.script?.source;
  if (decodedText === undefined) return { frame, setting: inner };
  // Between double quotes `\"` is decoded too; the parser's own result tells which case this is.
  const content = sliceFrame(frame, node.pos + 1, node.end - 1);
  const plain = decodeFrame(content, /\\[$`\\]/g, (escape) => escape.slice(1));
  const decoded = plain.text === decodedText ? plain : decodeFrame(content, /\\[$`\\"]/g, (escape) => escape.slice(1));
  return { frame: decoded, setting: inner };
}
