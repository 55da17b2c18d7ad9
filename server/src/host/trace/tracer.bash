# Read through BASH_ENV. Before each command it tells strace which of the user's lines are running.
# engine/run/causes/events.ts describes the marks. It runs inside a stranger's script, so it leaves $?, $_,
# BASH_REMATCH and the options as they were, and trusts neither PATH nor IFS.

if [[ -n ${GATEPROOF_TRACE_AS_SH-} ]]; then
  unset GATEPROOF_TRACE_AS_SH
  set -o posix
  shopt -s xpg_echo
elif [[ -f ${GATEPROOF_TRACE_BASH_ENV-} ]]; then
  . "$GATEPROOF_TRACE_BASH_ENV"
fi
[[ -n ${BASHPID-} && -d ${GATEPROOF_TRACE-} ]] || return 0

# Sets `lines` to each LINE:FILE of the user's own files, innermost first. Its caller's caller is the script.
__gp_locate() {
  local frame source
  lines=
  for ((frame = 2; frame < ${#BASH_SOURCE[@]} && frame < 20; frame++)); do
    source=${BASH_SOURCE[frame]}
    if [[ -z ${__gp_own[x$source]+known} ]]; then
      __gp_own[x$source]=$(
        [[ -f $source ]] || builtin cd -- "$__gp_folder" || exit 0
        file=$("$GATEPROOF_TRACE/realpath" -qe -- "$source")
        if [[ $file =~ $GATEPROOF_TRACE_OWN && ! $file =~ $GATEPROOF_TRACE_FOREIGN ]]; then builtin printf %s "$file"; fi
      )
    fi
    [[ -n ${__gp_own[x$source]} ]] || continue
    # Inside a trap's text or a substitution, bash counts lines from somewhere else.
    if ((${#BASH_SOURCE[@]} - frame == __gp_pinned_depth)); then
      lines+=$__gp_pinned
      break
    fi
    lines+=$'\x1f'${BASH_LINENO[frame - 1]}:${__gp_own[x$source]}
  done
  return 0
}

# Runs the script's own exit handler under the line that set it.
__gp_follow_exit() {
  eval "set -- $(builtin trap -p EXIT)"
  [[ -n ${3-} && $3 != - && $3 != __gp_leave* ]] || return 0
  __gp_trap_lines=$__gp_lines
  # `&& :` keeps the status for the script's handler, without tripping errexit.
  builtin trap "__gp_leave && :"$'\n'"$3" EXIT
}

__gp_leave() {
  __gp_status=$? __gp_pinned=$__gp_trap_lines __gp_pinned_depth=$((${#BASH_SOURCE[@]} - 1)) __gp_leaving=yes
  return "$__gp_status"
}

__gp_step() {
  [[ ${BASH_SOURCE[1]-} != "${BASH_SOURCE[0]}" ]] || return 0
  local - IFS=$' \t\n' lines
  set +euxv -f
  if [[ $__gp_process != "$BASHPID" ]]; then
    __gp_process=$BASHPID __gp_leaving=
    if [[ $__gp_command == *[\$\<\>]\(*"$BASH_COMMAND"* || $__gp_command == *\`*"$BASH_COMMAND"* ]]; then
      __gp_pinned=$__gp_lines __gp_pinned_depth=$((${#BASH_SOURCE[@]} - 1))
    fi
  elif [[ $__gp_command == trap\ * && -z $__gp_leaving ]]; then
    if [[ $BASH_COMMAND == "$__gp_command" ]]; then
      # That was the script's last command, so its handler is running already.
      __gp_pinned=$__gp_lines __gp_pinned_depth=$((${#BASH_SOURCE[@]} - 1)) __gp_leaving=yes
    else
      __gp_follow_exit
    fi
  fi
  __gp_locate
  # Once the script has taken this trap away, no line is better than an old one.
  if [[ $BASH_COMMAND == trap\ *\ DEBUG* ]]; then lines=; fi
  if [[ $lines != "$__gp_lines" ]]; then [[ -r $GATEPROOF_TRACE_MARK$'\x1f'from$'\x1f\x1f'$lines ]]; fi
  __gp_lines=$lines __gp_command=$BASH_COMMAND
  return 0
}

declare -A __gp_own=()
__gp_folder=$PWD __gp_pinned_depth=-1 __gp_process= __gp_lines=none __gp_command= __gp_pinned= __gp_leaving=
# A script's first command may be a loop with a redirect, which is told from the marks on both sides of it.
[[ -r $GATEPROOF_TRACE_MARK$'\x1f'from$'\x1f\x1f' ]]
set -T
# The last argument becomes $_ again.
trap '__gp_step "$_"' DEBUG
