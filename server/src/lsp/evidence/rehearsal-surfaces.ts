import path from 'node:path';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { CodeLens, Diagnostic, Position, Range } from 'vscode-languageserver/node';
import type { OpenScript } from '../../app/evidence/scripts';
import { COMMANDS } from '../../protocol/names';
import type { RehearsalView } from '../../protocol/panel';
import { blamesOf, rehearsalHover } from '../../report/run/blame';
import { staleHover, statusLine } from '../../report/evidence/inline';
import { isProblem, rangeOf, statusDiagnostic } from '../conversions';
import type { HoverPart, ServerContext } from '../feature';
import { fileOf } from '../workspace';
import { withPanelLink } from './links';
import type { RehearsalStore } from './rehearsal-store';

/** The CodeLens where a script reads its switch, and there the verdict that no causing line carries. */
export class RehearsalSurfaces {
  constructor(
    private readonly context: ServerContext,
    private readonly store: RehearsalStore,
  ) {}

  async codeLenses(document: TextDocument): Promise<CodeLens[]> {
    const script = scriptOf(document);
    if (!script) return [];
    const { runsScript, switchIn } = await import('../../app/evidence/scripts');
    const span = switchIn(script);
    const readings = span ? await this.store.read() : this.store.readings;
    const views = readings.flatMap(
      ({ key, records }) => (runsScript(records, script.file) && this.store.get(key)) || [],
    );
    const recorded = views.filter(({ evidence }) => evidence);
    if (!span && recorded.length === 0) return [];
    const range = rangeOf(document, span ?? { start: 0, end: 0 });
    const lens = (title: string, command: string, argument: string): CodeLens => ({
      range,
      command: { title, command, arguments: [argument] },
    });
    const [only] = views;
    return [
      ...recorded.map(({ key, status }) => lens(statusLine(status), COMMANDS.showEvidence, key)),
      views.length === 1 && only?.evidence && only.canRun
        ? lens('Rehearse Again', COMMANDS.rehearse, only.key)
        : lens('Rehearse This Script', COMMANDS.rehearse, document.uri),
    ];
  }

  has(file: string): boolean {
    return this.store.peek().some((view) => isProblem(view.status) && homeOf(view) === file);
  }

  async diagnostics(document: TextDocument): Promise<Diagnostic[]> {
    const placed = await this.placed(document, (view) => isProblem(view.status) && blamesOf(view).length === 0);
    return placed.map(({ view, range }) => statusDiagnostic(view.status, range));
  }

  async hover(document: TextDocument, { line }: Position): Promise<HoverPart[]> {
    const placed = await this.placed(document, ({ evidence }) => evidence !== undefined);
    return placed
      .filter(({ range }) => range.start.line === line)
      .map(({ view, range }) => {
        const markdown = view.status.stale.length > 0 ? staleHover(view.status) : rehearsalHover(view);
        return { markdown: withPanelLink(markdown, view.key, this.context), range };
      });
  }

  private async placed(
    document: TextDocument,
    isWanted: (view: RehearsalView) => boolean,
  ): Promise<{ view: RehearsalView; range: Range }[]> {
    const file = fileOf(document.uri);
    const wanted = this.store.readings.flatMap(({ key, records }) => {
      const view = this.store.get(key);
      return view && file !== undefined && homeOf(view) === file && isWanted(view) ? { view, records } : [];
    });
    const script = wanted.length > 0 && scriptOf(document);
    if (!script) return [];
    const { placeIn } = await import('../../app/evidence/scripts');
    return wanted.map(({ view, records }) => ({ view, range: rangeOf(document, placeIn(script, records)) }));
  }
}

/** The file that shows a rehearsal's verdict: the user's own script, or else the project file. */
export function homeOf({ evidence, cwd, projectFile }: RehearsalView): string | undefined {
  const isOwn = (file: string): boolean =>
    file.startsWith(path.join(cwd, path.sep)) && !/[\\/](node_modules|\.?venv)[\\/]/.test(file);
  return evidence?.files.find(({ role, path: file }) => role === 'script' && isOwn(file))?.path ?? projectFile;
}

function scriptOf(document: TextDocument): OpenScript | undefined {
  const file = fileOf(document.uri);
  return file === undefined
    ? undefined
    : { file, text: document.getText(), languageId: document.languageId || undefined };
}
