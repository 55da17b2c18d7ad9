import type { Span } from '../../../../text/span';
import type { Machine } from '../machine';
import { flagIdentifier } from '../markers';
import {
  allTexts,
  constant,
  flag,
  NONE,
  path,
  text,
  textOf,
  truthOf,
  UNKNOWN,
  type Arguments,
  type Value,
} from './values';
import { opening } from './writes';

interface Declaration {
  readonly names: readonly string[];
  readonly keywords: Arguments['keywords'];
  readonly span: Span;
}

/** The command-line options that a collector declares with argparse, optparse or click, as this run sets them. */
export class Options {
  /** Undefined for a field that several options or `set_defaults` may set. */
  private readonly fields = new Map<string, Declaration | undefined>();
  private readonly names = new Set<string>();

  constructor(private readonly machine: Machine<Value>) {}

  get(field: string): Value | undefined {
    const declaration = this.fields.get(field);
    if (!declaration) return this.fields.has(field) ? UNKNOWN : undefined;
    const value = this.valueOf(declaration);
    const type = declaration.keywords.get('type');
    if (!type || value.kind !== 'text') return value;
    // `FileType` evaluates to a record that holds its mode, and opens the file as the arguments are read.
    for (const { effect } of opening(value, type.kind === 'record' ? type.fields.get('mode') : undefined)) {
      this.machine.noteWrite(value.text, declaration.span, effect);
    }
    const converter = type.kind === 'external' ? type.name : '';
    if (converter === 'str') return value;
    return converter === 'pathlib.Path' ? path(value.text) : UNKNOWN;
  }

  declare({ args, keywords }: Arguments, span: Span): void {
    const names = (allTexts(args) ?? []).flatMap((name) => name.split('/'));
    const chosen =
      names.find((name) => !name.startsWith('-')) ?? names.find((name) => name.startsWith('--')) ?? names[0];
    const field = textOf(keywords.get('dest')) ?? (chosen && flagIdentifier(chosen));
    if (field === undefined) return;
    const isShared = this.fields.has(field) && this.fields.get(field)?.span !== span;
    this.fields.set(field, isShared ? undefined : { names, keywords, span });
    for (const name of names) this.names.add(name);
  }

  setDefaults({ keywords }: Arguments): void {
    for (const field of keywords.keys()) this.fields.set(field, undefined);
  }

  parse(): Value {
    const fields = new Map(Array.from(this.fields.keys(), (field) => [field, this.get(field) ?? UNKNOWN]));
    return { kind: 'record', fields, isOptions: true };
  }

  private valueOf({ names, keywords }: Declaration): Value {
    const { args, settings, purpose } = this.machine.run;
    if (purpose === 'survey' || args.some((arg) => names.some((name) => arg.startsWith(`${name}=`)))) return UNKNOWN;
    const abbreviates = (arg: string): boolean =>
      /^--./.test(arg) && !this.names.has(arg) && names.some((name) => name.startsWith(arg));
    const position = args.findIndex((arg) => names.includes(arg) || abbreviates(arg));
    const action = keywords.get('action');
    const fallback = keywords.get('default');
    const actionName = keywords.has('is_flag') ? 'store_true' : textOf(action);
    const isDeployFlag = names.includes(settings.deployFlag);
    if (actionName === 'store_true' || actionName === 'store_false') {
      const stored = actionName === 'store_true';
      const unset = fallback ? truthOf(fallback) : !stored;
      return (isDeployFlag ? flag : constant)(position >= 0 ? stored : unset);
    }
    if (isDeployFlag) return flag(position >= 0 || truthOf(fallback ?? NONE));
    if (position < 0) return fallback ?? NONE;
    return action || keywords.has('nargs') ? UNKNOWN : text(args[position + 1]);
  }
}
