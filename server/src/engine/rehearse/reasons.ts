import type { ReasonDoc } from '../reason-doc';
import type { RehearsalReason } from '../ledger/rehearsal';

export const REHEARSAL_REASONS: { readonly [Id in RehearsalReason]: ReasonDoc<Id> } = {
  'sandbox-failed': {
    id: 'sandbox-failed',
    meaning: 'No sandbox could be started, so nothing ran.',
    why: 'Only the sandbox throws the writes away. Without it the command would really change things.',
    remedy: 'Run `gateproof doctor` to see how to get bubblewrap working.',
    example: 'bwrap: setting up uid map: Permission denied',
  },
  'changed-files': {
    id: 'changed-files',
    meaning: 'The safe run changed a file or a folder.',
    why: 'Outside the sandbox the same command makes those changes for real, whatever it prints and however it exits.',
    remedy:
      "Skip that write in a dry run, or point a test at a temporary folder. If the path may change, name it with `--allow` or in the entry's `allow`.",
    example:
      'run() { if [ "$DRY_RUN" ]; then echo "$@"; else "$@"; fi; }\nrun sort new.txt > roster.txt  # the shell empties roster.txt first',
  },
  'acted-outside': {
    id: 'acted-outside',
    meaning:
      'The safe run tried to change something elsewhere, as an HTTP DELETE, a committed UPDATE or `git push` does.',
    why: 'The sandbox held that back. Outside, it would have happened.',
    remedy: 'Skip that step in a dry run, or hand the program its own dry-run flag.',
    example: '[ "$1" = --dry-run ] || date > published\ngit push origin main',
  },
  'timed-out': {
    id: 'timed-out',
    meaning: 'The safe run, or a process that it started, reached the time limit.',
    why: 'It might have changed something a moment later.',
    remedy: 'Raise `--timeout` or `timeoutSeconds`. A server or daemon that the command leaves running also counts.',
    example: 'until [ -e ready ]; do sleep 1; done',
  },
  'needs-outside': {
    id: 'needs-outside',
    meaning: 'The safe run tried to reach the network, or to read from something outside the sandbox.',
    why: 'It got no answer, so it may have skipped the very steps that write.',
    remedy: 'Name the service with `--read`. Its reads are then sent, and its writes held back.',
    example: 'for old in $(curl -s "$API/expired"); do rm "$old"; done',
  },
  'could-not-run': {
    id: 'could-not-run',
    meaning:
      'The safe run failed or did not reach its work, or the sandbox answered it otherwise than the machine would.',
    why: 'A run that stops early changes nothing, just as a good dry run does.',
    remedy:
      'Read its output and mend the error. If the exit code means "ran to its end", as 1 does for `--check`, name it with `--ok-exit` or `okExit`.',
    example: 'set -e\ngrep stale index.txt  # no match, so the script ends here\nrm old.txt',
  },
  'unchecked-traffic': {
    id: 'unchecked-traffic',
    meaning: 'The safe run changed no file that counts, and really used a service that was named with `--connect`.',
    why: 'Nobody looked at that traffic, so it may have changed the service.',
    remedy: 'Nothing, for a test service. Name any other with `--read`, which holds writes back.',
    example: 'gateproof rehearse --connect localhost:3306 -- pytest',
  },
  'nothing-changed': {
    id: 'nothing-changed',
    meaning: 'The command ran to its end and changed nothing that counts.',
    why: 'For a test suite that is all there is to show. A dry run with nothing to do gets this result too, even if it leaks.',
    remedy: 'For a dry run, name the real command with `--armed` or `armed`, to show that something was held back.',
    example: 'gateproof rehearse -- pytest',
  },
  'control-did-not-write': {
    id: 'control-did-not-write',
    meaning: 'The safe run changed nothing, but neither did the armed run.',
    why: 'With nothing to hold back, a broken dry run looks just like a good one.',
    remedy: "Read the armed run's output. Check that it really turns the safety off, and that it has work to do today.",
    example: 'for part in spool/*.part; do rm "$part"; done  # no file matches',
  },
  'guard-held': {
    id: 'guard-held',
    meaning: 'The safe run changed nothing that counts, and the armed run did.',
    why: 'The armed run shows that there was work to do, so the safe run held it back.',
    remedy: "Nothing. This holds for this script and today's files, so rehearse again after a change.",
    example: '[ "$1" = --dry-run ] && { echo "would remove $old"; exit 0; }\nrm "$old"',
  },
};
