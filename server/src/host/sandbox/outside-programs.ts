import type { Call } from '../../engine/run/effects';

/** `local` runs the real program. The others are recorded. */
export type Effect = Call['effect'] | 'local';

/** A program that acts on more than this machine's files, in a way that we cannot read on the wire. */
export interface OutsideProgram {
  readonly names: readonly string[];
  /** Whether it talks to a service that the user can name. */
  readonly usesServices: boolean;
  /** The server of its own that a command may start. Its client then simply runs. */
  readonly server?: RegExp;
  /** Shell code that sets `effect` from the arguments, which it must leave as they are. Unset, it is `unknown`. */
  readonly decide: string;
}

/** Patterns are the shell's, divided by `|`. A space divides the words of a verb. */
interface Grammar {
  /** Options that may come before the verb, with their value in the next word. */
  readonly valued: string;
  /** Those that take no value. After any other, we cannot be sure which word is the verb. */
  readonly flags: string;
  readonly local?: string;
  readonly reads: string;
  readonly changes: string;
  /** Options that make a change a mere preview. */
  readonly previews?: string;
  /** Verbs whose further words belong to another program. */
  readonly passesOn?: string;
}

/** The verb is the first word that is no option, or the first two. */
function byVerb({ valued, flags, local, reads, changes, previews, passesOn }: Grammar): string {
  const when = (patterns: string | undefined, action: string): string =>
    patterns ? `${patterns.replaceAll(' ', '\\ ')}) ${action} ;; ` : '';
  const verbs = Object.entries({ local, reads, changes }).map(([effect, names]) => when(names, `effect=${effect}`));
  return `verb= skip= unsure= preview= after=
for word do
  [ -n "$skip" ] && skip= && continue
  if [ -n "$effect" ]; then
    [ "$after$word" = --help ] && effect=local; after=yes
    case $verb in ${when(passesOn, 'break')}esac
    case $word in --) break ;; ${when(previews, 'preview=yes')}esac
    continue
  fi
  case $word in
    ${when(previews, 'preview=yes')}${when(valued, 'skip=yes')}${flags}|-*=*|--help|--version) ;; -*) unsure=yes ;;
    *) verb=\${verb:+$verb }$word; case $verb in *\\ *\\ *) break ;; ${verbs.join('')}esac ;;
  esac
done
[ "$effect$preview" = changesyes ] && effect=reads
[ -n "$unsure" ] && [ "$effect" != changes ] && effect=
[ -n "$verb" ] || effect=local`;
}

/** Every verb of every group, such as `image ls`. */
function grouped(groups: string, verbs: string): string {
  return groups
    .split('|')
    .flatMap((group) => verbs.split('|').map((verb) => `${group} ${verb}`))
    .join('|');
}

// Most calls of git leave at the first `case`. A push to a folder shows as changed files.
const GIT = `skip= verb= target= preview=
for word do
  [ -n "$skip" ] && skip= && continue
  case $verb:$word in
    :-C|:-c|:--git-dir|:--work-tree|:--namespace|push:-o|push:--push-option) skip=yes ;;
    :-*) ;; :push|:send-email) verb=$word ;; :*) break ;;
    *:--dry-run|push:-n) preview=yes ;; *:--help|*:-h) verb=; break ;; push:[!-]*) target=\${target:-$word} ;;
  esac
done
[ -n "$verb" ] || run_real "$@"
remote_url() (
  options=yes
  for word do shift; [ "$word" = push ] && options=; [ -z "$options" ] || set -- "$@" "$word"; done
  run_real "$@" remote get-url --push "\${target:-origin}" 2>/dev/null
)
effect=changes
[ -z "$preview" ] || export GATEPROOF_PUSH_PREVIEW=yes effect=reads
[ $verb = push ] && case $(remote_url "$@" || echo "$target") in
  /*|.|./*|../*|file://*) export GIT_ALLOW_PROTOCOL=file; effect=local ;;
esac`;

// The words after the host are a command line for another machine, and whatever is not a plain look counts as a change.
const SSH = `skip= host= remote= idle=
for word do
  [ -n "$skip" ] && skip= && continue
  case $remote:$word in
    :-[BbcDEeFIiJLlmOopRSWw]) skip=yes ;; :-[GVQ]) effect=local ;; :-*[NT]) idle=yes ;; :-*) ;;
    *) if [ -z "$host" ]; then host=$word; else remote="$remote$word "; fi ;;
  esac
done
[ -n "$host" ] || effect=local
[ -n "$effect" ] || case $remote in
  *[\\;\\&\\|\\>\\\`\\(]*|*'\n'*) effect=changes ;;
  'cat '*|'ls '*|'df '*|'du '*|'stat '*|'test '*|'true '|'exit '|'uptime '|'hostname '|'uname '*) effect=reads ;;
  'git-upload-pack '*|'rsync --server --sender '*|'rsync --server -n'*|'rsync --server -vn'*) effect=reads ;;
  'git-receive-pack '*) effect=\${GATEPROOF_PUSH_PREVIEW:+reads}; effect=\${effect:-changes} ;;
  *) [ "$remote$idle" = yes ] || effect=changes ;;
esac`;

