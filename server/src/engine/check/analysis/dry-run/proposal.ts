import { kindOf } from '../../kind';
import { scriptSource } from '../../syntax/shell/source';
import type { Span } from '../../../text/span';
import { switchesInProgram } from './program';
import { switchesInShell } from './shell';
import { isOff, onAndOff, type Switch } from './switches';

/** A rehearsal that the user can edit before anything runs. The source only suggests it. */
export interface Proposal {
  /** Where the script reads its switch. */
  readonly span: Span;
  /** Such as `--dry-run` or `DRY_RUN`. */
  readonly switchName: string;
  readonly safe: readonly string[];
  readonly armed: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly armedEnv: Readonly<Record<string, string>>;
  /** A `--check` reports a difference with exit 1. */
  readonly okExit: readonly number[];
}

export interface Script {
  /** As the commands are to spell it. */
  readonly path: string;
  readonly text: string;
  readonly languageId?: string;
}

/** For a shell, Python or JavaScript file that takes `--dry-run`, `--apply`, `DRY_RUN` or the like. */
export function proposeRehearsal(script: Script): Proposal | undefined {
  const language = languageOf(script);
  const command = commandFor(script);
  if (!language || !command) return undefined;
  // Blanks keep the offsets.
  const text = script.text.replace(/^\uFEFF|(?<!\\)\r(?=\n)/g, ' ');
  const switches = language === 'shell' ? switchesInShell(scriptSource(text)) : switchesInProgram(text, language);
  const [main] = switches.sort((one, other) => rank(one) - rank(other) || one.start - other.start);
  if (!main) return undefined;

  const plain = { safe: command, armed: command, env: {}, armedEnv: {}, okExit: [] };
  const found = { ...plain, span: { start: main.start, end: main.end }, switchName: main.name };
  if (main.kind === 'variable') return { ...found, ...environments(main) };
  const arming = switches.find(({ kind, role }) => kind === 'flag' && role === 'arms');
  return {
    ...found,
    safe: main.role === 'holds-back' ? [...command, main.name] : command,
    armed: arming ? [...command, arming.name] : command,
    okExit: main.name.startsWith('--check') ? [1] : [],
  };
}

/** How to start a script, with or without a switch. */
export function commandFor(script: Script): string[] | undefined {
  const kind = kindOf(script.path, script.text, script.languageId);
  const file = script.path.startsWith('-') ? `./${script.path}` : script.path;
  if (kind?.language === 'shell') return [kind.dialect, file];
  if (kind?.language === 'python') return ['python3', file];
  return languageOf(script) === 'javascript' ? ['node', file] : undefined;
}

function languageOf({ path, text, languageId }: Script): 'shell' | 'python' | 'javascript' | undefined {
  const language = kindOf(path, text, languageId)?.language;
  if (language === 'shell' || language === 'python') return language;
  const isJavaScript = /\.[cm]?js$/.test(path) || languageId === 'javascript' || /^#![^\n]*\bnode\b/.test(text);
  return isJavaScript ? 'javascript' : undefined;
}

/** A flag often just sets the variable, and a name that says "dry" leaves the least doubt. */
function rank({ kind, role, name }: Switch): number {
  if (role === 'holds-back' && /dry/i.test(name)) return kind === 'flag' ? 0 : 1;
  return (kind === 'flag' ? 2 : 4) + (role === 'arms' ? 1 : 0);
}

function environments(variable: Switch & { kind: 'variable' }): Pick<Proposal, 'env' | 'armedEnv'> {
  const { name, role, comparedWith, fallback } = variable;
  const [on, off] = onAndOff(comparedWith) ?? onAndOff(fallback) ?? ['1', '0'];
  // Left unset where that is off: many scripts take any value, even 0, for on.
  const isOnUnlessSet = onAndOff(fallback) ? !isOff(fallback) : isOff(comparedWith);
  const [whenOn, whenOff] = [{ [name]: on }, isOnUnlessSet ? { [name]: off } : {}];
  return role === 'holds-back' ? { env: whenOn, armedEnv: whenOff } : { env: whenOff, armedEnv: whenOn };
}
