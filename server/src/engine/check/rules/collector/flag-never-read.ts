import type { CollectorFacts } from '../../analysis/collector/facts';
import type { Rule } from '../rule';
import { pythonCollector } from './examples';

const DECLARATION = `parser = argparse.ArgumentParser()
parser.add_argument("--deploy", action="store_true")
args = parser.parse_args()
`;
const example = (body: string): string =>
  pythonCollector(`${DECLARATION}${body}store.save(SNAPSHOT_PATH.resolve())\n`, 'import argparse, store\n');

export const flagNeverRead: Rule<CollectorFacts> = {
  id: 'collector/flag-never-read',
  severity: 'warning',
  summary: 'The deploy flag is declared, and its value is never read.',
  happens: 'The collector does the same with the flag and without it.',
  why: '`--help` promises a guard that does not exist.',
  remedy: 'Stop the run when the flag is absent and the destination is the live file.',
  limits: 'Quiet when other code could read it: a sourced file, a child process, or a module that gets the options.',
  examples: [
    {
      fileName: 'collect.py',
      bad: example(''),
      good: example('if not args.deploy:\n    sys.exit(f"pass --deploy to write {SNAPSHOT_PATH.resolve()}")\n'),
    },
  ],
  check({ unreadFlag, unguardedWrites, markers, settings, guardFix }) {
    // A write or a marker that is reported already says more.
    if (!unreadFlag || unguardedWrites.length > 0 || markers.some(({ isInCode }) => !isInCode)) return [];
    const { span, name } = unreadFlag;
    const fix = guardFix();
    const message = `\`${settings.deployFlag}\` is stored in \`${name}\`, which nothing reads, so the flag guards nothing.`;
    return [{ span: { start: span.start, end: span.end }, message, fixes: fix ? [fix] : [] }];
  },
};
