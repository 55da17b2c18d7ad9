import type { SimpleCommand } from '../../syntax/shell/heredocs/heredoc';
import { baseName, words } from '../../syntax/shell/words';
import { withoutWrappers, wrappedCommand, wrapperOf } from '../../syntax/shell/wrappers';

/** `forwards` takes input that it has no use for, as `ssh` does; `asks` waits for an answer; `filters` has no file. */
export type Appetite = 'forwards' | 'asks' | 'filters';

/** How many operands a filter takes before its files. */
const FILTERS = new Map(
  Object.entries({
    cat: 0,
    sort: 0,
    uniq: 0,
    wc: 0,
    head: 0,
    tail: 0,
    base64: 0,
    cut: 0,
    grep: 1,
    sed: 1,
    awk: 1,
    jq: 1,
  }),
);
const DETACHES = /^-[a-z]*d[a-z]*$|^--detach$|^(?:--interactive|-i)=false$/;
const ALWAYS_FILTERS = words('tee tr xargs mail sendmail');

/** Whether a command reads the standard input that it inherits. */
export function appetiteOf({ words: all, redirects }: SimpleCommand): Appetite | undefined {
  if (redirects.some(({ descriptor }) => descriptor === 0)) return undefined;
  const [name = '', ...args] = withoutWrappers(all);
  const program = baseName(name);
  const has = (pattern: RegExp): boolean => args.some((word) => pattern.test(word));
  switch (program) {
    case 'ssh':
      return sshOptions(args).some((word) => /^-[A-Za-z]{0,3}[nfNVGO][A-Za-z]{0,2}$|StdinNull/.test(word))
        ? undefined
        : 'forwards';
    case 'ffmpeg':
      return has(/^-(?:nostdin|version)$/) ? undefined : 'forwards';
    case 'docker':
    case 'podman':
    case 'docker-compose':
    case 'kubectl': {
      const call = containerOptions(program, args);
      return call && isAttached(call) && !call.options.some((word) => DETACHES.test(word)) ? 'forwards' : undefined;
    }
    case 'mysql':
    case 'psql':
      return has(/^-[A-Za-z]{0,4}[ecflV]$|^-e|^--(?:execute|command|file|list|version)/) ? undefined : 'filters';
    case 'python':
    case 'python3':
      return has(/\binput\(|\bsys\.stdin\b/) ? 'filters' : undefined;
    case 'read':
    case 'mapfile':
    case 'readarray':
      return has(/^-[a-z]*u\d?$/) ? undefined : 'asks';
    case 'apt':
    case 'apt-get':
    case 'dnf':
    case 'yum':
      return has(/^(?:install|upgrade|remove|purge)$/) && !has(/^-[a-z]*(?:y|qq)|^--(?:yes|assume)/)
        ? 'asks'
        : undefined;
    case 'rm':
    case 'cp':
    case 'mv':
      return has(/^-[a-z]*i[a-z]*$/) ? 'asks' : undefined;
    default: {
      const operands = args.filter((word) => !/^-|^\d+$/.test(word)).length;
      const needsNoInput =
        has(/^--(?:version|help|null-input)$/) || (/^(?:jq|grep)$/.test(program) && has(/^-[a-z]*[nrR]/));
      const isFilter = ALWAYS_FILTERS.has(program) || operands === FILTERS.get(program);
      return isFilter && !needsNoInput && !args.some((word) => word.includes('BEGIN')) ? 'filters' : undefined;
    }
  }
}

/** The arguments of `ssh` itself, without the remote command. */
export function sshOptions(args: readonly string[]): readonly string[] {
  return args.slice(0, args.length - wrappedCommand(wrapperOf('ssh') ?? {}, args).length);
}

/** A call such as `docker exec`, with its own options: those of the inner command, as in `sed -i`, are left out. */
export interface ContainerCall {
  readonly verb: string;
  readonly options: readonly string[];
  readonly isCompose: boolean;
  /** Whether a variable may hold more options. */
  readonly isUncertain: boolean;
}

export function containerOptions(program: string, args: readonly string[]): ContainerCall | undefined {
  const index = args.findIndex((word) => word === 'exec' || word === 'run');
  const [verb, ...rest] = index < 0 ? [] : args.slice(index);
  const isValueOfBuild = args.slice(0, index).some((word) => /^buildx?$/.test(word));
  if (verb === undefined || isValueOfBuild) return undefined;
  const isValue = (position: number): boolean =>
    /^-(?:[dit]*[aehlmuwvpnc]|-(?!rm$|read-only$|detach$|tty$|init$|privileged$|interactive$|stdin$)[a-z-]+)$/.test(
      rest[position - 1] ?? '',
    );
  const isOperand = (word: string, position: number): boolean => !word.startsWith('-') && !isValue(position);
  const end = /^(?:kubectl|oc)$/.test(program) ? rest.indexOf('--') : rest.findIndex(isOperand);
  const options = end < 0 ? rest : rest.slice(0, end);
  const [operand = '', next = ''] = rest.slice(options.length);
  // In `docker exec $tty db psql` the first operand is no container.
  const mayBeOptions = (word: string): boolean => /^\$.*(?:[@*]|opt|arg|flag|tty|interactive)/i.test(word);
  const isUncertain =
    [...options, operand].some(mayBeOptions) ||
    (operand.startsWith('$') &&
      (next.startsWith('-') ||
        (next.startsWith('$') && rest.length > options.length + 2) ||
        (verb === 'run' && !/image|:/i.test(operand))));
  return {
    verb,
    options,
    isUncertain,
    isCompose: program === 'docker-compose' || args.slice(0, index).includes('compose'),
  };
}

export function isAttached({ options, isCompose }: ContainerCall): boolean {
  return isCompose || options.some((word) => /^-[dtq]*i[dtq]*[euwvp]?$|^--(?:interactive|stdin)\b|^stdin$/i.test(word));
}
