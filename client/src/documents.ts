import path from 'node:path';
import * as vscode from 'vscode';

export const PANEL_TYPE = 'gateproof.evidence';

/** The languages that get diagnostics. */
export const CHECKED_LANGUAGES = [
  'shellscript',
  'bats',
  'python',
  'yaml',
  'github-actions-workflow',
  'dockercompose',
  'dockerfile',
  'markdown',
  // VS Code's names for the Markdown that agents read.
  'skill',
  'prompt',
  'instructions',
  'chatagent',
  'just',
] as const;

/** Collectors in these languages need an entry in the project file, and get evidence but no rules. */
const OTHER_COLLECTOR_LANGUAGES = ['javascript', 'ruby', 'perl', 'php', 'r', 'powershell'];

/** Code in these gets only the marks on a verified patch's hunks. */
const PATCHED_LANGUAGES = [
  ...'typescript typescriptreact javascriptreact vue svelte go rust java kotlin scala csharp c cpp swift'.split(' '),
  ...'dart elixir lua sql toml ini xml html css makefile'.split(' '),
];

/** Where a sha256 can be hovered. */
const DIGEST_LANGUAGES = ['log', 'gateproof-log', 'json', 'jsonc', 'plaintext'];

export const DOCUMENT_SELECTOR = [
  ...[...CHECKED_LANGUAGES, ...OTHER_COLLECTOR_LANGUAGES, ...DIGEST_LANGUAGES].flatMap((language) =>
    ['file', 'untitled'].map((scheme) => ({ language, scheme })),
  ),
  ...PATCHED_LANGUAGES.map((language) => ({ language, scheme: 'file' })),
  // VS Code has no language of its own for these, so another extension may give them any.
  { scheme: 'file', pattern: '**/{[jJ]ustfile,*.justfile,.justfile,*.just,*.mdx,*.mdc}' },
];

/** A command's argument: a URI from a menu, the same as a string from the server, or nothing from the palette. */
export function uriFrom(argument: unknown): vscode.Uri | undefined {
  if (argument instanceof vscode.Uri) return argument;
  return typeof argument === 'string' ? vscode.Uri.parse(argument) : undefined;
}

/** The same for a command that takes a collector's URI or a rehearsal's key. */
export function subjectKeyFrom(argument: unknown): string | undefined {
  return typeof argument === 'string' && !argument.startsWith('file:') ? argument : uriFrom(argument)?.fsPath;
}

/** The text editor in use. While the panel has the focus, that is the one beside it. */
export function currentEditor(): vscode.TextEditor | undefined {
  const inGroup = vscode.window.visibleTextEditors.filter((editor) => editor.viewColumn !== undefined);
  return inGroup.find((editor) => editor === vscode.window.activeTextEditor) ?? inGroup[0];
}

/** The workspace folder of this file, or its own folder where it lies outside the workspace. */
export function folderOf(uri: vscode.Uri): vscode.Uri {
  return vscode.workspace.getWorkspaceFolder(uri)?.uri ?? vscode.Uri.file(path.dirname(uri.fsPath));
}

/** The folder that the user is working in, without asking. */
export function currentFolder(): vscode.Uri | undefined {
  const uri = currentEditor()?.document.uri;
  const owner = uri && vscode.workspace.getWorkspaceFolder(uri);
  return (owner ?? vscode.workspace.workspaceFolders?.[0])?.uri ?? (uri?.scheme === 'file' ? folderOf(uri) : undefined);
}

export async function showSource(file: string, line?: number): Promise<void> {
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), {
    selection,
    viewColumn: textColumn(),
  });
}

/** The first editor group, unless text opened there would cover the panel. */
export function textColumn(): vscode.ViewColumn {
  const input = vscode.window.tabGroups.all.find((group) => group.viewColumn === vscode.ViewColumn.One)?.activeTab
    ?.input;
  const showsPanel = input instanceof vscode.TabInputWebview && input.viewType.endsWith(PANEL_TYPE);
  return showsPanel ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
}
