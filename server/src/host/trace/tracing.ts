import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Change } from '../../engine/run/effects';
import { assetPath } from '../files/assets';
import { resolveLinks } from '../files/paths';
import { findProgram } from '../process/programs';
import { MARK } from './read-events';

export interface TracingRequest {
  /** An empty folder of ours that the traced run can see. */
  readonly folder: string;
  /** What the refused run changed, the most telling first. */
  readonly changes: readonly Pick<Change, 'path' | 'kind'>[];
  /** Besides the visible folders of HOME, these hold the user's own files. */
  readonly ownFolders: readonly string[];
  /** Following what is sent slows Node down. */
  readonly followsSends: boolean;
  readonly env: NodeJS.ProcessEnv;
}

/** What loads the tracers into a run. */
export interface Tracers {
  readonly env: Readonly<Record<string, string>>;
  /** Our files to mount over real ones. */
  readonly replacements: Readonly<Record<string, string>>;
  /** Has each Python process tell where it is, as soon as the call that it waits in returns. */
  readonly ask: () => void;
}

/** Installed code, wherever it lies. Bash, Python and JavaScript all read this expression. */
const FOREIGN =
  '/(node_modules|site-packages|dist-packages|lib/(python|pypy)[0-9][^/]*|[.](pyenv|nvm|asdf|rbenv|volta|yarn|npm|cache|local/share))/';

/** Each takes one of a Python process's descriptors. */
const MOST_FOLDERS = 64;

export function prepareTracers({ folder, changes, ownFolders, followsSends, env }: TracingRequest): Tracers {
  const at = (name: string): string => path.join(folder, name);
  for (const name of ['asked', 'python']) mkdirSync(at(name));
  writeFileSync(at('folders'), [`all:${at('asked')}`, ...foldersToWatch(changes)].join('\0'));
  copyFileSync(assetPath('tracer.bash'), at('tracer.bash'));
  copyFileSync(assetPath('tracer.py'), at('python/sitecustomize.py'));
  copyFileSync(assetPath('node-tracer.js'), at('tracer.cjs'));
  symlinkSync(findProgram('realpath', '/') ?? '/bin/false', at('realpath'));
  const own = [...ownFolders.map((each) => `${quoted(each)}/`), `${quoted(homedir())}/([^.]|[.]local/bin/)`];
  return {
    env: {
      GATEPROOF_TRACE: folder,
      GATEPROOF_TRACE_MARK: MARK,
      GATEPROOF_TRACE_OWN: `^(${own.join('|')})`,
      GATEPROOF_TRACE_FOREIGN: FOREIGN,
      GATEPROOF_TRACE_SENDS: followsSends ? 'yes' : '',
      GATEPROOF_TRACE_BASH_ENV: env['BASH_ENV'] ?? '',
      BASH_ENV: at('tracer.bash'),
      PYTHONPATH: [at('python'), env['PYTHONPATH']].filter(Boolean).join(':'),
      NODE_OPTIONS: `--require ${JSON.stringify(at('tracer.cjs'))} ${env['NODE_OPTIONS'] ?? ''}`,
      // Strace cannot see what goes through io_uring.
      UV_USE_IO_URING: '0',
    },
    replacements: bashForSh(folder),
    ask: () => writeFileSync(at('asked/now'), '?'),
  };
}

/** Whether the call that made, removed or moved its name explains the change, so that no write to it matters. */
export function isByName({ path: file, kind }: TracingRequest['changes'][number]): boolean {
  return ['created', 'removed', 'renamed'].includes(kind) && !file.endsWith('-wal');
}

/** Each write to a watched folder interrupts Python, so where files only came or went, only their names are watched. */
function foldersToWatch(changes: TracingRequest['changes']): string[] {
  const folders = new Map<string, 'names' | 'all'>();
  for (const change of changes) {
    const folder = path.dirname(change.path);
    folders.set(folder, isByName(change) ? (folders.get(folder) ?? 'names') : 'all');
  }
  return [...folders].slice(0, MOST_FOLDERS).map(([folder, watched]) => `${watched}:${folder}`);
}

/** Dash has no DEBUG trap, and bash reads no BASH_ENV under the name `sh`. So `sh` starts bash in POSIX mode. */
function bashForSh(folder: string): Record<string, string> {
  const [sh, bash] = [resolveLinks('/bin/sh'), findProgram('bash', '/')];
  // BusyBox is many programs in one file, and a shebang cannot hold a blank.
  if (!bash || !/^(ba|da)?sh$/.test(path.basename(sh)) || /\s/.test(folder)) return {};
  mkdirSync(path.join(folder, 'real'));
  copyFileSync(sh, path.join(folder, 'real/sh'));
  copyFileSync(bash, path.join(folder, 'real/bash'));
  const wrapper = `#!${folder}/real/bash -p
real=\${BASH%/*}
[[ $0 != *bash ]] || exec "$real/bash" "$@"
[[ -n \${GATEPROOF_TRACE-} ]] || exec "$real/sh" "$@"
GATEPROOF_TRACE_AS_SH=yes exec "$real/bash" "$@"
`;
  writeFileSync(path.join(folder, 'sh'), wrapper, { mode: 0o755 });
  return { [sh]: path.join(folder, 'sh') };
}

function quoted(folder: string): string {
  return resolveLinks(folder)
    .replace(/\/$/, '')
    .replace(/[\\^$.*+?()[{|]/g, '\\$&');
}
