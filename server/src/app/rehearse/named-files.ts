import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import path from 'node:path';
import { scriptsMentionedIn } from '../../engine/rehearse/references';
import type { Rehearsal } from '../../engine/ledger/rehearsal';
import { sha256 } from '../../engine/text/digest';
import { statIfPresent } from '../../host/files/paths';
import { readSourceFile } from '../../host/files/source-file';
import { findProgram } from '../../host/process/programs';

export type NamedFile = Rehearsal['files'][number];

const LARGEST_BYTES = 4 * 1024 * 1024;
const MOST_FILES = 200;
const SCRIPT_NAME = /\.(?:(?:ba|z|k|da)?sh|py|[cm]?[jt]s|rb|pl|mk)$|^(?:(?:GNU)?[Mm]akefile|package\.json|justfile)$/;
/** What these programs run without being told. */
const IMPLIED: readonly (readonly [program: RegExp, files: readonly string[]])[] = [
  [/^g?make$/, ['GNUmakefile', 'makefile', 'Makefile']],
  [/^(?:npm|yarn|pnpm|bun)$/, ['package.json']],
  [/^just$/, ['justfile']],
];

/** The files that the commands name, and the scripts that those mention. Once one changes, the evidence is stale. */
export function filesNamedBy(commands: readonly (readonly string[])[], cwd: string): NamedFile[] {
  const candidates = new Set(
    commands.flatMap((command) => namesIn(command, cwd)).map((name) => path.resolve(cwd, name)),
  );
  const found = [...candidates].filter(isSmallFile).slice(0, MOST_FILES);
  const scripts = found.filter(isScript);
  return [...new Set([...found, ...withMentioned(scripts, cwd)])].flatMap((file) =>
    digestOf(file, scripts.includes(file) ? 'script' : 'input'),
  );
}

function withMentioned(scripts: readonly string[], cwd: string): Set<string> {
  const reached = new Set(scripts);
  for (const script of reached) {
    const source = readSourceFile(script, true);
    for (const name of source.kind === 'text' ? scriptsMentionedIn(source.text) : []) {
      const file = [path.dirname(script), cwd].map((folder) => path.join(folder, name)).find(isSmallFile);
      if (file && reached.size < MOST_FILES && !file.includes('/node_modules/') && isScript(file)) reached.add(file);
    }
  }
  return reached;
}

function isScript(file: string): boolean {
  return SCRIPT_NAME.test(path.basename(file)) || hasShebang(file);
}

/** Empty for a file that cannot be read. */
export function digestOf(file: string, role: NamedFile['role']): NamedFile[] {
  try {
    return isSmallFile(file) ? [{ role, path: file, sha256: sha256(readFileSync(file)) }] : [];
  } catch {
    return [];
  }
}

function namesIn([program = '', ...args]: readonly string[], cwd: string): string[] {
  const found = findProgram(program, cwd);
  const implied = IMPLIED.find(([name]) => name.test(path.basename(program)))?.[1] ?? [];
  const names = args.flatMap((word, index) => [
    word,
    // As in `bash -c './prune.sh -n'`, `--config=prune.toml` and `pytest test_prune.py::test_keeps`.
    ...word.split(/[\s=;&|]+|::/),
    ...(args.slice(0, index).includes('-m') ? [`${word.replaceAll('.', '/')}.py`, `${word}/__main__.py`] : []),
  ]);
  return [...(found && hasShebang(found) ? [found] : []), ...implied, ...names];
}

function isSmallFile(file: string): boolean {
  const stats = /^\/(?:dev|proc|sys)\//.test(file) ? undefined : statIfPresent(file);
  return stats !== undefined && stats.isFile() && stats.size <= LARGEST_BYTES;
}

function hasShebang(file: string): boolean {
  const head = Buffer.alloc(2);
  try {
    const descriptor = openSync(file, 'r');
    readSync(descriptor, head);
    closeSync(descriptor);
  } catch {
    return false;
  }
  return head.toString() === '#!';
}
