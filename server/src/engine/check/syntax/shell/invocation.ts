import { baseName, words } from './words';
import { wrappedCommand, wrapperOf, type Elsewhere, type Wrapper } from './wrappers';

/** The program that a command really starts, behind `sudo`, `ssh`, `docker exec` and the like. */
export interface Invocation {
  readonly program: string;
  readonly args: readonly string[];
  readonly elsewhere?: Elsewhere;
}

const CONTAINER: Wrapper = {
  valued: words(`-e -u -w -v -p -c -n -f -h -l -m --env --user --workdir --volume --name --network --platform --mount
    --entrypoint --env-file --container --namespace --context --image --publish`),
  operands: 1,
  elsewhere: 'container',
};
const CONTAINER_TOOLS = words('docker podman nerdctl docker-compose kubectl oc lxc incus pct multipass');
const PROJECT_RUNNERS = words('uv poetry pipenv pdm bundle');
const REMOTE_TOOLS = words('vagrant gcloud adb fly minikube');
const SHELLS = words('sh bash dash ash ksh mksh zsh $SHELL ${SHELL} $BASH');
const PREPARATIONS = words('cd mkdir export set umask source . test [ rm');
const LONGEST_CHAIN = 8;

export function invocationOf(command: readonly string[]): Invocation {
  let rest = command;
  let elsewhere: Elsewhere | undefined;
  for (let step = 0; step < LONGEST_CHAIN; step++) {
    const inner = unwrap(rest);
    if (!inner) break;
    // A wrapper with no command starts a shell, as `ssh host` and `sudo -i` do.
    rest = inner.command.length === 0 && inner.elsewhere ? ['sh'] : inner.command;
    if (elsewhere === undefined || elsewhere === 'user') elsewhere = inner.elsewhere ?? elsewhere;
  }
  const [first = '', ...args] = rest;
  const program = baseName(first);
  return { program: SHELLS.has(program) ? 'sh' : program, args, elsewhere };
}

function unwrap(command: readonly string[]): { command: readonly string[]; elsewhere?: Elsewhere } | undefined {
  const [first = '', ...args] = command;
  const name = baseName(first);
  const inline = args.findIndex((word) => /^(?:-[a-z]*c|--command)$/.test(word));
  const inlineCommand = (): string[] => splitScript(args[inline + 1] ?? '');
  if (name === 'su' || (name === 'runuser' && !args.includes('-u'))) {
    return { command: inline < 0 ? [] : inlineCommand(), elsewhere: 'user' };
  }
  if (SHELLS.has(name)) return inline < 0 ? undefined : { command: inlineCommand() };
  if (REMOTE_TOOLS.has(name) && args.some((word) => word === 'ssh' || word === 'shell')) {
    const dashes = args.indexOf('--');
    const given =
      dashes < 0
        ? []
        : splitScript(
            args
              .slice(dashes + 1)
              .join(' ')
              .replace(/^(?:-\w+ ?)+/, ''),
          );
    return { command: inline < 0 ? given : inlineCommand(), elsewhere: 'host' };
  }
  if (PROJECT_RUNNERS.has(name) && /^(?:run|exec)$/.test(args[0] ?? ''))
    return { command: wrappedCommand({}, args.slice(1)) };
  if (CONTAINER_TOOLS.has(name)) {
    const verb = args.findIndex((word) => word === 'exec' || word === 'run' || word === 'rsh');
    if (verb < 0) return undefined;
    const inner = args.includes('--')
      ? args.slice(args.indexOf('--') + 1)
      : wrappedCommand(CONTAINER, args.slice(verb + 1));
    // With no command the image decides what runs.
    return inner.length === 0 ? undefined : { command: inner, elsewhere: 'container' };
  }
  const wrapper = wrapperOf(first);
  if (!wrapper) return undefined;
  const inner = wrappedCommand(wrapper, args);
  return { command: wrapper.joins ? splitScript(inner.join(' ')) : inner, elsewhere: wrapper.elsewhere };
}

/** The first command of a one-line script that may read its input. */
function splitScript(script: string): string[] {
  const commands = script
    .slice(0, 1000)
    .split(/&&|[;|\n]/)
    .map((command) =>
      Array.from(command.matchAll(/"([^"]*)"|'([^']*)'|>+|[^\s>]+/g), (word) => word[1] ?? word[2] ?? word[0]),
    )
    .map((command) =>
      command.slice(
        Math.max(
          0,
          command.findIndex((word) => !/^\w+=/.test(word)),
        ),
      ),
    );
  return commands.find(([program]) => program !== undefined && !PREPARATIONS.has(program)) ?? commands[0] ?? [];
}
