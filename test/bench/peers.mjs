import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const TOOLS = process.env.GATEPROOF_TOOLS ?? path.resolve('.tools');
const DEBIAN = ['autoconf', 'automake', 'autotools-dev', 'git', 'gzip', 'libtool', 'resource-agents', 'xdg-utils'];

/** Installs the peers and unpacks the real scripts under .tools, once. */
export function installPeers() {
  const conda = once('peers', 'bin/shfmt', (folder) =>
    run('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', 'shellcheck', 'go-shfmt']),
  );
  const languageServer = once('bash-language-server', 'node_modules/bash-language-server', (folder) =>
    run('npm', ['install', '--ignore-scripts', '--prefix', folder, 'bash-language-server@5.8.1']),
  );
  const debian = once('debian-scripts', 'usr/share/misc/config.guess', (folder) => {
    mkdirSync(folder, { recursive: true });
    run('apt-get', ['download', '-qq', ...DEBIAN], folder);
    for (const name of readdirSync(folder)) if (name.endsWith('.deb')) run('dpkg', ['-x', name, '.'], folder);
  });
  return {
    shellcheck: path.join(conda, 'bin/shellcheck'),
    shfmt: path.join(conda, 'bin/shfmt'),
    bashLanguageServer: path.join(languageServer, 'node_modules/bash-language-server/out/cli.js'),
    configGuess: path.join(debian, 'usr/share/misc/config.guess'),
    ltmain: path.join(debian, 'usr/share/libtool/build-aux/ltmain.sh'),
    scripts: scriptsIn(debian),
  };
}

function scriptsIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => /^#! ?\/(usr\/)?bin\/(env )?(ba)?sh\b/.test(readFileSync(file).toString('latin1', 0, 40)))
    .sort();
}

function once(name, proof, install) {
  const folder = path.join(TOOLS, name);
  if (!existsSync(path.join(folder, proof))) install(folder);
  return folder;
}

function run(program, args, cwd) {
  execFileSync(program, args, { cwd, stdio: ['ignore', 2, 2] });
}
