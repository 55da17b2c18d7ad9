import { lstatSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { emptyFolder } from './saved-state';

export interface GuardRequest {
  /** Goes first on PYTHONPATH. */
  readonly folder: string;
  readonly workTree: string;
  readonly checkout: string;
  /** The files that the patch changes, other than tests, from the root. */
  readonly changed: readonly string[];
}

export interface GuardFindings {
  /** False when no Python read the guard, as under `python -I`. */
  readonly loaded: boolean;
  /** The project's files that were imported from outside the checkout. */
  readonly strays: readonly string[];
}

/**
 * Writes a `sitecustomize` module, which Python loads after an editable install has put the work tree on its path.
 * It turns those imports to the checkout, and at exit notes any that still went astray.
 */
export async function installPythonGuard({ folder, workTree, checkout, changed }: GuardRequest): Promise<void> {
  emptyFolder(folder);
  const settings = [workTree, checkout, findingsFile(folder), changed.filter((file) => file.endsWith('.py'))];
  const source = `TREE, CHECKOUT, FINDINGS, CHANGED = ${JSON.stringify(settings)}\n${GUARD}`;
  await writeFile(path.join(folder, 'sitecustomize.py'), source);
}

export function readGuardFindings(folder: string): GuardFindings {
  // The tests can write there, and a link could lead to what they may not read.
  const loaded = lstatSync(findingsFile(folder), { throwIfNoEntry: false })?.isFile() === true;
  const lines = loaded ? readFileSync(findingsFile(folder), 'utf8').split('\n') : [];
  return { loaded, strays: [...new Set(lines)].filter((line) => line !== '') };
}

function findingsFile(folder: string): string {
  return path.join(folder, 'strays.txt');
}

const GUARD = String.raw`
import atexit, os, sys

STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__))


def inside(folder, file):
    return (file + os.sep).startswith(folder + os.sep)


def counterpart(file):
    """The checkout's copy of a work tree file that either revision tracks."""
    real = os.path.realpath(file)
    if not inside(TREE, real) or inside(CHECKOUT, real) or "site-packages" in real[len(TREE):].split(os.sep):
        return None
    moved = CHECKOUT + real[len(TREE):]
    tracked = os.path.exists(moved) or any(inside(moved, os.path.join(CHECKOUT, name)) for name in CHANGED)
    return moved if tracked else None


class Redirected:
    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        moved = spec and spec.origin and counterpart(spec.origin)
        if not moved:
            return spec
        from importlib.util import spec_from_file_location
        return spec_from_file_location(name, moved) if os.path.exists(moved) else None


def module_name(file):
    folder, name = os.path.split(file[:-3])
    parts = [] if name == "__init__" else [name]
    while folder != CHECKOUT and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
    return ".".join(parts)


def loaded_files():
    for name, module in list(sys.modules.items()):
        try:
            # An ordinary attribute lookup would wake a lazy module.
            yield name, os.path.realpath(object.__getattribute__(module, "__dict__")["__file__"])
        except Exception:
            pass


def content(file):
    with open(file, "rb") as stream:
        return stream.read()


def note(files):
    with open(FINDINGS, "ab") as stream:
        stream.write(b"".join(os.fsencode(file) + b"\n" for file in files))


def note_strays():
    loaded = dict(loaded_files())
    note(file for file in loaded.values() if counterpart(file))
    for own in (os.path.join(CHECKOUT, *name.split("/")) for name in CHANGED):
        used = loaded.get(module_name(own))
        if not used or own in loaded.values() or os.path.dirname(used) == STANDARD_LIBRARY:
            continue
        if os.path.basename(used) == os.path.basename(own) and os.path.isfile(own) and os.path.isfile(used):
            if not inside(CHECKOUT, used) or "site-packages" in used.split(os.sep):
                note([used] if content(used) != content(own) else [])


note([])
atexit.register(note_strays)
here = os.path.dirname(__file__)
sys.path[:] = [counterpart(entry) or entry for entry in sys.path if entry != here]
sys.meta_path[:] = [
    Redirected(finder) if "editable" in str(getattr(finder, "__module__", "")) else finder for finder in sys.meta_path
]

# This module hides the interpreter's own sitecustomize, which must still run.
guard = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = guard
`;
