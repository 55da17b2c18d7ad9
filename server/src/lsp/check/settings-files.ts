import path from 'node:path';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver/node';
import { settingsFileKind, settingsFilesFor, settingsProblems } from '../../app/check/settings-files';
import { printable } from '../../report/terminal';
import { rangeOf, SOURCE } from '../conversions';
import type { CreateFeature } from '../feature';
import { optionsOf } from '../evidence/keys';
import { fileOf } from '../workspace';

/** Shows what is wrong with a project file or a baseline: in its unsaved text while it is open, and else on disk. */
export const settingsFilesFeature: CreateFeature = ({ workspace, documents, client, refreshFile }) => {
  const reported = new Set<string>();

  /** Those that apply to a workspace folder or an open file, and all that lie in the workspace. */
  const matters = (file: string): boolean =>
    workspace.holds(file) ||
    [...workspace.folders, ...documents.keys().map((uri) => path.dirname(workspace.placeOf(uri)))].some((folder) =>
      settingsFilesFor(folder).includes(file),
    );

  const diagnosticsOf = async (uri: string, unsaved?: string): Promise<Diagnostic[]> => {
    const file = fileOf(uri) ?? '';
    const kind = settingsFileKind(file);
    if (!kind || (unsaved === undefined && !matters(file))) return [];
    const { text, problems } = await settingsProblems(file, unsaved);
    if (problems.length === 0) return [];
    reported.add(file);
    const consequence =
      kind === 'baseline'
        ? 'It hides no finding.'
        : (await workspace.live.hasSettings(file))
          ? 'The last good settings stay in force.'
          : 'None of its settings is in force.';
    const isShownTwice = unsaved !== undefined && optionsOf(client).checksJsonSyntax;
    const document = TextDocument.create(uri, 'jsonc', 0, text);
    return problems
      .filter(({ isSyntax }) => !(isSyntax && isShownTwice))
      .map(({ span, message, code }) => ({
        range: rangeOf(document, span),
        severity: DiagnosticSeverity.Error,
        source: SOURCE,
        code,
        message: `${printable(message)} ${consequence}`,
      }));
  };

  documents.onDidOpen(({ document }) => {
    for (const file of settingsFilesFor(path.dirname(workspace.placeOf(document.uri)))) refreshFile(file);
  });
  return {
    diagnostics: (document) => diagnosticsOf(document.uri, document.getText()),
    diagnosticsWhenClosed: (uri) => diagnosticsOf(uri),
    filesChanged(files) {
      const isBelow = (file: string): boolean => files.some((folder) => file.startsWith(`${folder}${path.sep}`));
      for (const file of [...files.filter(settingsFileKind), ...[...reported].filter(isBelow)]) refreshFile(file);
    },
    settingsChanged() {
      for (const file of reported) refreshFile(file);
    },
  };
};
