#!/bin/sh
# Stands first on PATH as `go` and as `prove`, and starts the real one with -v. See verbose-runners.ts.
own=${0%/*}:
case $PATH in *"$own"*) PATH=${PATH%%"$own"*}${PATH#*"$own"} ;; esac

if [ "${0##*/}" = go ]; then
  # Go takes -C only as the first flag.
  case "$1 $2" in
    'test -C'*) ;;
    'test '*) shift && set -- test -v "$@" ;;
  esac
  exec go "$@"
fi

# prove refuses -v beside a flag that makes it quiet.
grep -qsE -e '(^|[[:space:]])(-[a-z]*[qQ]|--quiet|--QUIET)' .proverc "$HOME/.proverc" && exec prove "$@"
for word; do
  shift
  case $word in
    -q | -Q | --quiet | --QUIET) ;;
    -[a-z]*[qQ] | -[qQ][a-z]*) set -- "$@" "$(printf %s "$word" | tr -d qQ)" ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec prove -v "$@"
