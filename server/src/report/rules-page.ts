import type { RuleDoc } from '../engine/check/rules/rule';
import { ruleMarkdown } from './explain';

/** The text of docs/rules.md. */
export function rulesPage(rules: readonly RuleDoc[]): string {
  const rows = rules.map(
    ({ id, severity, summary }) =>
      `| [${id}](#${id.replace('/', '')}) | ${severity} | ${summary.replaceAll('|', '\\|')} |`,
  );
  const parts = [
    '# Rules',
    '<!-- Written by `npm run docs` from the files in server/src/engine/check/rules. -->',
    '`gateproof explain RULE` prints the same text. [Checking](checking.md) says how to set a severity or suppress a finding.',
    ['| Rule | Default | Reports |', '| --- | --- | --- |', ...rows].join('\n'),
    ...rules.flatMap((rule) => [`## ${rule.id}`, ruleMarkdown(rule)]),
  ];
  return `${parts.join('\n\n')}\n`;
}
