import { statIfPresent } from '../files/paths';

/** What root needs to work with any user's files. It cannot mount, make devices or open files by handle. */
const ROOT_KEEPS = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'SETGID', 'SETUID', 'NET_BIND_SERVICE'];

/** Bubblewrap's options for the namespaces and rights of the commands. */
export function isolationOptions(privileged: boolean, hasNetwork: boolean): string[] {
  const [uid, gid] = [`${process.getuid?.()}`, `${process.getgid?.()}`];
  const apart = ['pid', 'ipc', 'uts', 'cgroup-try', ...(hasNetwork ? [] : ['net'])];
  return [
    ['--die-with-parent', '--chdir', '/', '--cap-drop', 'ALL'],
    privileged ? [] : ['--unshare-user', '--uid', uid, '--gid', gid],
    uid === '0' ? ROOT_KEEPS.flatMap((name) => ['--cap-add', `CAP_${name}`]) : [],
    apart.map((kind) => `--unshare-${kind}`),
  ].flat();
}

/**
 * Bubblewrap's last options, which make strace the sandbox's first process. So it need not follow bubblewrap's own
 * work, and it reports the ids that the commands know. It needs a capability to read a program that changes its user
 * or hides its memory, which an ordinary user's commands must not inherit.
 */
export function underStrace(strace: readonly string[]): string[] {
  const isRoot = process.getuid?.() === 0;
  const setpriv = isRoot ? undefined : ['/usr/bin/setpriv', '/bin/setpriv'].find(statIfPresent);
  return [
    isRoot || setpriv ? ['--cap-add', 'CAP_SYS_PTRACE'] : [],
    ['--as-pid-1', '--', ...strace],
    setpriv ? [setpriv, '--inh-caps=-all', '--ambient-caps=-all'] : [],
  ].flat();
}

/** Bubblewrap lends the real ones, whose mode root's `chmod 600 "$LOG"` would change. They work on a read-only mount too. */
export function devicesToProtect(): string[] {
  const devices = ['null', 'zero', 'full', 'random', 'urandom', 'tty'].map((name) => `/dev/${name}`);
  return process.getuid?.() === 0 ? devices.filter((device) => statIfPresent(device)?.uid === 0) : [];
}
