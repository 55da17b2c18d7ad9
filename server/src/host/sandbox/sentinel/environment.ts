import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { traceLinks } from '../../files/links';
import { temporaryRoot } from '../../files/temporary';
import type { Layout } from './layout';

/** Version managers and Python's user packages are found through HOME, unless these say where they are. */
const TOOL_FOLDERS: Readonly<Record<string, string>> = {
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  NODENV_ROOT: '.nodenv',
  VOLTA_HOME: '.volta',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
  MISE_CONFIG_DIR: '.config/mise',
  CARGO_HOME: '.cargo',
  RUSTUP_HOME: '.rustup',
  PYTHONUSERBASE: '.local',
};

/** HOME, and every variable that names a copied path, are pointed at the copy. */
export function redirectedEnvironment(
  environment: NodeJS.ProcessEnv,
  layout: Layout,
  pathInside: (file: string) => string,
): NodeJS.ProcessEnv {
  const tools = Object.entries(TOOL_FOLDERS)
    .map(([name, folder]) => [name, path.join(homedir(), folder)] as const)
    .filter(([, folder]) => existsSync(folder));
  const redirect = (value: string): string => {
    const real = path.isAbsolute(value) ? traceLinks(value).real : undefined;
    const isCopied = real !== undefined && layout.get(real) !== undefined;
    return isCopied ? pathInside(real) : value;
  };
  const redirected = Object.entries(environment).map(([name, value = '']) => {
    if (name === 'PATH' || name in TOOL_FOLDERS) return [name, value] as const;
    if (/^XDG_[A-Z]+_HOME$/.test(name) && path.isAbsolute(value)) return [name, pathInside(value)] as const;
    return [name, value.split(path.delimiter).map(redirect).join(path.delimiter)] as const;
  });
  const home = pathInside(homedir());
  return {
    ...Object.fromEntries([...tools, ...redirected]),
    HOME: home,
    TMPDIR: pathInside(temporaryRoot()),
    ...(process.platform === 'win32' && { USERPROFILE: home }),
    // Byte code would land beside the real modules of the interpreter's own environment.
    PYTHONDONTWRITEBYTECODE: '1',
  };
}
