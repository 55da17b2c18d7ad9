import path from 'node:path';
import { resolveLinks, statIfPresent } from '../../files/paths';
import { holds, isPrivileged, KERNEL_FOLDERS, realMounts } from '../machine';
import { pathsOf, programOf, stringsIn, type CallReader, type SystemCall } from '../strace';
import { INTERPRETER, isData } from './opened-files';
import { answeredOtherwise, LOOK_UP_CALLS, SUSPECTED, type Comparison } from './question';

const OWNERS = 'other users or groups';
/** Every look-up returns an owner, so only the script tells that one is used. */
const READS_OWNER =
  /\bst_[ug]id\b|\.(?:owner|group)\(\)|\b(?:stat\w*|st|\))\.[ug]id\b|\bls\s+-\w*[lng][^\n]*\|.*\$[34]\b/;
const READS_GROUPS = /\bgetgroups\b|\$\{?GROUPS\b/;
const STAYS_ON_ONE_DISK: Readonly<Record<string, RegExp>> = {
  du: /^-\w*x|^--one-file-system/,
  rsync: /^-\w*x|^--one-file-system/,
  tar: /^--one-file-system/,
  find: /^-(?:xdev|mount)$/,
};
const MOST_LOOK_UPS = 10_000;

/** An ordinary user's sandbox knows every other user and group as `nobody`, and has more file systems than the machine. */
export function watchOrdinaryUser(reader: CallReader): Comparison {
  const started: SystemCall[] = [];
  const lookUps = new Map<string, SystemCall>();
  reader.on(['execve'], (call) => call.error ?? started.push(call));
  reader.on(LOOK_UP_CALLS, (call) => {
    if (!call.error && call.name.includes('stat') && lookUps.size < MOST_LOOK_UPS) lookUps.set(call.args, call);
  });

  return ({ opened, lookedClosely, mayRepeat }) => {
    if (isPrivileged()) return [];
    const faults = started.flatMap((call) => {
      if (asksForOthers(call)) return answeredOtherwise(call, OWNERS);
      return meetsMoreDisks(call) ? answeredOtherwise(call, 'where a file system ends') : [];
    });
    const own = opened.ownScripts().map(({ text }) => text);
    if (hasMoreGroups() && own.some((text) => READS_GROUPS.test(text)))
      faults.push(answeredOtherwise(undefined, OWNERS));
    if (!own.some((text) => READS_OWNER.test(text))) return faults;
    if (!lookedClosely && mayRepeat) faults.push({ code: SUSPECTED, detail: 'It may ask who owns a file.' });
    const installed = [...new Set(started.flatMap(interpreterFiles))];
    const foreign = [...lookUps.values()]
      .flatMap(pathsOf)
      .find((file) => isData(file) && !installed.some((place) => holds(place, file)) && isForeign(file, true));
    return foreign ? [...faults, answeredOtherwise(undefined, `the owner of ${foreign}`)] : faults;
  };
}

/** An interpreter looks at its own files as it starts, wherever it is installed. */
function interpreterFiles(call: SystemCall): string[] {
  if (!INTERPRETER.test(programOf(call))) return [];
  const program = path.resolve(call.cwd, stringsIn(call.args)[0] ?? '');
  const folders = [program, resolveLinks(program)].map((file) => path.dirname(file));
  return folders
    .filter((folder) => path.basename(folder) === 'bin')
    .flatMap((folder) => ['bin', 'lib', 'pyvenv.cfg'].map((name) => path.join(folder, '..', name)));
}

/** Listings only show an owner, and do not act on it. */
function asksForOthers(call: SystemCall): boolean {
  const [program, args] = [programOf(call), call.command.slice(1)];
  if (program === 'groups' || (program === 'id' && args.some((word) => /^-\w*G|^--groups/.test(word))))
    return args.every((word) => word.startsWith('-') && !/^--(?:help|version)/.test(word)) && hasMoreGroups();
  if (program === 'find') {
    const own = [process.env['USER'], process.env['LOGNAME'], `${process.getuid?.()}`];
    return args.some((word, at) => /^-(?:no)?(?:user|group|[ug]id)$/.test(word) && !own.includes(args[at + 1] ?? ''));
  }
  if (program !== 'stat' || !args.some((word) => /%[uUgG]/.test(word))) return false;
  return args.some((word) => isForeign(path.resolve(call.cwd, word), false));
}

/** Each folder beside a mount point has a layer of its own. */
function meetsMoreDisks(call: SystemCall): boolean {
  const [option, args] = [STAYS_ON_ONE_DISK[programOf(call)], call.command.slice(1)];
  if (!(option instanceof RegExp) || !args.some((word) => option.test(word))) return false;
  const places = args.filter((word) => !word.startsWith('-')).map((word) => path.resolve(call.cwd, word));
  const mountPoints = [...KERNEL_FOLDERS, ...realMounts().map(({ at }) => at)];
  return (places.length > 0 ? places : [call.cwd]).some((place) =>
    mountPoints.some((at) => at !== place && holds(place, at)),
  );
}

/** Programs look at the folders on their way, and at the system's settings, in passing. */
function isForeign(file: string, isInPassing: boolean): boolean {
  const stats = statIfPresent(file);
  if (!stats || (isInPassing && (!stats.isFile() || /^\/(?:etc|usr|opt)\//.test(file)))) return false;
  return stats.uid !== process.getuid?.() || stats.gid !== process.getgid?.();
}

function hasMoreGroups(): boolean {
  return (process.getgroups?.().length ?? 0) > 1;
}
