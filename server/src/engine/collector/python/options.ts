import type { Span } from '../../text/span';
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

/** The command-line options that a collector declares with argparse, optparse or click, as this run sets them. */
export class Options {
  private readonly fields = new Map<string, Value>();
  private readonly openedOnParsing: { target: Value; mode: Value | undefined; span: Span }[] = [];

  constructor(private readonly machine: Machine<Value>) {}

  get(name: string): Value | undefined {
    return this.fields.get(name);
  }

  declare({ args, keywords }: Arguments, span: Span): void {
    const names = (allTexts(args) ?? []).flatMap((name) => name.split('/'));
    const chosen =
      names.find((name) => !name.startsWith('-')) ?? names.find((name) => name.startsWith('--')) ?? names[0];
    const field = textOf(keywords.get('dest')) ?? (chosen && flagIdentifier(chosen));
    if (field === undefined) return;
    const value = this.valueOf(names, keywords);
    const type = keywords.get('type');
    // `FileType` evaluates to a record that holds its mode.
    if (type?.kind === 'record') this.openedOnParsing.push({ target: value, mode: type.fields.get('mode'), span });
    const isPlainType = !type || (type.kind === 'external' && /^(str|pathlib\.Path)$/.test(type.name));
    const converted = type?.kind === 'external' && type.name === 'pathlib.Path' ? path(textOf(value)) : value;
    const typed = isPlainType ? converted : UNKNOWN;
    const result = value.kind === 'text' ? typed : value;
    // Of two options that share a field, neither is modelled.
    this.fields.set(field, this.fields.has(field) ? UNKNOWN : result);
  }

  setDefaults({ keywords }: Arguments): void {
    for (const field of keywords.keys()) this.fields.set(field, UNKNOWN);
  }

  parse(): Value {
    for (const { target, mode, span } of this.openedOnParsing) {
      for (const { effect } of opening(target, mode)) this.machine.noteWrite(textOf(target), span, effect);
    }
    return { kind: 'record', fields: new Map(this.fields), isOptions: true };
  }

  private valueOf(names: readonly string[], keywords: Arguments['keywords']): Value {
    const { args, settings, purpose } = this.machine.run;
    if (purpose === 'survey' || args.some((arg) => names.some((name) => arg.startsWith(`${name}=`)))) return UNKNOWN;
    const position = args.findIndex((arg) => names.includes(arg));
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
