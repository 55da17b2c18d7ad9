import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { statIfPresent } from '../../files/paths';
import { findProgram } from '../../process/programs';
import { isPrivileged } from '../machine';
import { openedPath, OPENING_CALLS, programOf, stringsIn, type CallReader, type SystemCall } from '../strace';
import { LOOK_UP_CALLS, type Comparison } from './question';

/** The sandbox's own tables, which no program reads in passing. */
const TABLES: readonly (readonly [RegExp, string])[] = [
  [/^\/proc\/\d+\/net\/(?:tcp6?|udp6?|unix|dev|route|arp)$/, 'the network'],
  [/^\/proc\/(?:locks$|sysvipc\/)/, "other programs' locks and queues"],
];
const NETWORK_PROGRAM = /^(?:ip|ifconfig|route|ss|netstat|arp|tc|nft|ufw|ip6?tables.*|ethtool|wg)$/;
const MOUNT_TABLE = /^\/proc\/\d+\/mount(?:s|info)$/;
/** Many libraries read that table in passing, so it counts only where the user's own words name it. */
const NAMES_MOUNT_TABLE = /\/proc\/(?:self\/)?mount(?:s|info)|\/etc\/mtab/;
const SET_ID_BITS = 0o6000;

/** Questions about the machine's network, mounts, devices and users, all of which the sandbox has of its own. */
export function watchSystem(reader: CallReader): Comparison {
  const details = new Set<string>();
  const asks = (call: SystemCall, topic: string): unknown =>
    details.add(`\`${programOf(call) || 'It'}\` asked about ${topic}, and the sandbox's answer is not the machine's.`);
  const started: SystemCall[] = [];
  let readMounts = false;

  reader.on([...OPENING_CALLS, ...LOOK_UP_CALLS], (call) => {
    const missed = call.error === 'ENOENT' && /"(\/dev\/(?!fd\/|pts\/|shm\/|log"|std)[^"\\]+)"/.exec(call.args)?.[1];
    if (missed && existsSync(missed)) asks(call, `the device ${missed}`);
    const file = call.result.includes('</proc/') ? (openedPath(call) ?? '') : '';
    const topic = file && TABLES.find(([table]) => table.test(file))?.[1];
    if (topic) asks(call, topic);
    // A program that goes through all processes reads it in passing.
    if (/^\/proc\/1\/(?:comm|cmdline)$/.test(file) && call.command.includes(file)) asks(call, 'the first process');
    if (!MOUNT_TABLE.test(file)) return;
    readMounts = true;
    if (/^(?:mount|findmnt|lsblk)$/.test(programOf(call)) || NAMES_MOUNT_TABLE.test(call.command.join(' ')))
      asks(call, 'the mounts');
  });
  reader.on(['execve'], (call) => {
    if (call.error) return;
    const topic = topicOf(call);
    if (topic) asks(call, topic);
    started.push(call);
  });

  return ({ opened }) => {
    if (readMounts && NAMES_MOUNT_TABLE.test(opened.scripts()))
      details.add("It read the table of mounts, and the sandbox's is not the machine's.");
    for (const call of started) {
      if (programOf(call) === 'mountpoint' && differsOutside(call)) asks(call, 'a mount point');
      if (call.process.exitCode !== 0 && gainsRights(call))
        details.add(
          `\`${programOf(call)}\` failed. It runs with another user's rights, which the sandbox does not give.`,
        );
    }
    return [...details].map((detail) => ({ code: 'ENOTSUP', detail }));
  };
}

function topicOf(call: SystemCall): string | undefined {
  const [program, args] = [programOf(call), call.command.slice(1)];
  if (args.some((word) => /^(?:--help|--version|-V)$/.test(word))) return undefined;
  if (NETWORK_PROGRAM.test(program)) return 'the network';
  if (program === 'hostname' && args.some((word) => /^-[IA]$|^--all-/.test(word))) return "the network's addresses";
  // It uses `ioctl`, which is too frequent to trace.
  if (program === 'chattr' || program === 'lsattr') return "a file's attributes";
  return asksForOthers(program, args, call.cwd) && !isPrivileged() ? 'other users or groups' : undefined;
}

/** In an ordinary user's sandbox, every other user and group is `nobody`. Listings only show that, and do not act on it. */
function asksForOthers(program: string, args: readonly string[], cwd: string): boolean {
  if (program === 'groups' || (program === 'id' && args.some((word) => /^-\w*G|^--groups/.test(word))))
    return args.every((word) => word.startsWith('-')) && (process.getgroups?.().length ?? 0) > 1;
  if (program === 'find') {
    const own = [process.env['USER'], `${process.getuid?.()}`];
    return args.some((word, at) => /^-(?:no)?(?:user|group|[ug]id)$/.test(word) && !own.includes(args[at + 1] ?? ''));
  }
  if (program !== 'stat' || !args.some((word) => /%[uUgG]/.test(word))) return false;
  const files = args.flatMap((word) => statIfPresent(path.resolve(cwd, word)) ?? []);
  return files.some(({ uid, gid }) => uid !== process.getuid?.() || gid !== process.getgid?.());
}

function differsOutside({ command, cwd, process: inside }: SystemCall): boolean {
  const program = findProgram('mountpoint', '/');
  return !program || spawnSync(program, command.slice(1), { cwd, timeout: 5000 }).status !== inside.exitCode;
}

function gainsRights({ args, cwd, process: { exitCode } }: SystemCall): boolean {
  if (exitCode === undefined || process.getuid?.() === 0) return false;
  return ((statIfPresent(path.resolve(cwd, stringsIn(args)[0] ?? ''))?.mode ?? 0) & SET_ID_BITS) !== 0;
}
