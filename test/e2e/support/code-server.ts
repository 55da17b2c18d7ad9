import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { ROOT, writeFiles } from '../../support/folders';

const run = promisify(execFile);
const VSIX = path.join(ROOT, 'gateproof.vsix');

// No welcome page, chat panel, update check or download, and nothing that moves in a screenshot.
const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'workbench.colorTheme': 'Dark Modern',
  'workbench.enableExperiments': false,
  'workbench.editor.enablePreview': false,
  'workbench.reduceMotion': 'on',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'editor.quickSuggestions': { other: 'off' },
  'editor.cursorBlinking': 'solid',
  'files.autoSave': 'off',
  'files.hotExit': 'off',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'always',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'typescript.disableAutomaticTypeAcquisition': true,
};

export interface ServerOptions {
  /** The prefix that holds bin/node and share/code-server. */
  prefix: string;
  /** An empty folder, which becomes HOME. */
  home: string;
  trusted: boolean;
  settings?: Record<string, unknown>;
  env: Record<string, string>;
  /** The files of a second extension to install. */
  neighbour?: Record<string, string>;
}

/** Installs the packaged extension in a fresh code-server and starts that on a free loopback port. */
export async function startCodeServer({ prefix, home, trusted, settings, env, neighbour }: ServerOptions) {
  writeFiles(home, {
    'data/User/settings.json': JSON.stringify({ ...QUIET_SETTINGS, ...settings }),
    'data/Machine/settings.json': '{}',
  });
  const node = path.join(prefix, 'bin/node');
  const common = [
    path.join(prefix, 'share/code-server/out/node/entry.js'),
    `--config=${path.join(home, 'config.yaml')}`,
    `--user-data-dir=${path.join(home, 'data')}`,
    `--extensions-dir=${path.join(home, 'extensions')}`,
    '--disable-telemetry',
    '--disable-update-check',
  ];
  const environment = { ...process.env, HOME: home, EXTENSIONS_GALLERY: '{}', ...env };
  const packages = [await packagedExtension()];
  if (neighbour) {
    writeFiles(path.join(home, 'neighbour'), neighbour);
    packages.push(await pack(path.join(home, 'neighbour'), path.join(home, 'neighbour.vsix')));
  }
  await run(node, [...common, ...packages.map((file) => `--install-extension=${file}`)], { env: environment });

  const serving = ['--bind-addr=127.0.0.1:0', '--auth=none', '--disable-proxy'];
  const child = spawn(node, [...common, ...serving, ...(trusted ? ['--disable-workspace-trust'] : [])], {
    env: environment,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on('data', (chunk) => {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+\/)/.exec((log += chunk));
      if (address) resolve(address[1]);
    });
    void exited.then(() => reject(new Error(`code-server ended before it listened:\n${log}`)));
  });

  return {
    url,
    /** The language servers that this code-server started. */
    languageServers: () => descendantsOf(child.pid).filter((pid) => /dist\/server\.js/.test(procFile(pid, 'cmdline'))),
    async stop() {
      process.kill(-Number(child.pid), 'SIGKILL');
      await exited;
    },
  };
}

/** Packs what the last build left in dist/, unless the package is newer than all that goes into it. */
async function packagedExtension() {
  const { files } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  const inputs = ['package.json', ...files]
    .map((entry) => path.join(ROOT, entry.replace(/\/[[*].*/, '')))
    .filter(existsSync);
  const isCurrent = existsSync(VSIX) && statSync(VSIX).mtimeMs >= Math.max(...inputs.map(lastChange));
  return isCurrent ? VSIX : pack(ROOT, VSIX);
}

async function pack(folder: string, file: string) {
  const vsce = path.join(ROOT, 'node_modules/@vscode/vsce/vsce');
  const flags = ['--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links', '--skip-license'];
  await run(process.execPath, [vsce, 'package', ...flags, '-o', file], { cwd: folder });
  return file;
}

function lastChange(entry: string): number {
  const stats = statSync(entry);
  const below = stats.isDirectory() ? readdirSync(entry).map((name) => lastChange(path.join(entry, name))) : [];
  return Math.max(stats.mtimeMs, ...below);
}

function descendantsOf(pid: number): number[] {
  const children = procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

function procFile(pid: number, name: string) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}
