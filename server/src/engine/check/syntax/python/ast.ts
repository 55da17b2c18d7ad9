import type { Span } from '../../../text/span';
import type { Gap } from '../gap';

/** A Python file as plain values. What no rule tells apart is `other`. */
export interface PythonModule {
  readonly text: string;
  readonly statements: readonly Statement[];
  /** Real comments, from the `#` to the end of the line. */
  readonly comments: readonly Span[];
  /** String literals that run over several lines, in order. */
  readonly longStrings: readonly Span[];
  /** Set after a syntax error, or when the file is past the limit on nesting or time. */
  readonly gap?: Gap;
}

export type Node = Statement | Expression;

/** Parentheses and `await` leave no node. */
export type Expression = Span &
  (
    | { readonly kind: 'name'; readonly name: string }
    | { readonly kind: 'constant'; readonly value: number | boolean | null }
    | { readonly kind: 'string'; readonly parts: readonly (string | Expression)[] }
    | { readonly kind: 'attribute'; readonly object: Expression; readonly name: string }
    | { readonly kind: 'subscript'; readonly object: Expression; readonly index: Expression }
    | { readonly kind: 'slice'; readonly from?: Expression; readonly to?: Expression }
    | {
        readonly kind: 'call';
        readonly callee: Expression;
        readonly args: readonly Expression[];
        readonly keywords: ReadonlyMap<string, Expression>;
      }
    | { readonly kind: 'binary'; readonly operator: string; readonly left: Expression; readonly right: Expression }
    | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
    | {
        readonly kind: 'conditional';
        readonly test: Expression;
        readonly whenTrue: Expression;
        readonly whenFalse: Expression;
      }
    | { readonly kind: 'sequence'; readonly items: readonly Expression[] }
    | { readonly kind: 'dictionary'; readonly entries: readonly Entry[] }
    | { readonly kind: 'walrus'; readonly target: Expression; readonly value: Expression }
    | { readonly kind: 'other'; readonly children: readonly Expression[] }
  );

export type Statement = Span &
  (
    | { readonly kind: 'expression'; readonly value: Expression }
    | {
        readonly kind: 'assign';
        readonly targets: readonly Expression[];
        readonly value: Expression;
        /** With any parentheses around the value. */
        readonly valueSpan: Span;
        /** The `+` of `+=`. */
        readonly operator?: string;
      }
    | { readonly kind: 'return' | 'raise'; readonly value?: Expression }
    | { readonly kind: 'assert'; readonly test: Expression; readonly message?: Expression }
    | { readonly kind: 'if'; readonly branches: readonly Branch[]; readonly otherwise: Block }
    | { readonly kind: 'match'; readonly subject: Expression; readonly branches: readonly Branch[] }
    | {
        readonly kind: 'loop';
        /** Absent in a `while`, whose `subject` is its condition. */
        readonly target?: Expression;
        readonly subject: Expression;
        readonly body: Block;
        readonly otherwise: Block;
      }
    | { readonly kind: 'with'; readonly items: readonly Alias[]; readonly body: Block }
    | {
        readonly kind: 'try';
        readonly body: Block;
        readonly handlers: readonly Handler[];
        readonly otherwise: Block;
        readonly cleanup: Block;
      }
    | {
        readonly kind: 'function';
        readonly name: string;
        readonly parameters: readonly Parameter[];
        readonly decorators: readonly Expression[];
        readonly body: Block;
      }
    | { readonly kind: 'class'; readonly name: string; readonly body: Block }
    /** Each local name with what it stands for, such as `run` with `subprocess.run`. */
    | { readonly kind: 'import'; readonly names: ReadonlyMap<string, string> }
    | { readonly kind: 'global'; readonly names: readonly string[] }
    | { readonly kind: 'break' | 'continue' | 'pass' }
  );

export type Block = readonly Statement[];
export type NodeOf<Kind extends Node['kind']> = Node & { readonly kind: Kind };

export interface Entry {
  readonly key: Expression;
  readonly value: Expression;
}

export interface Branch {
  /** In a `match`, the pattern. */
  readonly test: Expression;
  readonly body: Block;
}

/** `value as target`. */
export interface Alias {
  readonly value: Expression;
  readonly target?: Expression;
}

export interface Handler extends Span {
  readonly caught?: Alias;
  readonly body: Block;
}

export interface Parameter {
  /** With the stars of `*args` and `**options`. */
  readonly name: string;
  readonly fallback?: Expression;
}
