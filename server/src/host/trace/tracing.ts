import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { readTraceEvents, type Aspect, type TraceEvent } from '../../engine/run/causes';
import { assetPath } from '../files/assets';
import { lstatIfPresent } from '../files/links';
import { resolveLinks } from '../files/paths';
import { findProgram } from '../process/programs';

export interface TracingRequest {
  /** An empty folder of ours that the traced run can write to. */
  readonly folder: string;
  readonly watched: readonly { readonly path: string; readonly aspect: Aspect }[];
  /** Besides the visible folders of HOME, these hold the user's own files. */
  readonly ownFolders: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

/** What turns a run into a traced one. */
export interface Tracing {
  /** Goes before the command. */
  readonly launcher: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Our files to mount over real ones. */
  readonly replacements: Readonly<Record<string, string>>;
  readonly events: () => TraceEvent[];
}

/** Installed code, wherever it lies. Bash, Python and JavaScript all read this expression. */
const FOREIGN =
  '/(node_modules|site-packages|dist-packages|lib/(python|pypy)[0-9][^/]*|[.](pyenv|nvm|asdf|rbenv|volta|yarn|npm|cache|local/share))/';

const LARGEST_REPORT_BYTES = 1024 * 1024;

export function prepareTracing({ folder, watched, ownFolders, env }: TracingRequest): Tracing {
  const at = (name: string): string => path.join(folder, name);
  for (const name of ['reports', 'scratch', 'python']) mkdirSync(at(name));
  writeFileSync(at('paths'), watched.map((each) => `${each.path}\n`).join(''));
  writeFileSync(at('aspects'), watched.map((each) => `${each.aspect}\n`).join(''));
  copyFileSync(assetPath('tracer.bash'), at('tracer.bash'));
  copyFileSync(assetPath('tracer.py'), at('python/sitecustomize.py'));
  copyFileSync(assetPath('node-tracer.js'), at('tracer.cjs'));
  for (const name of ['stat', 'realpath']) symlinkSync(findProgram(name, '/') ?? '/bin/false', at(name));
  const own = [...ownFolders.map((each) => `${quoted(each)}/`), `${quoted(homedir())}/([^.]|[.]local/bin/)`];
  return {
    launcher: ['/bin/sh', '-c', 'export GATEPROOF_TRACE_ROOT=$$; exec "$@"', 'sh'],
    env: {
      GATEPROOF_TRACE: folder,
      GATEPROOF_TRACE_OWN: `^(${own.join('|')})`,
      GATEPROOF_TRACE_FOREIGN: FOREIGN,
      GATEPROOF_TRACE_BASH_ENV: env['BASH_ENV'] ?? '',
      BASH_ENV: at('tracer.bash'),
      PYTHONPATH: [at('python'), env['PYTHONPATH']].filter(Boolean).join(':'),
      NODE_OPTIONS: `--require ${JSON.stringify(at('tracer.cjs'))} ${env['NODE_OPTIONS'] ?? ''}`,
    },
    replacements: bashForSh(folder),
    events: () =>
      readdirSync(at('reports')).flatMap((name) => {
        const file = at(`reports/${name}`);
        const stats = lstatIfPresent(file);
        return stats?.isFile() && stats.size <= LARGEST_REPORT_BYTES ? readTraceEvents(readFileSync(file, 'utf8')) : [];
      }),
  };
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
