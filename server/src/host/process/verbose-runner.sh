#!/bin/sh
# Stands first on PATH as `go` and as `prove`, and starts the real one with -v. See verbose-runners.ts.
own=${0%/*}:
case $PATH in *"$own"*) PATH=${PATH%%"$own"*}${PATH#*"$own"} ;; esac

if [ "${0##*/}" = go ]; then
  # Go takes -C only as the first flag, before `test` or after it.
  case "$1 $2 $3" in
    'test -C '*) folder=$3 && shift 3 && set -- test -C "$folder" -v "$@" ;;
    'test -C='*) folder=$2 && shift 2 && set -- test "$folder" -v "$@" ;;
    'test '*) shift && set -- test -v "$@" ;;
    '-C '*' test') folder=$2 && shift 3 && set -- -C "$folder" test -v "$@" ;;
    '-C='*' test '*) folder=$1 && shift 2 && set -- "$folder" test -v "$@" ;;
  esac
  exec go "$@"
fi

# prove refuses -v beside a flag that makes it quiet.
grep -qsE -e '(^|[[:space:]])(-[a-z]*[qQ]|--quiet|--QUIET)' .proverc "$HOME/.proverc" && exec prove "$@"
# What follows :: belongs to the tests.
past=
for word; do
  shift
  [ "$word" = :: ] && past=::
  case $past$word in
    -q | -Q | --quiet | --QUIET) ;;
    -[a-z]*[qQ] | -[qQ][a-z]*) set -- "$@" "$(printf %s "$word" | tr -d qQ)" ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec prove -v "$@"
