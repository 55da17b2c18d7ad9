import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ArtifactLocation, Log, Region, ReportingDescriptor, Result } from 'sarif';
import { fingerprintOf } from '../../engine/config/baseline';
import type { CheckReport } from '../../engine/document/check-report';
import { RULES } from '../../engine/rules/catalogue';
import type { RuleDoc } from '../../engine/rules/rule';
import type { LineIndex } from '../../engine/text/lines';
import type { Span } from '../../engine/text/span';
import { GATE_VERSION } from '../../engine/version';
import { ruleMarkdown } from '../explain';
import { positioned, rangeOf, type Positioned } from './positioned';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

export function sarifLog(report: CheckReport): Log {
  const toolExecutionNotifications = report.skipped.map(({ path: file, why }) => ({
    level: 'warning' as const,
    message: { text: `Not fully checked: ${why}.` },
    locations: [{ physicalLocation: { artifactLocation: artifactAt(file) } }],
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'gateproof', version: GATE_VERSION, rules: RULES.map(descriptorOf) } },
        columnKind: 'utf16CodeUnits',
        invocations: [
          { executionSuccessful: report.files > 0 && report.skipped.length === 0, toolExecutionNotifications },
        ],
        results: positioned(report).map(resultOf),
      },
    ],
  };
}

function descriptorOf(rule: RuleDoc): ReportingDescriptor {
  return {
    id: rule.id,
    shortDescription: { text: rule.summary },
    fullDescription: { text: `${rule.happens} ${rule.why}` },
    help: { text: rule.remedy, markdown: ruleMarkdown(rule) },
    defaultConfiguration: { level: LEVELS[rule.severity] },
  };
}

function resultOf({ file, lines, finding }: Positioned): Result {
  const artifactLocation = artifactAt(file.path);
  const locationOf = (span: Span) => ({ physicalLocation: { artifactLocation, region: regionOf(lines, span) } });
  return {
    ruleId: finding.rule,
    ruleIndex: RULES.findIndex(({ id }) => id === finding.rule),
    level: LEVELS[finding.severity],
    message: messageOf(finding.message),
    locations: [locationOf(finding.span)],
    relatedLocations: finding.related?.map(({ span, message }, id) => ({
      id,
      ...locationOf(span),
      message: messageOf(message),
    })),
    partialFingerprints: { 'gateproof/v1': fingerprintOf(file.text, finding) },
    fixes: finding.fixes?.map(({ title, safety, edits }) => ({
      description: { text: title },
      properties: { safety },
      artifactChanges: [
        {
          artifactLocation,
          replacements: edits.map((edit) => ({
            deletedRegion: regionOf(lines, edit),
            insertedContent: { text: edit.text },
          })),
        },
      ],
    })),
  };
}

/** In a SARIF message `[text](target)` is a link, so a script's own link must be escaped. */
function messageOf(text: string): { text: string } {
  return { text: text.includes('](') ? text.replace(/[[\]]/g, '\\$&') : text };
}

function regionOf(lines: LineIndex, span: Span): Region {
  const { line, column, endLine, endColumn } = rangeOf(lines, span);
  return { startLine: line, startColumn: column, endLine, endColumn };
}

function artifactAt(file: string): ArtifactLocation {
  return { uri: path.isAbsolute(file) ? pathToFileURL(file).href : file.split('/').map(encodeURIComponent).join('/') };
}
