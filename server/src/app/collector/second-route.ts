import { readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { escapeRegExp } from '../../engine/text/matches';
import { applyEdits } from '../../engine/text/edits';
import { decodeText } from '../../engine/text/encoding';
import { ancestors, isInside, statIfPresent } from '../../host/files/paths';
import { traceLinks } from '../../host/files/links';
import { PROJECT_FILE } from '../../host/files/project';
import { SMALL_FILE_BYTES } from '../../host/files/file-digest';
import type { Layout } from '../../host/sandbox/sentinel/layout';
import type { Collector } from './collector';

const SCRIPT_OR_SETTINGS = /(?:^[^.]*|\.(?:py|sh|bash|zsh|ksh|[cm]?js|rb|pl|env|ini|cfg|conf|toml|ya?ml|json))$/i;
/** These record where the project lies, and hold none of its own code. */
const TOOL_FOLDER = /[\\/](?:\.git|\.hg|\.?venv|node_modules)[\\/]/;
const REDIRECTED = new Set(['PWD', 'OLDPWD', '_']);
// These find the real home folder whatever HOME says.
const ACCOUNT_LOOKUP =
  /\bgetpw(?:uid|nam)\b|\bgetent passwd\b|(?:^|[\s"'=])~(?:\$\{?(?:USER|LOGNAME)|[a-z_][\w-]{0,31}\/)/m;
const END_OF_NAME = '(?![\\w.-])';

/** Names a place that spells out a way to the real live file, which sentinel mode could not redirect. */
export function findSecondRoute(collector: Collector, live: string, layout: Layout): string | undefined {
  const files = [live, traceLinks(live).real];
  const folders = files.map((file) => path.dirname(file));
  const spelled = mentionOf(folders, folders.flatMap(foldersAbove));
  const isInHome = files.some((file) => isInside(homedir(), file));
  const leadsThere = (text: string): boolean => spelled.test(text) || (isInHome && ACCOUNT_LOOKUP.test(text));
  if (leadsThere(outsideAssignments(collector))) return 'the source';
  if (collector.settings.args.some(leadsThere)) return 'an argument';

  const script = traceLinks(collector.file).real;
  for (const [file, entry] of layout.entries()) {
    if (entry.kind === 'copy' && file !== script && leadsThere(textOfNeighbour(file))) {
      return `\`${path.relative(path.dirname(script), file)}\``;
    }
  }

  // Many variables name the home or working folder, and those are pointed at their stand-ins.
  const isEverywhere = (folder: string): boolean =>
    [homedir(), tmpdir(), collector.file].some((place) => isInside(folder, place));
  const inValue = mentionOf([...files, ...folders.filter((folder) => !isEverywhere(folder))], []);
  const variable = Object.entries(process.env).find(
    ([name, value = '']) => !REDIRECTED.has(name) && inValue.test(value),
  );
  return variable && `the variable \`${variable[0]}\``;
}

/** `starts` may go on to a longer path. `wholes` count only as a whole quoted path, to which code can add the rest. */
function mentionOf(starts: readonly string[], wholes: readonly string[]): RegExp {
  const patterns = [
    ...starts.map((start) => escapeRegExp(start) + END_OF_NAME),
    ...wholes.map((whole) => `${escapeRegExp(whole)}/?(?:["'{$]|\\r?$|/[{$])`),
  ];
  return new RegExp(`(?<![\\w.)}~/-])(?:${patterns.join('|')})`, 'm');
}

/** Without the root and the folders right below it, such as `/home`, which say little. */
function foldersAbove(folder: string): string[] {
  return [...ancestors(folder)].slice(1, -2);
}

function outsideAssignments({ text, inspection }: Collector): string {
  if (inspection.language === 'other') return text;
  const outermost = inspection.assignments.filter((span, index, all) => span.start >= (all[index - 1]?.end ?? 0));
  return applyEdits(
    text,
    outermost.map((span) => ({ ...span, text: '' })),
  );
}

function textOfNeighbour(file: string): string {
  const name = path.basename(file);
  if (name === PROJECT_FILE || TOOL_FOLDER.test(file) || !SCRIPT_OR_SETTINGS.test(name)) return '';
  try {
    return (statIfPresent(file)?.size ?? 0) > SMALL_FILE_BYTES ? '' : decodeText(readFileSync(file)).text;
  } catch {
    return '';
  }
}
