import path from 'node:path';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { Range, type CodeLens, type Diagnostic, type InlayHint, type Position } from 'vscode-languageserver/node';
import { isCollector, settingsIn } from '../../app/collector/collector-settings';
import { shortPath } from '../../app/evidence/editor';
import type { OpenScript } from '../../app/evidence/scripts';
import { COMMANDS } from '../../protocol/names';
import type { SubjectView } from '../../protocol/panel';
import { blamesOf } from '../../report/run/blame';
import { subjectHover, verdictLine } from '../../report/evidence/inline';
import { printable } from '../../report/terminal';
import { isProblem, rangeOf, statusDiagnostic } from '../conversions';
import type { HoverPart, ServerContext } from '../feature';
import { fileOf } from '../workspace';
import { subjectLinks } from './links';
import type { Subjects } from './subjects';

const TOP = Range.create(0, 0, 0, 0);
const NO_LINE = 'No causing line was found, so this stands for the whole file.';
/** The failures that some line brought about. */
const DEEDS = ['changed-files', 'acted-outside', 'wrote-bare', 'wrote-via-out', 'live-changed', 'watched-path-changed'];

/** Where a collector's evidence is shown: the assignment of its destination, or its first line when it has none. */
interface Anchor {
  readonly range: Range;
  /** Absent when there is no assignment. */
  readonly live?: { readonly path: string; readonly from: string } | { readonly why: string };
  readonly hasSuite: boolean;
}

/** The file that shows a subject's verdict: the collector, the user's own script, or else the project file. */
export function homeOf(subject: SubjectView): string | undefined {
  return subject.kind === 'collector' ? subject.key : (subject.script ?? subject.projectFile);
}

/** The CodeLens, inlay hint and hover in a subject's own file, and the verdict that no causing line carries. */
export class SubjectSurfaces {
  constructor(
    private readonly context: ServerContext,
    private readonly subjects: Subjects,
  ) {}

  async codeLenses(document: TextDocument): Promise<CodeLens[]> {
    const script = scriptOf(document);
    if (!script) return [];
    const collector = await this.subjects.collector(script.file);
    const anchor = await this.anchorIn(document, script.file);
    // A collector's deploy flag is a switch too, but the probe is the better test of it.
    if (!collector || !anchor) return this.rehearsalLenses(document, script);
    const { range, hasSuite } = anchor;
    return [
      verdictLens(range, collector, document.uri),
      lens(range, 'Probe', COMMANDS.probe, document.uri),
      ...(hasSuite || collector.gate ? [lens(range, 'Run Gate', COMMANDS.runGate, document.uri)] : []),
      lens(range, 'Show Evidence', COMMANDS.showEvidence, document.uri),
    ];
  }

  async inlayHints(document: TextDocument, within: Range): Promise<InlayHint[]> {
    const file = fileOf(document.uri);
    const anchor = file === undefined ? undefined : await this.anchorIn(document, file);
    if (!anchor?.live || !coversLine(within, anchor.range.end.line)) return [];
    const { live } = anchor;
    const [label, tooltip] =
      'path' in live
        ? [`live: ${this.short(live.path)}`, `The live file is ${live.path}, from ${live.from}.`]
        : ['live: unknown', `The live path cannot be worked out: ${live.why}.`];
    return [{ position: anchor.range.end, label: printable(label), tooltip: printable(tooltip), paddingLeft: true }];
  }

  has(file: string): boolean {
    return this.subjects.all.some((subject) => isProblem(subject.status) && homeOf(subject) === file);
  }

  /** A failure stands at the top of the file, since the switch or the destination did not cause it. */
  async diagnostics(document: TextDocument): Promise<Diagnostic[]> {
    return (await this.placed(document, hasNoLine)).map(({ subject, range }) => {
      const { status, projectFile, result } = subject;
      if (status.outcome !== 'failed') return statusDiagnostic(status, range);
      const isOfEarlierRun = !result?.runs.some(({ outcome }) => outcome === 'failed');
      const lacksLine = DEEDS.includes(status.reason ?? '') && status.stale.length === 0 && !isOfEarlierRun;
      const place = homeOf(subject) === projectFile ? range : TOP;
      return statusDiagnostic(status, place, lacksLine ? `${status.summary} ${NO_LINE}` : status.summary);
    });
  }

  async hover(document: TextDocument, { line }: Position): Promise<HoverPart[]> {
    return (await this.placed(document, ({ result }) => result !== undefined)).flatMap(({ subject, range }) => {
      const isAtTop = line === 0 && subject.status.outcome === 'failed' && hasNoLine(subject);
      if (!isAtTop && !coversLine(range, line)) return [];
      const markdown = subjectHover(subject, (file) => this.short(file), subjectLinks(subject, this.context));
      return markdown ? { markdown, range: coversLine(range, line) ? range : Range.create(0, 0, 1, 0) } : [];
    });
  }

