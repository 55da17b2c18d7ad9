import type { NamedRule, Suppression } from '../../../config/suppressions';
import { lineAround } from '../../../text/span';
import type { Fix, Rule } from '../rule';

export interface SuppressionUse {
  readonly text: string;
  readonly suppressions: readonly Suppression[];
  readonly isUnused: (rule: NamedRule) => boolean;
}

export const unusedSuppression: Rule<SuppressionUse> = {
  id: 'meta/unused-suppression',
  severity: 'warning',
  summary: 'A suppression comment hides nothing.',
  happens: 'The rule that the comment names reports nothing on the line that the comment applies to.',
  why: 'A leftover suppression would hide the next real fault on that line.',
  remedy: 'Remove the comment, or move it on or above the line that opens the heredoc or holds the finding.',
  limits: 'It stays quiet for a rule that is turned off, and in a file that could not be analysed to its end.',
  examples: [
    {
      fileName: 'notes.sh',
      bad: "# gateproof: ignore heredoc/backtick-runs -- prints the version\ncat <<'EOF'\nRun `tool sync` first.\nEOF\n",
      good: "cat <<'EOF'\nRun `tool sync` first.\nEOF\n",
    },
  ],
  check: ({ text, suppressions, isUnused }) =>
    suppressions.flatMap((suppression) => {
      const unused = suppression.rules.filter(isUnused);
      if (unused.length === 0) return [];
      const names = unused.map(({ id }) => `\`${id}\``).join(' and ');
      const message = `Nothing on line ${suppression.targetLine} is reported as ${names}, so this comment hides nothing there.`;
      return [{ span: suppression.span, message, fixes: [removal(text, suppression, unused)] }];
    }),
};

// Unsafe, because the comment may only have slipped from its line, and its reason would be lost.
function removal(text: string, { span, rules, standsAlone }: Suppression, unused: readonly NamedRule[]): Fix {
  const kept = rules.filter((rule) => !unused.includes(rule)).map(({ id }) => id);
  if (kept.length > 0) {
    const edit = { start: rules[0]?.start ?? 0, end: rules.at(-1)?.end ?? 0, text: kept.join(', ') };
    return { title: 'Remove the unused rule from the comment', safety: 'unsafe', edits: [edit] };
  }
  const line = lineAround(text, span.start);
  const removed = standsAlone
    ? { start: line.start, end: Math.min(text.length, line.end + 1) }
    : { start: line.start + text.slice(line.start, span.start).trimEnd().length, end: span.end };
  return { title: 'Remove the comment', safety: 'unsafe', edits: [{ ...removed, text: '' }] };
}
