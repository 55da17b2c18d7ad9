import type { CollectorFacts } from '../../analysis/collector/facts';
import { normalize } from '../../analysis/collector/paths';
import { SOME_DESTINATION, type Mention } from '../../analysis/collector/simulation';
import { contains, lastAtOrBefore, type Span } from '../../../text/span';
import type { Problem, Rule } from '../rule';
import { GUARD, pythonCollector, WRITE } from './examples';

export const secondRoute: Rule<CollectorFacts> = {
  id: 'collector/second-route',
  severity: 'warning',
  summary: 'The live path is spelled a second time, or the destination constant is reassigned.',
  happens: 'Part of the collector reaches the live file without going through the value that the guard compares.',
  why: 'A guard covers one name. A second spelling escapes it today, or drifts from it when the file moves, and a reassigned constant means different files in different places.',
  remedy: 'Assign `SNAPSHOT_PATH` once, and use it wherever the live file is meant.',
  limits:
    'Only paths that this file alone fixes are compared. Assignments in branches that exclude each other, and one that only resolves or expands the constant, are not reported.',
  examples: [
    {
      fileName: 'collect.py',
      bad: pythonCollector(`${GUARD}Path("~/.fleet/snapshot.json").expanduser().write_text("{}")\n`),
      good: pythonCollector(GUARD + WRITE),
    },
  ],
  check: (facts) => (facts.isWhole ? [...reassignments(facts), ...respellings(facts)] : []),
};

function reassignments({ survey, assignments, settings }: CollectorFacts): Problem[] {
  const spans = new Map(assignments.map((span) => [span.start, span]));
  const problems = new Map<number, Problem>();
  for (const { at, path, replaces = at } of survey.assigned) {
    const [span, earlier] = [spans.get(at), spans.get(replaces)];
    if (!span || !earlier || replaces === at || path === SOME_DESTINATION) continue;
    problems.set(at, {
      span,
      message: `\`${settings.constant}\` is assigned a second time, so it does not name one file throughout.`,
      related: [{ span: earlier, message: 'The value that is replaced.' }],
    });
  }
  return [...problems.values()];
}

function respellings({ survey, assignments, settings }: CollectorFacts): Problem[] {
  const starts = assignments.map(({ start }) => start);
  const assignmentAt = (offset: number): Span | undefined => {
    const span = assignments[lastAtOrBefore(starts, offset)];
    return span && contains(span, offset) ? span : undefined;
  };
  const live = new Map(survey.assigned.flatMap(({ path, at }) => (path ? [[normalize(path), at] as const] : [])));
  live.delete(SOME_DESTINATION);
  const spellings = innermost(survey.mentions.filter(({ path }) => live.has(path)));
  // Where an assignment only refers to a path, the first spelling of that path is its source.
  const sourced = new Set(spellings.filter(({ span }) => assignmentAt(span.start)).map(({ path }) => path));
  return spellings.flatMap(({ span, path }): Problem[] => {
    if (assignmentAt(span.start)) return [];
    if (!sourced.has(path)) return (sourced.add(path), []);
    const assignment = assignmentAt(live.get(path) ?? -1);
    const related = assignment ? [{ span: assignment, message: `\`${settings.constant}\` is assigned here.` }] : [];
    const message = `This spells the live path again, so it does not go through \`${settings.constant}\`.`;
    return [{ span: { start: span.start, end: span.end }, message, related }];
  });
}

/** The mentions that spell a path themselves, each once. One inside another is evaluated just before it. */
function innermost(mentions: readonly Mention[]): Mention[] {
  const spelled = mentions.filter(({ span, isReference }, index) => {
    const previous = mentions[index - 1]?.span;
    return !isReference && !(previous && previous !== span && contains(span, previous.start));
  });
  return [...new Map(spelled.map((mention) => [mention.span.start, mention])).values()];
}
