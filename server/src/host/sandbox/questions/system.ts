import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { statIfPresent } from '../../files/paths';
import { findProgram } from '../../process/programs';
import { openedPath, OPENING_CALLS, programOf, stringsIn, type CallReader, type SystemCall } from '../strace';
import { answeredOtherwise, LOOK_UP_CALLS, type Comparison } from './question';

/** The sandbox's own tables, which no program reads in passing. */
const TABLES: readonly (readonly [RegExp, string])[] = [
  [/^\/proc\/\d+\/net\/(?:tcp6?|udp6?|unix|dev|route|arp)$/, 'the network'],
  [/^\/proc\/(?:locks$|sysvipc\/)/, "other programs' locks and queues"],
];
const NETWORK_PROGRAM = /^(?:ip|ifconfig|route|ss|netstat|arp|tc|nft|ufw|ip6?tables.*|ethtool|wg)$/;
const MOUNT_TABLE = /^\/proc\/\d+\/mount(?:s|info)$/;
/** Many libraries read that table in passing, so it counts only where the user's own words name it. */
const NAMES_MOUNT_TABLE = /\/proc\/(?:self\/)?mount(?:s|info)|\/etc\/mtab|\b(?:disk_partitions|getmntent)\b/;
/** The same goes for the network's interfaces, which npm and the C library list. */
const LISTS_INTERFACES =
  /\b(?:networkInterfaces|net_if_(?:addrs|stats)|if_nameindex|getifaddrs|netifaces|ip_address_list)\b/;
/** `df` gives the true figures, under the name and kind of a layer. */
const DEVICE_OF_DISK = "a disk's device or kind";
const NAMES_DEVICE = /^-[a-zA-Z]*[Tt]|^--(?:print-)?type|^--output=.*(?:source|fstype)|^\/dev\/(?!shm)/;
const PICKS_DEVICE = /\bdf\b[^\n|]*\|[^\n]*(?:\/dev\b(?!\/null)|print \$1\b)/;
const ATTRIBUTES = "a file's attributes";
/** In a line of `lsattr`, any but those that only tell how the file is stored. */
const SET_ATTRIBUTE = /^(?:\d+ +)*(?=[-a-zA-Z]{13,} )[-eIhN]*[^-eIhN ]/m;
const SET_ID_BITS = 0o6000;

/** Questions about the machine's network, mounts, devices and users, all of which the sandbox has of its own. */
export function watchSystem(reader: CallReader): Comparison {
  const details = new Set<string>();
  const asks = (call: SystemCall, topic: string): unknown => details.add(answeredOtherwise(call, topic).detail);
  const started: SystemCall[] = [];
  /** One device for each program is enough to name the question. */
  const missedDevice = new Set<string>();
  let readMounts = false;
  let listedInterfaces: SystemCall | undefined;

  reader.on([...OPENING_CALLS, ...LOOK_UP_CALLS], (call) => {
    const missed = call.error === 'ENOENT' && /"(\/dev\/(?!fd\/|pts\/|shm\/|log"|std)[^"\\]+)"/.exec(call.args)?.[1];
    if (missed && !missedDevice.has(programOf(call)) && existsSync(missed)) {
      missedDevice.add(programOf(call));
      asks(call, `the device ${missed}`);
    }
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
  reader.on(['socket'], (call) => call.args.includes('NETLINK_ROUTE') && (listedInterfaces ??= call));
  reader.on(['execve'], (call) => {
    if (call.error) return;
    const topic = topicOf(call);
    if (topic) asks(call, topic);
    started.push(call);
  });

  return ({ opened }) => {
    if (readMounts && NAMES_MOUNT_TABLE.test(opened.scripts()))
      details.add("It read the table of mounts, and the sandbox's is not the machine's.");
    const isInOwnScript = (words: RegExp): boolean => opened.ownScripts().some(({ text }) => words.test(text));
    if (listedInterfaces && isInOwnScript(LISTS_INTERFACES)) asks(listedInterfaces, "the network's interfaces");
    for (const call of started) {
      if (programOf(call) === 'df' && isInOwnScript(PICKS_DEVICE)) asks(call, DEVICE_OF_DISK);
      if (programOf(call) === 'mountpoint' && differsOutside(call)) asks(call, 'a mount point');
      if (programOf(call) === 'lsattr' && hasAttributesOutside(call)) asks(call, ATTRIBUTES);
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
  if (program === 'chattr') return ATTRIBUTES;
  const asksForDevice = program === 'df' && args.some((word) => NAMES_DEVICE.test(word));
  return asksForDevice ? DEVICE_OF_DISK : undefined;
}

function differsOutside({ command, cwd, process: inside }: SystemCall): boolean {
  const program = findProgram('mountpoint', '/');
  return !program || spawnSync(program, command.slice(1), { cwd, timeout: 5000 }).status !== inside.exitCode;
}

/** A layer may show none, which is the true answer for most files. Ansible asks about each that it handles. */
function hasAttributesOutside({ command, cwd }: SystemCall): boolean {
  const program = findProgram('lsattr', '/') ?? '/usr/bin/lsattr';
  // With `-l` it would spell them out.
  const args = command.slice(1).map((word) => (/^-\w+$/.test(word) ? word.replace('l', 'a') : word));
  const real = spawnSync(program, args, { cwd, timeout: 5000, encoding: 'latin1' });
  return real.error !== undefined || SET_ATTRIBUTE.test(real.stdout);
}

function gainsRights({ args, cwd, process: { exitCode } }: SystemCall): boolean {
  if (exitCode === undefined || process.getuid?.() === 0) return false;
  return ((statIfPresent(path.resolve(cwd, stringsIn(args)[0] ?? ''))?.mode ?? 0) & SET_ID_BITS) !== 0;
}
