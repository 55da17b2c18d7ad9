import { kindOfInterpreter } from '../kind';
import type { CheckOutcome } from '../rules/rule';
import type { ShellSource } from '../syntax/shell/source';
import type { TextEdit } from '../../text/edits';
import { through, type MappedText } from '../../text/mapped-text';
import type { Span } from '../../text/span';

/** One piece of shell in a host file. A script is a single block. */
export interface ShellBlock {
  readonly source: ShellSource;
  readonly map: MappedText;
  /** In the host, the `<<EOF` whose body this block is. */
  readonly opener?: Span;
  /** Set when the block was lifted out of another, and not straight out of the host. */
  readonly layer?: Layer;
  /** Parts of it are unknown or left out, so it is reported on only if it parses. */
  readonly isSketch?: boolean;
  /** A reader copies it and watches it run, so nothing relies on its exit code. */
  readonly isExample?: boolean;
  /** The text around it shows it as a mistake, so its findings are only notes. */
  readonly isCounterexample?: boolean;
  /** What holds this offset of the block: the YAML key or list entry, the fence, or the Dockerfile instruction. */
  holderOf(offset: number): Holder | undefined;
}

/** One level of quoting or escaping between a block and the block around it. */
export interface Layer {
  readonly outer: ShellBlock;
  /** Leads to the outer block's text. */
  readonly map: MappedText;
  /** How the outer block must write the text of an edit, which has its offsets. `undefined` if it cannot. */
  spell(edit: TextEdit): string | undefined;
}

export interface Holder {
  /** In the host. A comment above this line applies to all that it holds. */
  readonly offset: number;
  /**
   * What the host puts before each line of the block. Absent where the host quotes or folds the text,
   * so that it cannot be edited as shell.
   */
  readonly indent?: string;
  /** A line break here would end the host's instruction. */
  readonly isOneLine?: boolean;
  /** A YAML value without quotes that is the rest of its line. It takes edits that YAML reads as they are. */
  readonly isPlainLine?: boolean;
  /** Where a new comment can go: between the block's own lines, or only above the holder. */
  readonly comments: 'inside' | 'above' | 'nowhere';
}

export interface EmbeddedShell {
  readonly blocks: readonly ShellBlock[];
  /** The host language's own comments. */
  readonly comments: readonly Span[];
  readonly incomplete?: CheckOutcome['incomplete'];
}

export type ShellOptions = Pick<ShellSource, 'dialect' | 'errexit' | 'pipefail'>;

/** From a command line such as `bash -eo pipefail {0}`; `undefined` for PowerShell and the like. */
export function shellOptionsOf(words: readonly string[]): ShellOptions | undefined {
  const kind = words.map(kindOfInterpreter).find(Boolean);
  if (kind?.language !== 'shell') return undefined;
  const errexit = words.some((word) => word === 'errexit' || /^-[a-z]{0,8}e/.test(word));
  return { dialect: kind.dialect, errexit, pipefail: words.includes('pipefail') };
}

export function blockWithin(layer: Layer, differences: Partial<ShellSource> = {}): ShellBlock {
  const { outer, map } = layer;
  const templates = outer.source.templates.flatMap((template) => {
    const start = map.fromHost(template.start);
    return start === undefined ? [] : [{ ...template, start, end: start + template.end - template.start }];
  });
  return {
    source: { ...outer.source, isRunBody: false, ...differences, text: map.text, templates },
    map: through(map, outer.map),
    layer,
    isSketch: outer.isSketch === true || map.text.includes(UNKNOWN),
    isExample: outer.isExample,
    isCounterexample: outer.isCounterexample,
    holderOf: (offset) => outer.holderOf(map.toHost({ start: offset, end: offset }).start),
  };
}

/** A block whose host fills in values first. Each stands for a word, so the syntax round it is the author's. */
export function filledIn(layer: Layer): ShellBlock {
  return { ...blockWithin(layer), isSketch: false };
}

const UNKNOWN = '…';

/** What stands for a value that something else fills in at this offset. Inside `${…}` it must spell a name. */
export function unknownValueAt(text: string, offset: number): string {
  return /\$\{[#!]?\w*$/.test(text.slice(Math.max(0, offset - 80), offset)) ? 'X' : UNKNOWN;
}

/** The names in `NAME=value` anywhere in some shell text. */
export function assignedNames(text: string): string[] {
  return [...text.matchAll(/(?<![\w$-])([A-Za-z_]\w{0,127})=/g)].map((match) => match[1] ?? '');
}
