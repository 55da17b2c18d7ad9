import path from 'node:path';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver/node';
import { BAD_PROJECT_FILE, problemsOfProjectText, PROJECT_FILE } from '../../app/check/live-projects';
import type { ConfigProblem } from '../../engine/config/parse-config';
import { printable } from '../../report/terminal';
import { rangeOf, SOURCE } from '../conversions';
import type { CreateFeature } from '../feature';
import { fileOf } from '../workspace';

/** Shows what is wrong with a project file: in its unsaved text while it is open, and else as it was last read. */
export const projectFileFeature: CreateFeature = ({ workspace }) => ({
  async diagnostics(document) {
    if (path.basename(fileOf(document.uri) ?? '') !== PROJECT_FILE) return [];
    const text = document.getText();
    return diagnosticsOf(text, await problemsOfProjectText(text));
  },
  diagnosticsWhenClosed(uri) {
    const broken = workspace.brokenProjects.get(fileOf(uri) ?? '');
    return Promise.resolve(broken ? diagnosticsOf(broken.text, broken.problems) : []);
  },
});

function diagnosticsOf(text: string, problems: readonly ConfigProblem[]): Diagnostic[] {
  const document = TextDocument.create('', 'jsonc', 0, text);
  return problems.map(({ span, message }) => ({
    range: rangeOf(document, span),
    severity: DiagnosticSeverity.Error,
    source: SOURCE,
    code: BAD_PROJECT_FILE.id,
    message: `${printable(message)} The last good settings stay in force.`,
  }));
}
