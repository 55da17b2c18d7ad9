import type { Expansion, Setting } from '../../syntax/shell/heredocs/heredoc';
import { textOf, type Span } from '../../../text/span';
import { definitionsIn, type Definition } from './definitions';
import { formatOf, type Format } from './format';
import type { Receiver } from './receiver';
import type { Script } from './script';

/** How much of a line, on each side of a span, the rules read. */
const REACH = 240;
const ESCAPED_SUBSTITUTION = /\\\$\(/;

export interface Surroundings {
  readonly before: string;
  readonly after: string;
}

/** What the parser shows of a heredoc's body, or of the text between double quotes. */
export interface ExpandedText {
  readonly body: Span;
  /** The `<<`, or the opening quote. */
  readonly opener: Span;
  readonly escapes: readonly Span[];
  readonly setting: Setting;
}

/** Text that the shell expands, with what can be inferred about its purpose. Each inference is made on first use. */
export abstract class Passage {
  abstract readonly kind: 'heredoc' | 'string';
  abstract readonly expansions: readonly Expansion[];
  readonly body: string;
  private knownReceiver?: Receiver;
  private knownFormat?: Format;
  private knownDefinitions?: ReadonlyMap<string, Definition>;
  private knownEscapes?: ReadonlySet<string>;
  private knownMatches?: Map<RegExp, number>;

  constructor(
    readonly parsed: ExpandedText,
    readonly script: Script,
  ) {
    this.body = textOf(script.source.text, parsed.body);
  }

  protected abstract findReceiver(): Receiver;

  get receiver(): Receiver {
    return (this.knownReceiver ??= this.findReceiver());
  }

  get format(): Format {
    return (this.knownFormat ??= formatOf(this.body, this.receiver));
  }

  /** Whether the body, in its own language, gives the name a value that does not come from the name itself. */
  defines(name: string): boolean {
    const definition = this.definitionOf(name);
    return definition === 'fixed' || definition === 'computed';
  }

  definitionOf(name: string): Definition | undefined {
    return (this.knownDefinitions ??= definitionsIn(this.body, this.format)).get(name);
  }

  /** What follows each `\$` in the body: a name, a digit, `@`, `(` with a command, and so on. */
  get escapedDollars(): ReadonlySet<string> {
    const { text } = this.script.source;
    return (this.knownEscapes ??= new Set(
      this.parsed.escapes.flatMap(({ start }) => /^\\\$\{?(\(?\w+|.)/s.exec(text.slice(start, start + 80))?.[1] ?? []),
    ));
  }

  /** Whether the author has written `\$(` somewhere, and so knows the difference. */
  get escapesSubstitutions(): boolean {
    return this.holds(ESCAPED_SUBSTITUTION);
  }

  /** The source offset of a constant pattern's first match in the body, or infinity. */
  firstMatch(pattern: RegExp): number {
    const known = (this.knownMatches ??= new Map<RegExp, number>());
    let index = known.get(pattern);
    if (index === undefined) known.set(pattern, (index = this.body.search(pattern)));
    return index < 0 ? Infinity : this.parsed.body.start + index;
  }

  holds(pattern: RegExp): boolean {
    return this.firstMatch(pattern) < Infinity;
  }

  textOf(span: Span): string {
    return textOf(this.script.source.text, span);
  }

  /** The rest of the span's line, on both sides. */
  around({ start, end }: Span): Surroundings {
    const { body } = this.parsed;
    const before = this.textOf({ start: Math.max(body.start, start - REACH), end: start });
    const after = this.textOf({ start: end, end: Math.min(body.end, end + REACH) });
    return { before: before.slice(before.lastIndexOf('\n') + 1), after: after.split('\n', 1)[0] ?? '' };
  }

  /** The comment on the line above a span, in which an author often says what is meant. */
  commentAbove(span: Span): string {
    const line = this.leadUpTo(span).split('\n').at(-2) ?? '';
    return /^\s*#(?!!)/.test(line) ? line : '';
  }

  /** The few lines of the body that lead up to a span. */
  leadUpTo({ start }: Span): string {
    return this.textOf({ start: Math.max(this.parsed.body.start, start - 2 * REACH), end: start });
  }
}
