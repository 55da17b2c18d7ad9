# Given to `sh -c`, with the script as $0. Each traced command shows the status of the one before it. Bash keeps its
# trace even if the script redirects stderr.
exec 8>&2; BASH_XTRACEFD=8; PS4='+$? '; set -x; . "$0"
