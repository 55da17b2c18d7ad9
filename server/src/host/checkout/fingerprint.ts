import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { isRecord, parseJson } from '../../engine/ledger/json';
import { isPython } from '../../engine/fix/ask-for-names';
import type { Fingerprint } from '../../engine/fix/environment';
import { ancestors, isInside, statIfPresent } from '../files/paths';

export interface Site {
  readonly workTree: string;
  readonly checkout: string;
  /** Where in the checkout the command runs. */
  readonly cwd: string;
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly languages: ReadonlySet<string>;
  /** Runs a program as the tests would be run. Gives its output, or nothing when it fails. */
  readonly ask: (command: readonly string[]) => Promise<string>;
}

export interface Environment {
  readonly fingerprint: Fingerprint;
  /** Whether an editable install points Python at the user's work tree. */
  readonly pythonSeesWorkTree: boolean;
}

/** The runtimes and installed packages that the command would meet. The project's own packages are left out. */
export async function readEnvironment(site: Site): Promise<Environment> {
  const folders = [...ancestors(site.cwd)].filter((folder) => isInside(site.checkout, folder));
  const python = site.languages.has('python') ? await readPython(site, folders) : undefined;
  const node = site.languages.has('node') ? await readNode(site, folders) : undefined;
  return { fingerprint: { ...python?.fingerprint, ...node }, pythonSeesWorkTree: python?.pythonSeesWorkTree ?? false };
}

export function readPackageJson(folder: string): Readonly<Record<string, unknown>> {
  const file = path.join(folder, 'package.json');
  const json = statIfPresent(file)?.isFile() ? parseJson(readFileSync(file)) : undefined;
  return isRecord(json) ? json : {};
}

async function readPython(site: Site, folders: readonly string[]): Promise<Environment | undefined> {
  const answer = parseJson(
    await site.ask([pythonFor(site, folders), '-c', PYTHON_QUERY, site.workTree, site.checkout]),
  );
  if (!isRecord(answer) || !isRecord(answer['versions'])) return undefined;
  const versions = Object.entries(answer['versions']).map(([name, version]) => [name, String(version)] as const);
  return { fingerprint: Object.fromEntries(versions), pythonSeesWorkTree: answer['seesWorkTree'] === true };
}

/** The command's own Python, or the one beside its program, or the checkout's, or the one on PATH. */
function pythonFor({ command, cwd, env }: Site, folders: readonly string[]): string {
  const [program = ''] = command;
  const named = command.find(isPython);
  if (named) return named;
  const searched = program.includes('/') ? [cwd] : (env['PATH'] ?? '').split(path.delimiter);
  const found = searched.map((folder) => path.resolve(cwd, folder, program)).find((file) => existsSync(file));
  const beside = found && /^py\.?test|^coverage/.test(path.basename(found)) ? [path.dirname(found)] : [];
  const homes = [...beside, ...folders.map((folder) => path.join(folder, '.venv', 'bin'))];
  return homes.map((home) => path.join(home, 'python3')).find((file) => existsSync(file)) ?? 'python3';
}

async function readNode(site: Site, folders: readonly string[]): Promise<Fingerprint> {
  const versions = new Map([['node', (await site.ask(['node', '--version'])).trim()]]);
  for (const modules of folders.toReversed().map((folder) => path.join(folder, 'node_modules'))) {
    const names = foldersIn(modules).flatMap((name) =>
      name.startsWith('@') ? foldersIn(path.join(modules, name)).map((inner) => `${name}/${inner}`) : [name],
    );
    for (const name of names) {
      const { version } = readPackageJson(path.join(modules, name));
      if (typeof version === 'string') versions.set(`node:${name}`, version);
    }
  }
  return Object.fromEntries(versions);
}

function foldersIn(folder: string): string[] {
  return statIfPresent(folder)?.isDirectory() ? readdirSync(folder).filter((name) => !name.startsWith('.')) : [];
}

const PYTHON_QUERY = String.raw`
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import json, os
from urllib.parse import unquote

tree, checkout = sys.argv[1:]
inside = lambda folder, file: (os.path.realpath(file) + os.sep).startswith(folder + os.sep)
is_work_tree = lambda file: inside(tree, file) and not inside(checkout, file)

def source_of(info):
    try:
        with open(os.path.join(info, "direct_url.json")) as stream:
            url = json.load(stream)["url"]
        return unquote(url[7:]) if url.startswith("file://") and os.path.isdir(unquote(url[7:])) else None
    except Exception:
        return None

versions = {"python": sys.version.split()[0]}
for entry in filter(os.path.isdir, reversed(sys.path)):
    for name in os.listdir(entry):
        stem, extension = os.path.splitext(name)
        if extension in (".dist-info", ".egg-info") and "-" in stem:
            source = source_of(os.path.join(entry, name))
            if not (source and (inside(tree, source) or inside(checkout, source))):
                package, version = stem.split("-")[:2]
                versions["python:" + package.lower()] = version

paths = [entry for entry in sys.path if not inside(sys.prefix, entry) and not inside(sys.base_prefix, entry)]
for name, module in list(sys.modules.items()):
    if "editable" in name:
        paths += getattr(module, "MAPPING", {}).values()
for finder in sys.meta_path:
    paths += getattr(finder, "_redirections", {}).values()
paths = [path for path in paths if is_work_tree(path) and os.path.exists(checkout + os.path.realpath(path)[len(tree):])]
print(json.dumps({"versions": versions, "seesWorkTree": bool(paths)}))
`;
