import { parse, type ParsedScript } from 'unbash';
import { applyEdits } from '../../../text/edits';
import { matchesAt } from '../../../text/matches';
import { holdsAny, lastAtOrBefore, lineAround, textOf, type Span } from '../../../text/span';
import { frameOf, sliceFrame, type Frame } from './heredocs/frame';
import { outlineOf, type Section } from './outline/outline';
import { oncePerSource, type Dialect, type ShellSource } from './source';

/** A parse of part of a source. No unbash node leaves this folder. */
export interface Stretch extends Span {
  /** The text from `start` on, which the tree's offsets index. */
  readonly frame: Frame;
  /** The function that it stands in. */
  readonly functionName?: string;
  /** It is void from `end` on. */
  tree(): ParsedScript;
}

/** Whole statements. */
export class Piece implements Stretch {
  readonly start: number;
  readonly end: number;
  readonly functionName: string | undefined;
  private kept?: ParsedScript;
  private knownFrame?: Frame;
  private inner?: Map<Section, Piece>;

  constructor(
    private readonly source: ShellSource,
    private readonly section: Section,
  ) {
    ({ start: this.start, end: this.end, functionName: this.functionName } = section);
  }

  get frame(): Frame {
    return (this.knownFrame ??= sliceFrame(frameOf(this.source.text), this.start));
  }

  tree(): ParsedScript {
    const tree = this.kept ?? parseAs(this.source.dialect, textOf(this.source.text, this));
    // Several trees of one huge statement would be in memory at once, waiting to be collected.
    if (!isHuge(this.source) || this.end - this.start > LONGEST_KEPT) this.kept = tree;
    return tree;
  }

  /** Itself or, where its tree would be huge, the pieces within it and what is left around them. */
  divided(): Stretch[] {
    const { source, start, end, frame, functionName } = this;
    const holes = end - start > LONGEST_KEPT ? this.section.inner.filter((hole) => !isBlank(source.text, hole)) : [];
    if (holes.length === 0) return [this];
    const blanks = holes.map((hole) => ({
      start: hole.start - start,
      end: hole.end - start,
      text: `${' :'.padEnd(hole.end - hole.start - 1)}\n`,
    }));
    const tree = (): ParsedScript => parseAs(source.dialect, applyEdits(textOf(source.text, this), blanks));
    return [{ start, end, frame, functionName, tree }, ...holes.flatMap((hole) => new Piece(source, hole).divided())];
  }

  /** The smallest pieces within it that hold all that it holds of some ascending offsets. */
  narrowedTo(offsets: readonly number[]): Piece[] {
    if (this.kept) return [this];
    const holders = this.section.inner.filter(({ start, end }) => holdsAny(offsets, start, end));
    if (holders.reduce((sum, section) => sum + countIn(offsets, section), 0) < countIn(offsets, this)) return [this];
    const inner = (this.inner ??= new Map<Section, Piece>());
    return holders.flatMap((section) => {
      const piece = inner.get(section) ?? new Piece(this.source, section);
      inner.set(section, piece);
      return piece.narrowedTo(offsets);
    });
  }
}

/** A tree takes about forty times the memory of its text, so that of a longer text is not kept. */
const LONGEST_KEPT = 1024 * 1024;
const PIECE_LENGTH = 64 * 1024;
const SHORTEST_CUT = 1000;
const SHORTEST_PIECE = 200;
const HUGE_PIECE = 4000;
const BLANK_LINES = /\s*(?:#.*\s*)*/y;
const BATS_TEST = /^[ \t]{0,40}@test[ \t].{1,1000}[ \t](?=\{)/gm;

/** A source in pieces, each parsed when it is first needed. Most readers need only a few. */
export function piecesOf(source: ShellSource): readonly Piece[] {
  return outlinedPieces(source) ?? parsedPieces(source);
}

/** `undefined` where only the parser can tell where statements end, or where cutting would gain nothing. */
export const outlinedPieces = oncePerSource((source): readonly Piece[] | undefined => {
  const { text } = source;
  const sections =
    text.length < SHORTEST_CUT ? undefined : outlineOf(text, isHuge(source) ? HUGE_PIECE : SHORTEST_PIECE);
  return sections?.map((section) => new Piece(source, section));
});

/** The whole text as one piece, unless it is huge. */
export const parsedPieces = oncePerSource((source): readonly Piece[] => {
  const { text, dialect } = source;
  if (!isHuge(source)) return [new Piece(source, sectionAt(0, text.length))];
  const pieces: Piece[] = [];
  for (let start = 0; start < text.length;) {
    const end = endOfPiece(dialect, text, start);
    pieces.push(new Piece(source, sectionAt(start, end)));
    start = end;
  }
  return pieces;
});

/** Whether its trees are parsed anew for each reader, which must then hold on to none of their nodes. */
export function isHuge({ text }: ShellSource): boolean {
  return text.length > LONGEST_KEPT;
}

/** As little of some stretches as holds all of some ascending offsets. */
export function stretchesAt(stretches: readonly Stretch[], offsets: readonly number[]): Stretch[] {
  return stretches
    .filter(({ start, end }) => holdsAny(offsets, start, end))
    .flatMap((stretch): Stretch[] => (stretch instanceof Piece ? stretch.narrowedTo(offsets) : [stretch]));
}

/** The same code, in stretches whose trees fit in memory where that can be had. They are not in source order. */
export function inSmallTrees(stretches: readonly Stretch[]): Stretch[] {
  return stretches.flatMap((stretch) => (stretch instanceof Piece ? stretch.divided() : stretch));
}

function isBlank(text: string, { start, end }: Span): boolean {
  return end - start < 3 || !matchesAt(text, start, BLANK_LINES) || BLANK_LINES.lastIndex >= end;
}

function countIn(offsets: readonly number[], { start, end }: Span): number {
  return lastAtOrBefore(offsets, end - 1) - lastAtOrBefore(offsets, start - 1);
}

function sectionAt(start: number, end: number): Section {
  return { start, end, functionName: undefined, inner: [] };
}

/** Bats turns each `@test "name" {` into a function before bash sees it. Blanks keep the offsets. */
export function parseAs(dialect: Dialect, text: string): ParsedScript {
  return parse(dialect === 'bats' ? text.replace(BATS_TEST, (head) => ' '.repeat(head.length)) : text);
}

/** The start of the last statement in sight, which the edge of the view may have cut short. */
function endOfPiece(dialect: Dialect, text: string, start: number): number {
  for (let length = PIECE_LENGTH; start + length < text.length; length *= 8) {
    const view = text.slice(start, lineAround(text, start + length).end);
    const { commands, errors = [] } = parseAs(dialect, view);
    const firstError = errors.reduce((first, { pos }) => Math.min(first, pos), Infinity);
    const last = commands.findLast(({ pos }) => pos > 0 && pos <= firstError && startsLine(view, pos));
    if (last) return start + lineAround(view, last.pos).start;
  }
  return text.length;
}

function startsLine(text: string, offset: number): boolean {
  return /(?<!\\)\n[ \t]*$/.test(text.slice(Math.max(0, offset - 40), offset));
}
