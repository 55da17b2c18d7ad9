import type { Span } from '../../../../text/span';

export interface Heredoc {
  /** From `<<` to the end of the delimiter. */
  readonly opener: Span;
  readonly delimiter: Delimiter;
  readonly stripsTabs: boolean;
  readonly feedsStdin: boolean;
  /** Whole lines. After a near miss, only the lines above it. */
  readonly body: Span;
  readonly ending: Ending;
  /** Outermost only, in order. */
  readonly expansions: readonly Expansion[];
  /** Each backslash that the shell consumes outside an expansion, with the character after it. */
  readonly escapes: readonly Span[];
  readonly command: SimpleCommand;
  /** The loop or group that the heredoc feeds. `command` then has no words. */
  readonly compound: Span | undefined;
  readonly setting: Setting;
}

export interface Delimiter extends Span {
  /** Without its quotes. */
  readonly word: string;
  readonly quoted: boolean;
}

export type Ending =
  | { readonly kind: 'terminated'; readonly terminator: Span }
  /** `reach` is where the shell stops reading: a later heredoc's terminator, or the end of the text. */
  | { readonly kind: 'missed'; readonly nearMiss?: NearMiss; readonly closedBy?: Span; readonly reach: number }
  | { readonly kind: 'early'; readonly terminator: Span; readonly intended: Span };

/** A whole line that was probably meant as the terminator. */
export interface NearMiss extends Span {
  readonly flaw: 'blanks' | 'continued' | 'trailing-code' | 'spelling' | 'leading-text';
}

export type Expansion = Variable | Substitution | (Span & { readonly kind: 'arithmetic' | 'malformed' });

export interface Variable extends Span {
  readonly kind: 'variable';
  readonly name: string;
  /** Such as `:-`, `//` or `length`; empty for a plain reference. */
  readonly operator: string;
  /** Expansions in the operand, as in `${name:-$(command)}`. */
  readonly nested: readonly Expansion[];
}

export interface Substitution extends Span {
  readonly kind: 'command';
  readonly backticks: boolean;
  readonly code: string;
  /** False for a backtick with no partner, whose span runs to the end of the body. */
  readonly closed: boolean;
}

export interface SimpleCommand extends Span {
  /** Quotes are removed; expansions stay as written. */
  readonly words: readonly string[];
  readonly redirects: readonly Redirect[];
}

export interface Redirect extends Span {
  readonly operator: string;
  /** -1 for a descriptor that the shell picks, as in `{log}>file`. */
  readonly descriptor: number;
  readonly target: string;
}

/** What surrounds a command. */
export interface Setting {
  readonly functionName?: string;
  /** The pipeline's stages before and after it. */
  readonly upstream?: Span;
  readonly downstream?: () => readonly SimpleCommand[];
  /** The command whose argument or assignment holds the `$(...)` that this one stands in. */
  readonly capturedBy?: () => SimpleCommand;
  /** A pipe or a redirection of something around it replaces the script's own standard input. */
  readonly inputReplaced?: boolean;
  /** Inside backticks the shell strips one level of backslashes first, so an added escape would not hold. */
  readonly inBackticks?: boolean;
  readonly inSubstitution?: boolean;
}