// The last word is the destination.
const SCP = `effect=local
for word do
  case \${word%%/*} in -*) ;; *:*) effect=changes ;; *) [ $effect = local ] || effect=reads ;; esac
done`;

// Statements in a file or after the first are not looked at, so none is called a read.
const MYSQL = `previous=
for word do
  case $previous:$word in -e:*|--execute:*) sql=$word ;; *:--execute=*) sql=\${word#*=} ;; *) sql= ;; esac
  case \${sql%%[[:space:]]*} in
    delete|drop|update|insert|truncate|alter|create|replace|DELETE|DROP|UPDATE|INSERT|TRUNCATE|ALTER|CREATE|REPLACE)
      effect=changes ;;
  esac
  previous=$word
done
case $* in -V|--version|--help) effect=local ;; esac`;

const ALWAYS_CHANGES = 'case $* in -V|--version|--help) effect=local ;; *) effect=changes ;; esac';
const CLUSTER_PREVIEWS = '--dry-run|--dry-run=client|--dry-run=server|--dry-run=true';
const DOCKER_GROUPS = 'container|image|volume|network|system|compose|service|stack|secret|builder|buildx';
const DOCKER_READS = 'ps|ls|list|images|inspect|logs|info|version|stats|top|df|history|search|port|events';
const DOCKER_CHANGES =
  'run|exec|rm|rmi|remove|prune|start|stop|restart|kill|pause|unpause|create|update|rename|tag|build|push|pull|' +
  'load|import|commit|up|down|deploy|scale';
const UNIT_CHANGES = 'start|stop|restart|reload*|try-*|force-reload';

export const OUTSIDE_PROGRAMS: readonly OutsideProgram[] = [
  { names: ['git'], usesServices: true, decide: GIT },
  { names: ['ssh'], usesServices: true, server: /^sshd$/, decide: SSH },
  { names: ['scp'], usesServices: true, server: /^sshd$/, decide: SCP },
  { names: ['mysql', 'mariadb'], usesServices: true, server: /^(?:mysqld|mariadbd)$/, decide: MYSQL },
  {
    names: ['kubectl', 'oc'],
    usesServices: true,
    decide: byVerb({
      valued: '-[nosv]|--namespace|--context|--kubeconfig|--cluster|--user|--output|--server|--token|--as',
      flags: '-A|--all-namespaces|--insecure-skip-tls-verify',
      local: 'config|kustomize|completion|help|version',
      reads:
        'get|describe|logs|top|diff|explain|wait|events|api-*|cluster-info|auth can-i|rollout status|rollout history',
      changes:
        'apply|create|delete|edit|patch|replace|scale|autoscale|set|label|annotate|expose|run|exec|drain|cordon|' +
        `uncordon|taint|${grouped('rollout', 'restart|undo|pause|resume')}`,
      previews: CLUSTER_PREVIEWS,
    }),
  },
  {
    names: ['helm'],
    usesServices: true,
    decide: byVerb({
      valued: '-n|--namespace|--kube-context|--kubeconfig',
      flags: '--debug',
      // These write only files, and fetch over HTTP.
      local: 'template|lint|package|create|completion|help|version|env|repo|dependency|dep|pull|show|search',
      reads: 'list|ls|get|status|history|diff',
      changes: 'install|upgrade|uninstall|delete|rollback|push|test',
      previews: CLUSTER_PREVIEWS,
    }),
  },
  {
    names: ['docker', 'podman', 'docker-compose'],
    usesServices: true,
    decide: byVerb({
      valued: '-[Hcfpl]|--host|--context|--config|--file|--project-name|--project-directory|--env-file|--profile',
      flags: '-D|--debug|--tls|--tlsverify',
      local: 'help|compose config|compose version',
      reads: `${DOCKER_READS}|${grouped(DOCKER_GROUPS, DOCKER_READS)}`,
      changes: `${DOCKER_CHANGES}|${grouped(DOCKER_GROUPS, DOCKER_CHANGES)}`,
      previews: '--dry-run',
      passesOn: 'run|exec|create|* run|* exec|* create',
    }),
  },
  {
    names: ['systemctl'],
    usesServices: false,
    decide: byVerb({
      valued: '-[HMtpsno]|--host|--machine|--type|--state|--property|--signal',
      flags: '-[qalf]|--user|--system|--quiet|--now|--no-*|--all|--full|--force|--failed|--plain|--value',
      reads: 'status|show|cat|is-*|list-*|get-default',
      changes: `${UNIT_CHANGES}|enable|disable|mask|unmask|kill|isolate|daemon-reload|set-*|reboot|poweroff|halt`,
    }),
  },
  {
    names: ['service'],
    usesServices: false,
    decide: byVerb({ valued: '', flags: '-V', reads: '* status', changes: grouped('*', UNIT_CHANGES) }),
  },
  {
    names: ['reboot', 'shutdown', 'poweroff', 'sendmail', 'mail', 'mailx'],
    usesServices: false,
    decide: ALWAYS_CHANGES,
  },
  {
    names: ['crontab'],
    usesServices: false,
    decide: `case $* in -l|'-u '*' -l'|'-l -u '*) effect=local ;; *) effect=changes ;; esac`,
  },
];
