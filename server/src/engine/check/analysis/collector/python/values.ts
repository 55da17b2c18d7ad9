import type { NodeOf } from '../../../syntax/python/ast';
import { MAX_TEXT_LENGTH, type Values } from '../machine';
import { tidy } from '../paths';

export type Value =
  | { readonly kind: 'text'; readonly text: string; readonly isPath: boolean }
  | { readonly kind: 'constant'; readonly value: number | boolean | null; readonly isFlag?: true }
  | { readonly kind: 'list'; readonly items: readonly Value[] }
  /** A dictionary, or parsed command-line options. */
  | { readonly kind: 'record'; readonly fields: ReadonlyMap<string, Value>; readonly isOptions?: true }
  /** Something imported or built in, by its full name. */
  | { readonly kind: 'external'; readonly name: string }
  | { readonly kind: 'function'; readonly definition: NodeOf<'function'>; readonly scope: Scope }
  /** A class, or a module beside the collector. */
  | { readonly kind: 'namespace'; readonly scope: Scope }
  | { readonly kind: 'unknown' };

export interface Scope {
  readonly id: number;
  readonly outer?: Scope;
  readonly globals: Set<string>;
}

export interface Arguments {
  readonly args: readonly Value[];
  readonly keywords: ReadonlyMap<string, Value>;
}

export const UNKNOWN: Value = { kind: 'unknown' };
export const NONE: Value = { kind: 'constant', value: null };
const TRUE: Value = { kind: 'constant', value: true };
const FALSE: Value = { kind: 'constant', value: false };

export const PYTHON_VALUES: Values<Value> = {
  unknown: UNKNOWN,
  unsetIsError: true,
  fromPath: path,
  textOf,
  isBlank: (value) => value === NONE || textOf(value) === '',
};

export function text(value: string | undefined): Value {
  return value === undefined || value.length > MAX_TEXT_LENGTH ? UNKNOWN : { kind: 'text', text: value, isPath: false };
}

export function path(value: string | undefined): Value {
  return value === undefined || value.length > MAX_TEXT_LENGTH
    ? UNKNOWN
    : { kind: 'text', text: tidy(value), isPath: true };
}

export function constant(value: number | boolean | null | undefined): Value {
  if (value === undefined) return UNKNOWN;
  if (typeof value === 'number') return { kind: 'constant', value };
  if (value === null) return NONE;
  return value ? TRUE : FALSE;
}

/** A truth that comes from the deploy flag. */
export function flag(value: boolean | undefined): Value {
  return value === undefined ? UNKNOWN : { kind: 'constant', value, isFlag: true };
}

export function list(items: readonly Value[]): Value {
  return items.length > MAX_TEXT_LENGTH ? UNKNOWN : { kind: 'list', items };
}

export function isFlag(value: Value): boolean {
  return value.kind === 'constant' && value.isFlag === true;
}

export function textOf(value: Value | undefined): string | undefined {
  return value?.kind === 'text' ? value.text : undefined;
}

export function numberOf(value: Value | undefined): number | undefined {
  return value?.kind === 'constant' && typeof value.value === 'number' ? value.value : undefined;
}

/** What `str()` gives. */
export function shown(value: Value | undefined): string | undefined {
  return textOf(value) ?? numberOf(value)?.toString();
}

/** Undefined unless every one is known. */
export function allTexts(values: readonly Value[], read = textOf): string[] | undefined {
  const texts = values.map((value) => read(value));
  return texts.every((item) => item !== undefined) ? texts : undefined;
}

export function truthOf(value: Value): boolean | undefined {
  if (value.kind === 'text') return value.text !== '';
  if (value.kind === 'constant') return Boolean(value.value);
  return value.kind === 'list' ? value.items.length > 0 : undefined;
}

export function areEqual(first: Value, second: Value): boolean | undefined {
  const isPlain = ({ kind }: Value): boolean => kind === 'text' || kind === 'constant';
  if (!isPlain(first) || !isPlain(second)) return undefined;
  if (first.kind === 'constant' && second.kind === 'constant') return first.value === second.value;
  return textOf(first) === textOf(second);
}
