import { baseName, words } from './words';

/** Whose view of the system the program has, when it is not the script's. */
export type Elsewhere = 'host' | 'container' | 'user';

/** The program that a command really starts, behind `sudo`, `ssh`, `docker exec` and the like. */
export interface Invocation {
  readonly program: string;
  readonly args: readonly string[];
  readonly elsewhere?: Elsewhere;
}

interface Wrapper {
  /** Options that take the next word as their value. */
  readonly valued?: ReadonlySet<string>;
  /** Words between the options and the command, such as a host. */
  readonly operands?: number;
  readonly elsewhere?: Elsewhere;
  /** Whether it hands the rest to a shell as one string. */
  readonly joins?: boolean;
}

const SSH: Wrapper = {
  valued: words('-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w'),
  operands: 1,
  elsewhere: 'host',
  joins: true,
};
const SUDO: Wrapper = { valued: words('-u -g -p -C -D -h -R -T -U --user --group'), elsewhere: 'user' };
const CHROOT: Wrapper = { valued: words('-u'), operands: 1, elsewhere: 'container' };
const CONTAINER: Wrapper = {
  valued: words(`-e -u -w -v -p -c -n -f -h -l -m --env --user --workdir --volume --name --network --platform --mount
    --entrypoint --env-file --container --namespace --context --image --publish`),
  operands: 1,
  elsewhere: 'container',
};
const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    ssh: SSH,
    autossh: SSH,
    sudo: SUDO,
    doas: SUDO,
    pkexec: SUDO,
    runuser: SUDO,
    gosu: { operands: 1, elsewhere: 'user' },
    'su-exec': { operands: 1, elsewhere: 'user' },
    chroot: CHROOT,
    'arch-chroot': CHROOT,
    nsenter: { valued: words('-t --target'), elsewhere: 'container' },
    'lxc-attach': { valued: words('-n --name'), elsewhere: 'container' },
    'systemd-nspawn': { valued: words('-D -M -u'), elsewhere: 'container' },
    wsl: { valued: words('-d -u'), elsewhere: 'container' },
    env: { valued: words('-u -C') },
    sshpass: { valued: words('-p -f -d') },
    timeout: { valued: words('-k -s'), operands: 1 },
    flock: { valued: words('-w -E'), operands: 1 },
    nice: { valued: words('-n') },
    ionice: { valued: words('-c -n') },
    ...Object.fromEntries(
      [...words('command builtin exec nohup setsid stdbuf time fakeroot unshare')].map((name) => [name, {}]),
    ),
  }),
);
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
  // `$SSH` and `${sudo}` hold what their names say.
  const name = /^\$\{?(ssh|sudo)(?:_?cmd)?\b/i.exec(first)?.[1]?.toLowerCase() ?? baseName(first);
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
  if (PROJECT_RUNNERS.has(name) && /^(?:run|exec)$/.test(args[0] ?? '')) return { command: after({}, args.slice(1)) };
  if (CONTAINER_TOOLS.has(name)) {
    const verb = args.findIndex((word) => word === 'exec' || word === 'run' || word === 'rsh');
    if (verb < 0) return undefined;
    const inner = args.includes('--') ? args.slice(args.indexOf('--') + 1) : after(CONTAINER, args.slice(verb + 1));
    // With no command the image decides what runs.
    return inner.length === 0 ? undefined : { command: inner, elsewhere: 'container' };
  }
  const wrapper = WRAPPERS.get(name);
  if (!wrapper) return undefined;
  const inner = after(wrapper, args);
  return { command: wrapper.joins ? splitScript(inner.join(' ')) : inner, elsewhere: wrapper.elsewhere };
}

function after({ valued, operands = 0 }: Wrapper, args: readonly string[]): readonly string[] {
  let skipped = 0;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? '';
    if (valued?.has(word) || (/^-[A-Za-z]{2,3}$/.test(word) && valued?.has(`-${word.at(-1)}`))) index++;
    else if (/^-|^\w+=|^\$\{?\w*(?:opts|options|args|flags)\b/i.test(word)) continue;
    else if (skipped++ === operands) return args.slice(index);
  }
  return [];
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
