import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ArtifactLocation, Location, Log, Message, Region, ReportingDescriptor, Result } from 'sarif';
import { sha256 } from '../../engine/text/digest';
import { GATE_VERSION } from '../../engine/version';
import type { AnnotatedRun, Annotation, DescribedRule, Place } from './annotation';
import type { Range } from './positioned';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;
/** GitHub rejects a whole upload for one result without a location. A command with no script belongs here. */
const WITHOUT_FILE: Place = { path: 'gateproof.json' };

export function sarifLog({ rules, annotations, undecided, isComplete }: AnnotatedRun): Log {
  const toolExecutionNotifications = undecided.map(({ place, message }) => ({
    level: 'warning' as const,
    message: messageOf(message),
    locations: place && [locationOf(place)],
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'gateproof', version: GATE_VERSION, rules: rules.map(descriptorOf) } },
        columnKind: 'utf16CodeUnits',
        invocations: [{ executionSuccessful: isComplete, toolExecutionNotifications }],
        results: resultsOf(annotations, rules),
      },
    ],
  };
}

function descriptorOf(rule: DescribedRule): ReportingDescriptor {
  return {
    id: rule.id,
    shortDescription: { text: rule.summary },
    fullDescription: { text: rule.description },
    help: { text: rule.remedy, markdown: rule.markdown },
    defaultConfiguration: { level: LEVELS[rule.severity] },
  };
}

/** GitHub matches alerts by `primaryLocationLineHash` alone, so like findings of one file are numbered. */
function resultsOf(annotations: readonly Annotation[], rules: readonly DescribedRule[]): Result[] {
  const seen = new Map<string, number>();
  return annotations.map((annotation) => {
    const { place, rule, message, fingerprint = sha256(`${rule}\n${message}`) } = annotation;
    const key = `${place?.path}\n${fingerprint}`;
    const count = (seen.get(key) ?? 0) + 1;
    seen.set(key, count);
    const partialFingerprints = { primaryLocationLineHash: `${fingerprint}:${count}`, 'gateproof/v1': fingerprint };
    return { ...resultOf(annotation, rules), partialFingerprints };
  });
}

function resultOf(annotation: Annotation, rules: readonly DescribedRule[]): Result {
  const { rule, place = WITHOUT_FILE } = annotation;
  return {
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: LEVELS[annotation.severity],
    message: messageOf(annotation.message),
    locations: [locationOf({ ...place, line: place.line ?? 1 })],
    relatedLocations: annotation.related?.map((related, id) => ({
      id,
      ...(related.place && locationOf(related.place)),
      message: messageOf(related.message),
    })),
    fixes: annotation.fixes?.map(({ title, safety, path: file, edits }) => ({
      description: messageOf(title),
      properties: { safety },
      artifactChanges: [
        {
          artifactLocation: artifactAt(file),
          replacements: edits.map((edit) => ({ deletedRegion: regionOf(edit), insertedContent: { text: edit.text } })),
        },
      ],
    })),
  };
}

/** In a SARIF message `{0}` is a placeholder and `[text](target)` a link, so a script's own must be escaped. */
function messageOf(text: string): Message {
  const literal = text.replace(/[{}]/g, '$&$&');
  return { text: literal.includes('](') ? literal.replace(/[[\]]/g, '\\$&') : literal };
}

function locationOf(place: Place): Location {
  const region = place.line === undefined ? undefined : regionOf(place);
  return { physicalLocation: { artifactLocation: artifactAt(place.path), region } };
}

function regionOf({ line, column, endLine, endColumn }: Partial<Range>): Region {
  return { startLine: line, startColumn: column, endLine, endColumn };
}

function artifactAt(file: string): ArtifactLocation {
  return { uri: path.isAbsolute(file) ? pathToFileURL(file).href : file.split('/').map(encodeURIComponent).join('/') };
}
