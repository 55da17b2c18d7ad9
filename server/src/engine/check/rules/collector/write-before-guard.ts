import type { CollectorFacts, Route } from '../../analysis/collector/facts';
import type { Rule } from '../rule';
import { GUARD, pythonCollector, WRITE } from './examples';

const CLEAR = 'rm -f "$SNAPSHOT_PATH"\n';
const SHELL_TOP = '#!/bin/sh\nSNAPSHOT_PATH="$HOME/.fleet/snapshot.json"\n';
const SHELL_GUARD = '[ "$1" = --deploy ] || exit 2\n';

export const writeBeforeGuard: Rule<CollectorFacts> = {
  id: 'collector/write-before-guard',
  severity: 'warning',
  summary: 'The destination is opened for writing, truncated or removed before a guard can stop the run.',
  happens:
    'A run without the deploy flag changes the live file. It may then print a refusal and exit with an error, after the harm is done.',
  why: 'A guard protects only what comes after it. Opening a file with mode `w`, a `>` redirection and `argparse.FileType("w")` all empty it at once.',
  remedy:
    'Put the guard straight after the arguments are read, make it end the run, and touch the destination only below it.',
  limits:
    'The source is followed with no arguments and with `--out`, through its own functions. Classes, other modules and child processes are not followed, and the rule goes quiet from the first place where a guard that it cannot read may have run.',
  examples: [
    { fileName: 'collect.py', bad: pythonCollector(WRITE + GUARD), good: pythonCollector(GUARD + WRITE) },
    { fileName: 'collect.sh', bad: SHELL_TOP + CLEAR + SHELL_GUARD, good: SHELL_TOP + SHELL_GUARD + CLEAR },
  ],
  check({ unguardedWrites, markers, flagTested, isWhole, settings: { deployFlag, outFlag }, guardFix }) {
    // With no trace of a guard, the marker rules have said it all.
    if (!isWhole || (!flagTested && markers.some(({ isInCode }) => !isInCode))) return [];
    const runs: Record<Route, string> = {
      bare: `A run without \`${deployFlag}\``,
      'explicit-live': `A run with \`${outFlag}\` naming the live file, and without \`${deployFlag}\`,`,
      'out-elsewhere': `A run with \`${outFlag}\` naming another file, and without \`${deployFlag}\`,`,
    };
    return unguardedWrites.map(({ span, effect, route }) => {
      const fix = guardFix();
      return {
        span,
        message: `${runs[route]} ${effect} the live file here, before any guard stops it.`,
        fixes: fix ? [fix] : [],
      };
    });
  },
};
