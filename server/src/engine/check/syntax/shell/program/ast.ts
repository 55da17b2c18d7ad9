import type { Span } from '../../../../text/span';
import type { Gap } from '../../gap';

/** A script's commands as plain values. */
export interface Program {
  readonly commands: Block;
  /** Set after a syntax error, or when the script is past the limit on nesting. */
  readonly gap?: Gap;
}

export type Block = readonly Command[];
export type CommandOf<Kind extends Command['kind']> = Command & { readonly kind: Kind };

/** `[[ ]]` and `(( ))` are simple commands named `[[` and `((`, joined by `chain` and negated by `pipeline`. */
export type Command = Span &
  (
    | {
        readonly kind: 'simple';
        /** Those before the name, and the arguments of `export`, `local` and their like. */
        readonly assignments: readonly Assignment[];
        readonly words: readonly Word[];
        readonly redirects: readonly Redirect[];
      }
    | { readonly kind: 'pipeline'; readonly negated: boolean; readonly stages: Block }
    | { readonly kind: 'chain'; readonly links: Block; readonly operators: readonly ('&&' | '||')[] }
    | { readonly kind: 'if'; readonly branches: readonly Branch[]; readonly otherwise: Block }
    | { readonly kind: 'case'; readonly subject: Word; readonly arms: readonly Arm[] }
    | { readonly kind: 'while'; readonly until: boolean; readonly test: Block; readonly body: Block }
    | {
        readonly kind: 'for';
        readonly variable: string;
        /** Absent when the loop runs over the arguments. */
        readonly items?: readonly Word[];
        readonly body: Block;
      }
    | { readonly kind: 'function'; readonly name: string; readonly body: Block }
    | {
        readonly kind: 'group';
        readonly runs: 'here' | 'subshell' | 'background';
        readonly body: Block;
        readonly redirects: readonly Redirect[];
      }
  );

export interface Branch {
  readonly test: Block;
  readonly body: Block;
}

export interface Arm extends Span {
  readonly patterns: readonly Word[];
  readonly body: Block;
}

export interface Assignment extends Span {
  readonly name: string;
  /** One word, or an array's elements. */
  readonly values: readonly Word[];
  readonly append: boolean;
}

export interface Redirect extends Span {
  readonly operator: string;
  /** False where a descriptor other than standard output is named, as in `2>`. */
  readonly fromOutput: boolean;
  /** For a heredoc, its body. */
  readonly target: Word;
}

export interface Word extends Span {
  readonly parts: readonly Part[];
}

export type Part = Span & { readonly quoted: boolean } & (
    | { readonly kind: 'text'; readonly text: string }
    | {
        readonly kind: 'variable';
        readonly name: string;
        readonly index?: string;
        /** Such as `:-` or `%`. One that no reader evaluates is `other`. */
        readonly operator?: string;
        readonly operand?: Word;
      }
    | { readonly kind: 'substitution'; readonly body: Block }
    /** Arithmetic, a process substitution or a brace expansion, with the parts inside it. */
    | { readonly kind: 'other'; readonly parts: readonly Part[] }
  );
