import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { causeIn } from '../../engine/run/causes';
import type { Call } from '../../engine/run/effects';
import { statIfPresent } from '../files/paths';
import { OWN_FOLDER } from './mounts';
import { OUTSIDE_PROGRAMS, PROCESS_FINDERS, type OutsideProgram } from './outside-programs';

export const STAND_IN_FOLDER = `${OWN_FOLDER}/bin`;

/** `folder` is where we reach the sandbox's own folder. */
export function installStandIns(folder: string, hasNetwork: boolean): void {
  rmSync(`${folder}/calls`, { force: true });
  if (statIfPresent(`${folder}/bin`)) return;
  mkdirSync(`${folder}/bin`);
  writeFileSync(`${folder}/finder`, FINDER);
  writeFileSync(`${folder}/stand-in`, script(hasNetwork), { mode: 0o755 });
  const names = ['sudo', ...Object.values(PROCESS_FINDERS), ...OUTSIDE_PROGRAMS.map((program) => program.names)];
  for (const name of names.join(' ').split(' ')) symlinkSync('../stand-in', `${folder}/bin/${name}`);
}

export function recordedCalls(folder: string): Call[] {
  if (!statIfPresent(`${folder}/calls`)?.isFile()) return [];
  const fields = readFileSync(`${folder}/calls`, 'utf8').split('\0');
  const calls: Call[] = [];
  for (let at = 0; at + 3 < fields.length;) {
    const [effect, line, count] = fields.slice(at, (at += 3));
    const cause = causeIn(line);
    const command = fields.slice(at, (at += 1 + (Number(count) || 0)));
    calls.push({
      command,
      effect: effect === 'reads' ? 'reads' : 'changes',
      ...(cause && { cause }),
    });
  }
  return calls;
}

const HELPERS = `
record() { printf '%s\\0' "$reach" "$GATEPROOF_TRACE_LINE" $# "$name" "$@" >>${OWN_FOLDER}/calls; }
run_real() {
  set -f; IFS=:
  for folder in $PATH; do
    [ "$folder" != ${STAND_IN_FOLDER} ] && [ -f "$folder/$name" ] && [ -x "$folder/$name" ] && exec "$folder/$name" "$@"
  done
  echo "$name: command not found" >&2; exit 127
}
pushes_to_folder() (
  part=options target=
  for word do
    shift
    case $part:$word in
      options:push) part=push ;; options:*) set -- "$@" "$word" ;; push:[!-]*) target=$word part=rest ;;
    esac
  done
  url=$(run_real "$@" remote get-url --push "\${target:-origin}" 2>/dev/null) || url=$target
  case $url in /*|.|./*|../*|file://*) ;; *) false ;; esac
)
names_other_host() {
  for word do
    case \${word#*://} in localhost|localhost[:/]*|127.*|0.0.0.0*|\\[::1\\]*|*@localhost[:/]*|*@127.*) continue ;; esac
    case $word in http://*|https://*) return ;; esac
  done
  false
}`;

// A pattern would match the stand-in's own command line, so this script gets the words in its environment.
const FINDER = `${HELPERS}
name=$gateproof_name reach=$gateproof_reach
while [ $# -lt $gateproof_count ]; do eval 'set -- "$@" "$gateproof_'$#'"'; done
(run_real "$@"); code=$?
case " $* " in *' -0 '*) reach=reads ;; esac
case $code in 1|127) record "$@" ;; esac
exit $code`;

function finderBranch([reach, names]: [string, string]): string {
  return `${names.replaceAll(' ', '|')})
  for word do export "gateproof_$words=$word"; words=$((words + 1)); done
  gateproof_name=$name gateproof_reach=${reach} gateproof_count=$# exec /bin/sh ${OWN_FOLDER}/finder ;;`;
}

/** One script for all names. It needs no other program, since a command may have changed PATH. */
function script(hasNetwork: boolean): string {
  return `#!/bin/sh
name=\${0##*/} network=${hasNetwork ? 'yes' : ''} reach= preview= words=0 skip=
${HELPERS}
case $name in
${OUTSIDE_PROGRAMS.map(branchFor).join('\n')}
${Object.entries(PROCESS_FINDERS).map(finderBranch).join('\n')}
sudo)
  # Nothing in a sandbox gains rights. The command runs as it is, and for all but root that decides nothing.
  ${process.getuid?.() === 0 ? '' : 'reach=reads; record "$@"'}
  while :; do case $1 in -[ugpCDhRTU]) shift 2 ;; --) shift; break ;; -*) shift ;; *) break ;; esac; done
  [ $# = 0 ] || exec /usr/bin/env "$@"
  exit ;;
esac
[ $name$reach = gitchanges ] && pushes_to_folder "$@" && export GIT_ALLOW_PROTOCOL=file && reach=local
[ $reach$preview = changesyes ] && reach=reads
[ $reach = local ] || [ $reach$network = readsyes ] && run_real "$@"
case $name$network in
${OUTSIDE_PROGRAMS.flatMap(ownServerBranch).join('\n')}
esac
record "$@"
# A change seems to succeed, so that what follows it is seen too. A question gets no invented answer.
[ $reach = changes ] && exit
case $name in git|curl|wget) run_real "$@" ;; esac
echo "$name: the sandbox has no way out" >&2; exit 1
`;
}

function branchFor(program: OutsideProgram): string {
  const { names, localIf, previewIf, changesIf, valued, depth = 1, otherwise } = program;
  const when = (pattern: string | undefined, action: string): string => (pattern ? `${pattern}) ${action} ;; ` : '');
  const subcommands = (['local', 'reads', 'changes'] as const).map((reach) => when(program[reach], `reach=${reach}`));
  // With options alone, such a program prints its version or its usage.
  const needsWords = program.reads !== undefined || otherwise !== 'changes';
  return `${names.replaceAll(' ', '|')})
  for word do
    [ -n "$skip" ] && skip= && continue
    case $word in ${when(['--help', '--version', localIf ?? []].flat().join('|'), 'reach=local; break')}esac
    case $word in ${when(previewIf, 'preview=yes')}${when(changesIf, 'reach=changes')}esac
    [ -z "$reach" ] && [ $words -lt ${depth} ] || continue
    case $word in ${when(valued, 'skip=yes; continue')}-*) continue ;; ${subcommands.join('')}esac
    words=$((words + 1))
  done
  ${needsWords ? '[ $words$reach = 0 ] && reach=local' : ''}
  reach=\${reach:-${otherwise}} ;;`;
}

/** Without the network, the real client can reach only a server in the sandbox. */
function ownServerBranch({ names, ownServer }: OutsideProgram): string[] {
  if (ownServer === undefined) return [];
  return [
    `${names.replaceAll(' ', '|')}) names_other_host "$@" || {
    (run_real "$@"); code=$?
    case $code in ${ownServer}|127) record "$@" ;; esac
    exit $code
  } ;;`,
  ];
}
