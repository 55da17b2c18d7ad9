import { fingerprintsIn } from '../../engine/config/baseline';
import type { CheckReport } from '../../engine/check/check-report';
import { RULES } from '../../engine/check/rules/catalogue';
import type { RuleDoc } from '../../engine/check/rules/rule';
import { ruleMarkdown } from '../explain';
import type { AnnotatedRun, Annotation, DescribedRule } from './annotation';
import { positioned, rangeOf, type Positioned } from './positioned';

/** `fromRoot` turns a path as it is shown into one that starts at the repository's root. */
export function annotatedCheck(report: CheckReport, fromRoot: (path: string) => string): AnnotatedRun {
  return {
    rules: RULES.map(described),
    annotations: report.reported.flatMap((file) => {
      const [path, fingerprintOf] = [fromRoot(file.path), fingerprintsIn(file)];
      return positioned({ reported: [file] }).map((entry) => ({
        ...annotationOf(entry, path),
        fingerprint: fingerprintOf(entry.finding),
      }));
    }),
    undecided: report.skipped.map(({ path, why }) => ({
      place: { path: fromRoot(path) },
      message: `Not fully checked: ${why}.`,
    })),
    isComplete: report.files > 0 && report.skipped.length === 0,
  };
}

function described(rule: RuleDoc): DescribedRule {
  const { id, severity, summary, remedy } = rule;
  return { id, severity, summary, description: `${rule.happens} ${rule.why}`, remedy, markdown: ruleMarkdown(rule) };
}

function annotationOf({ lines, finding, range }: Positioned, path: string): Annotation {
  return {
    rule: finding.rule,
    severity: finding.severity,
    message: finding.message,
    place: { path, ...range },
    related: finding.related?.map(({ span, message }) => ({ place: { path, ...rangeOf(lines, span) }, message })),
    fixes: finding.fixes?.map(({ title, safety, edits }) => ({
      title,
      safety,
      path,
      edits: edits.map((edit) => ({ ...rangeOf(lines, edit), text: edit.text })),
    })),
  };
}
