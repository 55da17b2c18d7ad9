import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { traceLinks } from '../../files/links';
import { runProcess } from '../../process/run-process';
import { temporaryRoot } from '../../files/temporary';
import type { Layout } from './layout';
import { NOTHING_OBSERVED, type Runner } from '../runner';
import { stagedPath } from './copies';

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

/** Runs commands with the user's own rights, in the stage's copy of their folder. It needs nothing of Linux. */
export function sentinelRunner(root: string, layout: Layout, signal: AbortSignal | undefined): Runner {
  const pathInside = (file: string): string => stagedPath(root, file);
  const run: Runner['run'] = async (command) => {
    const cwd = pathInside(command.cwd);
    const env = { ...standInEnvironment(command.env ?? process.env, layout, pathInside), PWD: cwd };
    const waiting = { sparePipe: true, waitForGroup: true, privateFolder: root };
    const input = command.input && Readable.from([command.input]);
    const result = await runProcess({ ...command, ...waiting, cwd, env, input, signal });
    return { ...NOTHING_OBSERVED, ...result, started: true };
  };
  return { run, close: () => Promise.resolve() };
}

/** HOME, and every variable that names a staged path, are pointed at the stand-in. */
function standInEnvironment(
  environment: NodeJS.ProcessEnv,
  layout: Layout,
  pathInside: (file: string) => string,
): NodeJS.ProcessEnv {
  const tools = Object.entries(TOOL_FOLDERS)
    .map(([name, folder]) => [name, path.join(homedir(), folder)] as const)
    .filter(([, folder]) => existsSync(folder));
  const redirect = (value: string): string => {
    const real = path.isAbsolute(value) ? traceLinks(value).real : undefined;
    const isStaged = real !== undefined && (layout.get(real) !== undefined || real === layout.guarded?.real);
    return isStaged ? pathInside(real) : value;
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
    // Byte code would land beside the real modules that the stage only links to.
    PYTHONDONTWRITEBYTECODE: '1',
  };
}
