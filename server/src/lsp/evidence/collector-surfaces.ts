import path from 'node:path';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { Range, type CodeLens, type Diagnostic, type InlayHint, type Position } from 'vscode-languageserver/node';
import { isCollector, settingsIn } from '../../app/collector/collector-settings';
import { shortPath } from '../../app/evidence/editor';
import { COMMANDS } from '../../protocol/names';
import { causesOf } from '../../report/run/blame';
import { evidenceHover, verdictLine } from '../../report/evidence/inline';
import { printable } from '../../report/terminal';
import { isProblem, rangeOf, statusDiagnostic } from '../conversions';
import type { HoverPart, ServerContext } from '../feature';
import { fileOf, uriOf } from '../workspace';
import { withPanelLink } from './links';
import type { CollectorStore } from './collector-store';

/** Where a collector's evidence is shown: the assignment of its destination, or its first line when it has none. */
interface Anchor {
  readonly range: Range;
  /** Absent when there is no assignment. */
  readonly live?: { readonly path: string; readonly from: string } | { readonly why: string };
  readonly hasSuite: boolean;
}

/** The CodeLens, inlay hint, diagnostic and hover of a collector. */
export class CollectorSurfaces {
  constructor(
    private readonly context: ServerContext,
    private readonly store: CollectorStore,
  ) {}

  async codeLenses(document: TextDocument): Promise<CodeLens[]> {
    const file = fileOf(document.uri);
    if (file === undefined) return [];
    const collector = await this.store.read(file);
    const anchor = await this.anchorIn(document, file);
    if (!collector || !anchor) return [];
    const lens = (title: string, command: string): CodeLens => ({
      range: anchor.range,
      command: { title, command, arguments: [document.uri] },
    });
    return [
      lens(verdictLine(collector), COMMANDS.showEvidence),
      lens('Probe', COMMANDS.probe),
      ...(anchor.hasSuite || collector.gate ? [lens('Run Gate', COMMANDS.runGate)] : []),
      lens('Show Evidence', COMMANDS.showEvidence),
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
    return isProblem(this.store.peek(file)?.status);
  }

  /** A line of the collector itself that caused the verdict carries it instead. */
  async diagnostics(document: TextDocument): Promise<Diagnostic[]> {
    const collector = this.store.peek(fileOf(document.uri) ?? '');
    if (!collector || !isProblem(collector.status)) return [];
    const causes = causesOf(collector);
    const anchor =
      causes.every(({ path: file }) => file !== collector.key) && (await this.anchorIn(document, collector.key));
    if (!anchor) return [];
    const relatedInformation = causes.map(({ path: file, line }) => ({
      location: { uri: uriOf(file), range: Range.create(line - 1, 0, line - 1, 0) },
      message: 'This line did it.',
    }));
    return [{ ...statusDiagnostic(collector.status, anchor.range), ...(causes.length > 0 && { relatedInformation }) }];
  }

  async hover(document: TextDocument, position: Position): Promise<HoverPart[]> {
    const file = fileOf(document.uri);
    const collector = file === undefined ? undefined : this.store.peek(file);
    const markdown = collector && evidenceHover(collector, (each) => this.short(each));
    const anchor = markdown && (await this.anchorIn(document, collector.key));
    if (!anchor || !coversLine(anchor.range, position.line)) return [];
    return [{ markdown: withPanelLink(markdown, collector.key, this.context), range: anchor.range }];
  }

  /** Any file can be probed, so one that has evidence counts as a collector. */
  private async anchorIn(document: TextDocument, file: string): Promise<Anchor | undefined> {
    const project = await this.context.workspace.projects.in(path.dirname(file));
    const text = document.getText();
    const evidence = this.store.peek(file)?.evidence;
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

function coversLine({ start, end }: Range, line: number): boolean {
  return start.line <= line && line <= end.line;
}
