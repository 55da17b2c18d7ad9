import { offsetsOf } from '../../../../text/matches';
import { contains, type Span } from '../../../../text/span';
import type { ShellSource } from '../source';
import { inSmallTrees, isHuge, stretchesAt } from '../tree';
import { factsOf, type Binding, type Facts } from './facts';
import { stretchesOf } from './read';

/** Seeking a name in the text takes about this share of the time that visiting all of it does. */
const COST_OF_SEARCH = 1 / 40;
const TRIED_FIRST = 4;

/** Answers questions about single names from the statements that hold them, until visiting all would be quicker. */
export class FactFinder {
  private readonly answers = new Map<string, Facts>();
  private whole?: Facts;
  private spent = 0;

  constructor(private readonly source: ShellSource) {}

  all(): Facts {
    return (this.whole ??= factsOf(inSmallTrees(stretchesOf(this.source)), isHuge(this.source)));
  }

  /** They are complete for this variable, command or function, and for what stands in such a function. */
  about(name: string): Facts {
    return this.seek(name, () => this.offsetsOf(name));
  }

  bindingsOf(name: string): readonly Binding[] {
    const maySet = (): number[] => this.offsetsOf(name).filter((offset) => !this.followsDollar(offset));
    return this.seek(`${name}=`, maySet).bindings.get(name) ?? [];
  }

  /** A name that is used at all is often used all over, so a few places are tried first. */
  isUsed(name: string, outside?: Span): boolean {
    const counts = (offset: number): boolean => !outside || !contains(outside, offset);
    const shows = ({ uses }: Facts): boolean => uses.get(name)?.some(({ offset }) => counts(offset)) ?? false;
    const likeliest = (): number[] =>
      this.offsetsOf(name)
        .filter((offset) => this.followsDollar(offset))
        .slice(0, TRIED_FIRST);
    return shows(this.seek(`$${name}`, likeliest)) || shows(this.about(name));
  }

  /** Where the name stands as a word of its own; a digit can have text after it. */
  private offsetsOf(name: string): number[] {
    const { text } = this.source;
    const isWord = /^[A-Za-z_]\w*$/.test(name);
    return offsetsOf(text, name).filter(
      (offset) => !isWord || !(/\w/.test(text.charAt(offset - 1)) || /\w/.test(text.charAt(offset + name.length))),
    );
  }

  private followsDollar(offset: number): boolean {
    return this.source.text[offset - 1] === '$';
  }

  private seek(question: string, findOffsets: () => readonly number[]): Facts {
    const { source } = this;
    const known = this.whole ?? this.answers.get(question);
    if (known) return known;
    const stretches = stretchesAt(stretchesOf(source), findOffsets());
    this.spent += stretches.reduce((sum, { start, end }) => sum + (end - start) / source.text.length, COST_OF_SEARCH);
    if (this.spent >= 1) return this.all();
    const facts = factsOf(inSmallTrees(stretches), isHuge(source));
    this.answers.set(question, facts);
    return facts;
  }
}
