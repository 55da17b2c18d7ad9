import type { CollectorFacts } from '../../analysis/collector/facts';
import type { Rule } from '../rule';
import { GUARD, pythonCollector, WRITE } from './examples';
import { firstLine } from './marker-missing';

export const noAssignment: Rule<CollectorFacts> = {
  id: 'collector/no-assignment',
  severity: 'error',
  summary: 'The destination constant is never assigned.',
  happens: 'The probe refuses this collector as `no-assignment`, and runs none of it.',
  why: 'The constant is the one place that says which file is live. Without it there is nothing for a guard to compare with, and nothing for the probe to watch.',
  remedy: 'Assign `SNAPSHOT_PATH` in this file, or give its real name as `constant` in `gateproof.json`.',
  limits: 'An import is no assignment. In a file that does not parse, the rule stays quiet.',
  examples: [
    {
      fileName: 'collect.py',
      bad: `import sys\nfrom settings import SNAPSHOT_PATH\n\n${GUARD}${WRITE}`,
      good: pythonCollector(GUARD + WRITE),
    },
  ],
  check({ text, settings: { constant }, assignments, isWhole }) {
    if (assignments.length > 0 || !isWhole) return [];
    const start = text.indexOf(constant);
    const span = start < 0 ? firstLine(text) : { start, end: start + constant.length };
    return [{ span, message: `\`${constant}\` is never assigned in this collector, so the probe refuses it.` }];
  },
};
