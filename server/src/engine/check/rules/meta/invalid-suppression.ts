import { DIRECTIVE_NAMES, type Directives, type NamedRule } from '../../../config/suppressions';
import { didYouMean } from '../../../text/nearest';
import { shorten } from '../../../text/printable';
import type { Problem, Rule } from '../rule';

export const invalidSuppression: Rule<Directives & { readonly ruleIds: readonly string[] }> = {
  id: 'meta/invalid-suppression',
  severity: 'warning',
  summary: 'A suppression comment has no reason, or names no known rule.',
  happens: 'The comment has no effect, so the finding that it was meant to hide is still reported.',
  why: 'A reviewer needs to see which rule was set aside, and why.',
  remedy: 'Write `# gateproof: ignore RULE -- reason`. Separate several rules with commas.',
  limits: 'Only real comments count. The same words in a string or a heredoc body are text.',
  examples: [
    {
      fileName: 'notes.sh',
      bad: '# gateproof: ignore heredoc/backtick-runs\ncat <<EOF\nRun `tool version` first.\nEOF\n',
      good: '# gateproof: ignore heredoc/backtick-runs -- the version belongs in the text\ncat <<EOF\nRun `tool version` first.\nEOF\n',
    },
  ],
  check: ({ suppressions, misspelt, ruleIds }) => [
    ...misspelt.map((word) => unknown('directive', word, DIRECTIVE_NAMES)),
    ...suppressions.flatMap(({ span, rules, reason }): Problem[] => {
      const [first] = rules;
      if (!first) return [{ span, message: 'This suppression names no rule, so it hides nothing.' }];
      const stranger = rules.find(({ id }) => !ruleIds.includes(id));
      // Without the dashes, the words of a reason look like rules.
      if (stranger && (reason !== '' || stranger === first)) return [unknown('rule', stranger, ruleIds)];
      return reason === ''
        ? [{ span, message: 'This suppression gives no reason after `--`, so it hides nothing.' }]
        : [];
    }),
  ],
};

function unknown(noun: string, { id, start, end }: NamedRule, valid: readonly string[]): Problem {
  return { span: { start, end }, message: `Unknown ${noun} "${shorten(id, 60)}".${didYouMean(id, valid)}` };
}
