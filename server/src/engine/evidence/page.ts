import { createHash } from 'node:crypto';
import { printable } from '../text/printable';
import type { EvidenceView } from './view';

/** The panel's bundle. esbuild has escaped any closing tag in it. */
export interface PageAssets {
  readonly script: string;
  readonly style: string;
}

const OUTPUT_FIELDS = new Set(['stdoutTail', 'stderrTail', 'outputTail', 'diff', 'text']);

/** The policy admits this one script and this one style sheet by their hashes, and no request of any kind. */
export function evidencePage(view: EvidenceView, { script, style }: PageAssets): string {
  const policy = [
    "default-src 'none'",
    `script-src '${hashSource(script)}'`,
    `style-src '${hashSource(style)}'`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  const json = JSON.stringify(view, withoutLocalFolders(view));
  const names = view.folders.map(folderName).join(', ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Gateproof evidence: ${htmlText(names)}</title>
<style>${style}</style>
</head>
<body class="exported">
<noscript>${withoutScript(JSON.parse(json) as EvidenceView)}</noscript>
<div id="root"></div>
<script type="application/json" id="evidence">${json.replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}

/** The page travels, so its paths start at a folder's name or at `~`. What programs printed stays as it was. */
function withoutLocalFolders({ folders, home }: EvidenceView): (field: string, value: unknown) => unknown {
  const names = folders.map(folderName);
  const aliases = names.map((name, index) => (names.indexOf(name) === index ? name : `${name} (${index + 1})`));
  const roots = [...folders, home].map((root, index) => ({ root, alias: aliases[index] ?? '~' }));
  const rebases = roots
    .filter(({ root }) => root.length > 1)
    .sort((one, other) => other.root.length - one.root.length)
    .map(({ root, alias }) => ({ pattern: wholePath(root), alias }));
  return (field, value) =>
    typeof value !== 'string' || OUTPUT_FIELDS.has(field)
      ? value
      : rebases.reduce((text, { pattern, alias }) => text.replace(pattern, () => alias), value);
}

/** Matches a folder's path in a sentence, but not as a part of a longer name. */
function wholePath(folder: string): RegExp {
  return new RegExp(`(?<![\\w./~-])${folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\w-]|\\.\\w)`, 'g');
}

/** Some CI servers forbid scripts in the files that they keep. */
function withoutScript({ collectors, rehearsals }: EvidenceView): string {
  const lines = collectors.map(
    ({ name, status, evidence }) =>
      `${name}: ${status.headline}${evidence ? `, sha256 ${evidence.digest.sha256}` : ''}`,
  );
  lines.push(...rehearsals.map(({ name, status }) => `${name}: ${status.headline}`));
  const items = lines.map((line) => `<li>${htmlText(line)}</li>`).join('');
  return `<h1>Gateproof evidence</h1><p>Allow this page's script to see readings and receipts.</p><ul>${items}</ul>`;
}

function folderName(folder: string): string {
  return folder.split(/[/\\]/).findLast(Boolean) ?? folder;
}

function hashSource(text: string): string {
  return `sha256-${createHash('sha256').update(text).digest('base64')}`;
}

function htmlText(text: string): string {
  return printable(text).replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
