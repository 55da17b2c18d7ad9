import type { Heredoc, SimpleCommand } from '../../syntax/shell/heredocs/heredoc';
import { wrapperOf, type Elsewhere } from '../../syntax/shell/wrappers';
import { textOf } from '../../../text/span';
import type { Destination, Format } from './format';
import type { Script } from './script';
import { invocationOf, type Invocation } from '../../syntax/shell/invocation';
import { words } from '../../syntax/shell/words';

/** What becomes of a body. */
export interface Receiver extends Destination {
  readonly program: string;
  readonly elsewhere?: Elsewhere;
  /** Whether the code arrives as an argument, which leaves standard input free. */
  readonly asArgument?: boolean;
  /** The command that gets the text, seen through a pipe, a variable or a function of the script. */
  readonly command?: SimpleCommand;
}

const INTERPRETERS: readonly (readonly [RegExp, Format])[] = [
  [/^(?:python[\d.]*|pypy3?|\$\{?PY(?:THON)?3?(?:_BIN)?\}?)$/i, 'python'],
  [/^(?:node|nodejs|deno|bun|mongosh|mongo)$/, 'javascript'],
  [/^perl$/, 'perl'],
  [/^ruby$/, 'ruby'],
  [/^php[\d.]*$/, 'php'],
  [/^(?:pwsh|powershell(?:\.exe)?)$/, 'powershell'],
  [/^(?:expect|tclsh)$/, 'tcl'],
  [/^(?:lua[\d.]*|luajit|osascript|Rscript|R|julia|gnuplot)$/, 'program'],
];
const SQL_CLIENT =
  /^(?:psql|mysql|mariadb|sqlite3?|sqlplus|sqlcmd|duckdb|clickhouse-client|cqlsh|\$\{?(?:psql|mysql)\b.*)$/i;
const READERS_OF = new Map<string, Format>(
  Object.entries({
    crontab: 'crontab',
    make: 'make',
    kubectl: 'yaml',
    gh: 'markdown',
    glab: 'markdown',
    patch: 'diff',
  }),
);
const PRINTED: Receiver = { kind: 'reader', program: 'cat' };
const SCHEDULERS = words('at batch sbatch qsub');
/** Options of shells and interpreters whose value is not the script, as in `-euo pipefail` and `-W ignore`. */
const VALUED = /^-(?:[a-z]*o|[WXO])$/;
const OWN_INPUT = /^(?:-|\/dev\/stdin|\/dev\/fd\/\d)$/;

export function receiverOf(heredoc: Heredoc, script?: Script): Receiver {
  const { command, setting, compound, feedsStdin } = heredoc;
  if (compound) return { kind: 'reader', program: '' };
  const follow = (written: SimpleCommand, onStdin: boolean): Receiver => {
    const words = script?.spelledOut(written.words) ?? written.words;
    const spelled = words === written.words ? written : { ...written, words };
    const wrapped = script && onStdin ? receiverInFunction(spelled, script) : undefined;
    if (wrapped) return wrapped;
    const { kind, program, language, file, elsewhere } = receiverFor(spelled, onStdin);
    return { kind, program, language, file, elsewhere, command: spelled };
  };
  let receiver = follow(command, feedsStdin);
  const onlyPassesOn = (): boolean => receiver.file === undefined && /^(?:cat|sed|envsubst)$/.test(receiver.program);
  for (const next of setting.downstream?.() ?? []) if (onlyPassesOn()) receiver = follow(next, true);
  const outer = onlyPassesOn() ? setting.capturedBy?.() : undefined;
  return (outer && receiverOfArgument(outer)) ?? receiver;
}

/** For `as_root() { sudo bash "$@"; }`: the first command of the function that would run its input as code. */
function receiverInFunction({ words: [name = '', ...passed] }: SimpleCommand, script: Script): Receiver | undefined {
  if (wrapperOf(name) || !script.hasFunction(name)) return undefined;
  for (const call of script.callsIn(name)) {
    const { setting } = call;
    const inner = call.command();
    if (inner.words[0] === 'shift') passed.splice(0, Number(inner.words[1] ?? 1));
    const isPipedOn = setting.upstream !== undefined && textOf(script.source.text, setting.upstream) === 'cat';
    if (inner.words.join() === 'cat' && setting.downstream) continue;
    if ((setting.inputReplaced && !isPipedOn) || inner.redirects.some(({ descriptor }) => descriptor === 0)) continue;
    const words = script.spelledOut(inner.words).flatMap((word) => {
      const parameter = /^\$\{?([1-9@*])\}?$/.exec(word)?.[1];
      return parameter === undefined ? word : /\d/.test(parameter) ? (passed[Number(parameter) - 1] ?? []) : passed;
    });
    const receiver = receiverFor({ ...inner, words }, true);
    const takesNoCode = words.some((word) => /^(?:-[cenvV]|--version)$/.test(word)) && receiver.kind !== 'shell';
    if (/^(?:cat|tee|read)$/.test(receiver.program)) return undefined;
    if (/^(?:shell|interpreter)$/.test(receiver.kind) && !takesNoCode) {
      return { ...receiver, command: { ...inner, words } };
    }
  }
  return undefined;
}

function receiverFor(command: SimpleCommand, feedsStdin: boolean): Receiver {
  // Most heredocs are of this kind.
  if (command.words.length === 1 && command.words[0] === 'cat' && command.redirects.length === 1) return PRINTED;
  // An unknown command that ends in `bash -s` is some wrapper around ssh.
  const isWrapped = /^[\w-]+ (?:\S+ )?(?:ba)?sh -s$/.test(command.words.join(' '));
  const known = invocationOf(command.words);
  const invocation: Invocation =
    isWrapped && known.program !== 'sh' ? { program: 'sh', args: [], elsewhere: 'host' } : known;
  const { program, args, elsewhere } = invocation;
  const [first] = command.words;
  const isDiscarded =
    first === 'cat' && command.redirects.some(({ descriptor, target }) => descriptor === 1 && target === '/dev/null');
  if (first === ':' || first === 'true' || isDiscarded || (first === undefined && command.redirects.length === 1)) {
    return { kind: 'nobody', program };
  }
  const source = args.find(
    (word, index) => word === '-' || !(word.startsWith('-') || VALUED.test(args[index - 1] ?? '')),
  );
  const readsCode = source === undefined ? feedsStdin : OWN_INPUT.test(source);
  if (program === 'sh') {
    const fromInput = args.some((word) => /^-[a-z]*s[a-z]*$/.test(word));
    if (readsCode || fromInput) return { kind: 'shell', program, language: 'shell', elsewhere };
  }
  if (SCHEDULERS.has(program)) return { kind: 'reader', program, language: 'shell' };
  if (SQL_CLIENT.test(program)) {
    const isData = args.some((word) => /^(?:-[ce]|--command|--execute)$/.test(word));
    if (!isData) return { kind: 'interpreter', program, language: 'sql', elsewhere };
  }
  const language = languageOf(program);
  const takesOperands = /^(?:mongo|deno|bun)/.test(program) || source?.endsWith('manage.py');
  if (language && language !== 'sql' && (readsCode || takesOperands))
    return { kind: 'interpreter', program, language, elsewhere };
  if (/^(?:[gm]?awk|jq)$/.test(program) && args.includes('-f') && OWN_INPUT.test(args[args.indexOf('-f') + 1] ?? '')) {
    return { kind: 'interpreter', program, language: program === 'jq' ? 'program' : 'awk', elsewhere };
  }
  const builds = /^(?:docker|podman|buildah)$/.test(program) && args.includes('build');
  const file = fileWritten(command, invocation);
  return { kind: 'reader', program, language: builds ? 'dockerfile' : languageReadBy(invocation), file };
}

/** For `outer "$(cat <<EOF ...)"`. */
function receiverOfArgument(outer: SimpleCommand): Receiver | undefined {
  const position = outer.words.findIndex((word) => word.startsWith('$(') && word.includes('<<'));
  if (position < 1) return undefined;
  const leading = outer.words.slice(0, position);
  const isCode = /^-[a-z]*[cer]$/.test(leading.at(-1) ?? '');
  const { program, args, elsewhere } = invocationOf(isCode ? leading.slice(0, -1) : leading);
  if (program === 'eval' || (program === 'sh' && args.length === 0 && (isCode || elsewhere === 'host'))) {
    return { kind: 'shell', program, language: 'shell', elsewhere, asArgument: true };
  }
  const language = languageOf(program);
  if (language && isCode) return { kind: 'interpreter', program, language, elsewhere, asArgument: true };
  return { kind: 'reader', program, language: languageReadBy({ program, args }) };
}

/** People write commit messages as they write Markdown. */
function languageReadBy({ program, args }: Invocation): Format | undefined {
  if (program !== 'git') return READERS_OF.get(program);
  return args.some((word) => /^(?:commit|tag|notes|merge)$/.test(word)) ? 'markdown' : undefined;
}

/** The language of the code that a program runs. */
export function languageOf(program: string): Format | undefined {
  return SQL_CLIENT.test(program) ? 'sql' : INTERPRETERS.find(([pattern]) => pattern.test(program))?.[1];
}

export function fileWritten({ redirects }: SimpleCommand, { program, args }: Invocation): string | undefined {
  if (/^(?:tee|sponge|install|COPY|ADD|write_\w+)$/i.test(program)) {
    return args.findLast((word) => !/^-|^>|^\/dev\//.test(word));
  }
  if (program === 'dd') return args.find((word) => word.startsWith('of='))?.slice(3);
  const remote = args.findIndex((word) => word === '>' || word === '>>');
  if (remote >= 0) return args[remote + 1];
  const file = redirects.findLast(({ operator, descriptor }) => descriptor === 1 && /^(?:>[>|]?|&>>?)$/.test(operator));
  return file?.target.startsWith('/dev/') ? undefined : file?.target;
}