  /** Where the script reads its switch. */
  private async rehearsalLenses(document: TextDocument, script: OpenScript): Promise<CodeLens[]> {
    const { runsScript, switchIn } = await import('../../app/evidence/scripts');
    const span = switchIn(script);
    const readings = span ? await this.subjects.readRehearsals() : this.subjects.rehearsals;
    const views = readings.flatMap(
      ({ key, records }) => (runsScript(records, script.file) && this.subjects.get(key)) || [],
    );
    const recorded = views.filter(({ result }) => result);
    if (!span && recorded.length === 0) return [];
    const range = span ? rangeOf(document, span) : TOP;
    const [only] = views;
    return [
      ...recorded.map((view) => verdictLens(range, view, view.key, recorded.length > 1)),
      views.length === 1 && only?.result && only.canRun
        ? lens(range, 'Rehearse Again', COMMANDS.rehearse, only.key)
        : lens(range, 'Rehearse This Script', COMMANDS.rehearse, document.uri),
    ];
  }

  private async placed(
    document: TextDocument,
    isWanted: (subject: SubjectView) => boolean,
  ): Promise<{ subject: SubjectView; range: Range }[]> {
    const file = fileOf(document.uri) ?? '';
    const placed: { subject: SubjectView; range: Range }[] = [];
    const collector = this.subjects.get(file);
    const anchor = collector && isWanted(collector) && (await this.anchorIn(document, file));
    if (anchor) placed.push({ subject: collector, range: anchor.range });
    for (const { key, records } of this.subjects.rehearsals) {
      const subject = this.subjects.get(key);
      const script = subject && homeOf(subject) === file && isWanted(subject) && scriptOf(document);
      if (!script) continue;
      const { placeIn } = await import('../../app/evidence/scripts');
      placed.push({ subject, range: rangeOf(document, placeIn(script, records)) });
    }
    return placed;
  }

  /** Any file can be probed, so one that has evidence counts as a collector. */
  private async anchorIn(document: TextDocument, file: string): Promise<Anchor | undefined> {
    const project = await this.context.workspace.projects.in(path.dirname(file));
    const text = document.getText();
    const subject = this.subjects.get(file);
    const evidence = subject?.kind === 'collector' ? subject.evidence : undefined;
    if (!evidence && !isCollector(project, file, text, document.languageId)) return undefined;
    const { settings } = settingsIn(project, file);
    const { inspectCollector } = await import('../../app/collector/inspect-collector');
    const { destination, livePath } = await inspectCollector({ file, text, settings });
    const hasSuite = settings.suite !== undefined;
    if (!destination) return { range: Range.create(0, 0, 0, text.search(/\r|\n|$/)), hasSuite };
    const known = [
      { path: settings.live, from: 'the project file' },
      { path: livePath.kind === 'known' ? livePath.path : undefined, from: 'this assignment' },
      { path: evidence?.livePath, from: 'the last probe' },
    ].find((source): source is { path: string; from: string } => source.path !== undefined);
    const live = known ?? (livePath.kind === 'unknown' ? livePath : undefined);
    return { range: rangeOf(document, destination), live, hasSuite };
  }

  private short(file: string): string {
    return shortPath(file, this.context.workspace.folders);
  }
}

/** Stale lines are only warnings, so a gate that still counts as failed needs its own error. */
function hasNoLine(subject: SubjectView): boolean {
  const { status } = subject;
  return (
    isProblem(status) && (status.outcome !== 'failed' || status.stale.length > 0 || blamesOf(subject).length === 0)
  );
}

function lens(range: Range, title: string, command: string, argument: string): CodeLens {
  return { range, command: { title, command, arguments: [argument] } };
}

function verdictLens(range: Range, subject: SubjectView, argument: string, isOneOfSeveral = false): CodeLens {
  // VS Code would draw `$(date)` as an icon.
  const name = printable(subject.name).replaceAll('$(', '$\u200b(');
  const title = isOneOfSeveral ? `${verdictLine(subject)} (${name})` : verdictLine(subject);
  const command = { title, command: COMMANDS.showEvidence, arguments: [argument] };
  return { range, command: { ...command, tooltip: subject.status.reason } };
}

function scriptOf(document: TextDocument): OpenScript | undefined {
  const file = fileOf(document.uri);
  return file === undefined
    ? undefined
    : { file, text: document.getText(), languageId: document.languageId || undefined };
}

function coversLine({ start, end }: Range, line: number): boolean {
  return start.line <= line && line <= end.line;
}
