import { readDirectives, type NamedRule, type Suppression } from '../config/suppressions';
import { RULES } from './rules/catalogue';
import { invalidSuppression } from './rules/meta/invalid-suppression';
import { unusedSuppression } from './rules/meta/unused-suppression';
import { runRules } from './rules/rule';
import { shellComments } from './syntax/shell/comments';
import { LineIndex } from '../text/lines';
import type { Span } from '../text/span';
import type { Document } from './document';
import { locateInDocument, type Located } from './located';

/** Drops the findings that comments suppress, and adds those about the comments themselves. */
export function suppress(
  document: Document,
  findings: readonly Located[],
  hasRun: (rule: string) => boolean,
): Located[] {
  const { text } = document.plain;
  const lines = new LineIndex(text);
  const directives = readDirectives(text, lines, commentsOf(document));
  const suppressions = directives.suppressions.filter(({ reason }) => reason !== '');
  const byPlace = indexByPlace(suppressions, lines, text.startsWith('#!'));

  const used = new Set<NamedRule>();
  const kept = findings.filter((finding) => {
    const hiders = finding.anchors().flatMap((anchor) => byPlace.get(`${lines.lineOf(anchor)} ${finding.rule}`) ?? []);
    for (const hider of hiders) used.add(hider);
    return hiders.length === 0;
  });

  const ruleIds = RULES.map(({ id }) => id);
  const isUnused = (rule: NamedRule): boolean => !used.has(rule) && ruleIds.includes(rule.id) && hasRun(rule.id);
  const aboutComments = [
    ...runRules([invalidSuppression], { ...directives, ruleIds }),
    ...runRules([unusedSuppression], { text, suppressions, isUnused }),
  ];
  return [...kept, ...aboutComments.map((finding) => locateInDocument(document, finding))];
}

function commentsOf(document: Document): Span[] {
  const inBlocks = document.blocks.flatMap(({ source, map }) =>
    source.text.includes('gateproof:') ? shellComments(source).map((comment) => map.toHost(comment)) : [],
  );
  return [...new Map([...document.comments, ...inBlocks].map((comment) => [comment.start, comment])).values()];
}

function indexByPlace(
  suppressions: readonly Suppression[],
  lines: LineIndex,
  hasShebang: boolean,
): Map<string, NamedRule> {
  const index = new Map<string, NamedRule>();
  let header = hasShebang ? 1 : 0;
  for (const { span, rules, targetLine } of suppressions) {
    // Nothing can stand above a shebang, so the comments right below it speak for the first line too.
    const followsShebang = header > 0 && lines.lineOf(span.start) === header + 1;
    if (followsShebang) header++;
    for (const line of followsShebang ? [1, targetLine] : [targetLine]) {
      for (const rule of rules) index.set(`${line} ${rule.id}`, rule);
    }
  }
  return index;
}
