import { baseName, words } from './words';

/** Whose view of the system a program has, when it is not the script's. */
export type Elsewhere = 'host' | 'container' | 'chroot' | 'user';

/** A command that starts another, as `sudo`, `timeout` and `ssh` do. */
export interface Wrapper {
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
const CHROOT: Wrapper = { valued: words('-u'), operands: 1, elsewhere: 'chroot' };
const TIMEOUT: Wrapper = { valued: words('-k -s --signal --kill-after'), operands: 1 };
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
    timeout: TIMEOUT,
    gtimeout: TIMEOUT,
    flock: { valued: words('-w -E'), operands: 1 },
    nice: { valued: words('-n') },
    ionice: { valued: words('-c -n') },
    time: { valued: words('-f -o') },
    'xvfb-run': { valued: words('-n -s -e -f -p -w') },
    ...Object.fromEntries(
      [...words('command builtin exec nohup setsid stdbuf unbuffer fakeroot unshare')].map((name) => [name, {}]),
    ),
  }),
);
const LONGEST_CHAIN = 8;

/** The wrapper that a command's first word names. `$SSH` and `${sudo}` hold what their names say. */
export function wrapperOf(word: string): Wrapper | undefined {
  return WRAPPERS.get(/^\$\{?(ssh|sudo)(?:_?cmd)?\b/i.exec(word)?.[1]?.toLowerCase() ?? baseName(word));
}

/** The command in a wrapper's arguments: what follows its options, `NAME=value` words and operands. */
export function wrappedCommand({ valued, operands = 0 }: Wrapper, args: readonly string[]): readonly string[] {
  let skipped = 0;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? '';
    if (valued?.has(word) || (/^-[A-Za-z]{2,3}$/.test(word) && valued?.has(`-${word.at(-1)}`))) index++;
    else if (/^-|^\w+=|^\$\{?\w*(?:opts|options|args|flags)\b/i.test(word)) continue;
    else if (skipped++ === operands) return args.slice(index);
  }
  return [];
}

/** The tail of `command` that is left without the wrappers that stay on this system, such as `sudo` and `env`. */
export function withoutWrappers(command: readonly string[]): readonly string[] {
  let rest = command;
  for (let step = 0; step < LONGEST_CHAIN; step++) {
    const [first = '', ...args] = rest;
    const wrapper = wrapperOf(first);
    const onlyLooksUp = first === 'command' && /^-[vV]$/.test(args[0] ?? '');
    if (!wrapper || onlyLooksUp || (wrapper.elsewhere ?? 'user') !== 'user') break;
    rest = wrappedCommand(wrapper, args);
  }
  return rest;
}
