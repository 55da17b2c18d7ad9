import type { Span } from '../../../../text/span';
import type { TestRun } from '../use';

/** What an expression has to do with running tests. Undefined is anything else. */
export type Value =
  /** With a hole for each part that the source does not fix. */
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'list'; readonly items: readonly (Value | undefined)[] }
  | { readonly kind: 'record'; readonly fields: ReadonlyMap<string, Value | undefined> }
  /** A finished or running process, or the exception that `check=True` raises. */
  | { readonly kind: 'process'; readonly run: TestRun }
  | { readonly kind: 'code'; readonly run: TestRun }
  | { readonly kind: 'output' }
  | Decision;

/** A value that depends on the exit code alone. */
export interface Decision {
  readonly kind: 'decision';
  readonly run: TestRun;
  /** Where the code was compared or looked up. */
  readonly at: Span;
  /** `verdict` is pass against fail; `detail` picks out one code, such as a time-out; `number` may be a new exit code. */
  readonly form: 'verdict' | 'detail' | 'number';
}

export const OUTPUT: Value = { kind: 'output' };

export function text(value: string): Value {
  return { kind: 'text', text: value.slice(0, 4000) };
}

export function list(items: readonly (Value | undefined)[]): Value {
  return { kind: 'list', items: items.slice(0, 200) };
}
