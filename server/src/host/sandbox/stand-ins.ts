import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Call } from '../../engine/run/effects';
import { ancestors, isInside, resolveLinks, statIfPresent } from '../files/paths';
import { isTopOfProject } from '../files/project-top';
import { OWN_FOLDER } from './mounts';
import { OUTSIDE_PROGRAMS, type OutsideProgram } from './outside-programs';
import type { SandboxCommand } from './runner';
import { programOf, type CallReader } from './strace';

export const STAND_IN_FOLDER = `${OWN_FOLDER}/bin`;
export const DEFAULT_PATH = '/usr/bin:/bin';

const SYSTEM_FOLDER = /^\/(?:usr|s?bin)(?:\/|$)/;

type Use = Pick<SandboxCommand, 'cwd' | 'env' | 'services'>;

/** Those of one session. Each run gets them anew. */
export class StandIns {
  /** What those are made for that no run has used yet. */
  private unused: string | undefined;

  /** `folder` is where we reach the sandbox's own folder. */
  constructor(private readonly folder: string) {}

  /** May be called while the sandbox comes up. */
  prepare(use: Use): void {
    const purpose = JSON.stringify([use.cwd, use.env?.['PATH'], use.services]);
    if (purpose !== this.unused) writeStandIns(this.folder, use);
    this.unused = purpose;
  }

  begin(use: Use, reader: CallReader): void {
    this.prepare(use);
    this.unused = undefined;
    reader.on(['execve'], (call) => {
      const served = OUTSIDE_PROGRAMS.find(({ server }) => !call.error && server?.test(programOf(call)));
      if (served) markServed(this.folder, served.server);
    });
  }
}

/** A program that is not installed gets none, so that `command -v` answers truly, and nor does the user's own mock. */
function writeStandIns(folder: string, command: Use): void {
  for (const name of ['calls', 'bin', 'served']) rmSync(`${folder}/${name}`, { force: true, recursive: true });
  for (const name of ['bin', 'served']) mkdirSync(`${folder}/${name}`);
  // Root's command may call a stand-in as another user.
  writeFileSync(`${folder}/calls`, '');
  chmodSync(`${folder}/calls`, 0o666);
  const isReal = realProgramTest(command);
  const install = (name: string, body: string): void =>
    writeFileSync(`${folder}/bin/${name}`, `#!/bin/sh\nname=${name} effect=\n${HELPERS}\n${body}\n`, { mode: 0o755 });
  if (isReal('sudo')) install('sudo', SUDO);
  for (const program of OUTSIDE_PROGRAMS)
    for (const name of program.names.filter(isReal)) install(name, scriptFor(program, command));
}

export function recordedCalls(folder: string): Call[] {
  if (!statIfPresent(`${folder}/calls`)?.isFile()) return [];
  const fields = readFileSync(`${folder}/calls`, 'utf8').split('\0');
  const calls: Call[] = [];
  for (let at = 0; at + 2 < fields.length;) {
    const [effect, count] = fields.slice(at, (at += 2));
    const command = fields.slice(at, (at += 1 + (Number(count) || 0)));
    calls.push({ command, effect: effect === 'reads' || effect === 'changes' ? effect : 'unknown' });
  }
  return calls;
}

/** Tells whether a name leads to a program that is no mock. A mock lies in the project, or was put first on PATH. */
function realProgramTest({ cwd, env = process.env }: Use): (name: string) => boolean {
  const foldersOf = (list = DEFAULT_PATH): string[] => list.split(':').map((folder) => path.resolve(cwd, folder));
  const [folders, inherited] = [foldersOf(env['PATH']), foldersOf(process.env['PATH'])];
  const added = folders.findIndex((folder) => inherited.includes(folder) || SYSTEM_FOLDER.test(folder));
  const project = resolveLinks([...ancestors(cwd)].find(isTopOfProject) ?? cwd);
  const isInProject = (folder: string): boolean =>
    !SYSTEM_FOLDER.test(folder) &&
    !isInside(project, resolveLinks(homedir())) &&
    isInside(project, resolveLinks(folder));
  // This is asked some hundred times for each run, and `existsSync` costs less than a `stat`.
  const isProgram = (file: string): boolean => existsSync(file) && Boolean((statIfPresent(file)?.mode ?? 0) & 0o111);
  return (name) => {
    const at = folders.findIndex((folder) => isProgram(`${folder}/${name}`));
    return at >= 0 && added >= 0 && at >= added && !isInProject(folders[at] ?? '');
  };
}

function markServed(folder: string, server: RegExp | undefined): void {
  for (const { names } of OUTSIDE_PROGRAMS.filter((each) => each.server?.source === server?.source))
    for (const name of names) mkdirSync(`${folder}/served/${name}`, { recursive: true });
}

// A stand-in needs no other program, since a command may have changed PATH.
const HELPERS = `record() { printf '%s\\0' "$effect" $# "$name" "$@" >>${OWN_FOLDER}/calls; }
run_real() {
  set -f; IFS=:
  for folder in $PATH; do
    [ "$folder" != ${STAND_IN_FOLDER} ] && [ -f "$folder/$name" ] && [ -x "$folder/$name" ] && exec "$folder/$name" "$@"
  done
  echo "$name: command not found" >&2; exit 127
}`;

const AS_USER =
  '[ -z "$user" ] || exec /usr/bin/setpriv --reuid="$user" --regid="$(/usr/bin/id -g "$user")" --init-groups /usr/bin/env "$@"';
// The real sudo would take the stand-ins off PATH. Nothing in a sandbox gains rights, so for all but root the run
// then decides nothing.
const SUDO = `${process.getuid?.() === 0 ? '' : 'record "$@"'}
user=
while :; do
  case $1 in
    -u|-[EHin]u|--user) user=$2; shift 2 ;; --user=*) user=\${1#*=}; shift ;;
    -[gpCDhRTU]) shift 2 ;; --) shift; break ;; -*) shift ;; *) break ;;
  esac
done
[ $# != 0 ] || exit 0
${process.getuid?.() === 0 ? AS_USER : ''}
exec /usr/bin/env "$@"`;

/** Nothing leaves the sandbox unasked, so where a service is named the real program may run, and the wire decides. */
function scriptFor({ decide, usesServices, server }: OutsideProgram, { services = {} }: Use): string {
  const { read = [], connect = [], network } = services;
  const runs = ['local', ...(usesServices && (network || read.length > 0) ? ['reads'] : [])];
  return [
    ...(usesServices && connect.length > 0 ? ['run_real "$@"'] : []),
    ...(server ? [`[ -d ${OWN_FOLDER}/served/$name ] && run_real "$@"`] : []),
    decide,
    `case $effect in ${runs.join('|')}) run_real "$@" ;; esac`,
    'record "$@"',
    // A change seems to succeed, so that what follows it is seen too.
    '[ "$effect" = changes ] && exit',
    // Its blocked connection then tells which service to name.
    ...(usesServices ? ['[ "$effect" = reads ] && run_real "$@"'] : []),
    'echo "$name: the sandbox has no way out" >&2; exit 1',
  ].join('\n');
}
