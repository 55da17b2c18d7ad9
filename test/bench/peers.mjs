import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const TOOLS = process.env.GATEPROOF_TOOLS ?? path.resolve('.tools');
const DEBIAN = ['autoconf', 'automake', 'autotools-dev', 'git', 'gzip', 'libtool', 'resource-agents', 'xdg-utils'];
const DEBIAN_SMALL =
  `lxc-templates xen-tools cloud-image-utils initramfs-tools-core grub-common live-build dkms easy-rsa
  postgresql-common pbuilder devscripts cdist`.split(/\s+/);

/** Installs the peers and unpacks the real scripts under .tools, once. */
export function installPeers() {
  const conda = once('peers', 'bin/shfmt', (folder) =>
    run('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', 'shellcheck', 'go-shfmt']),
  );
  const languageServer = once('bash-language-server', 'node_modules/bash-language-server', (folder) =>
    run('npm', ['install', '--ignore-scripts', '--prefix', folder, 'bash-language-server@5.8.1']),
  );
  const debian = unpacked('debian-scripts', 'usr/share/misc/config.guess', DEBIAN);
  const small = unpacked('debian-small-scripts', 'usr/share/lxc/templates', DEBIAN_SMALL);
  return {
    shellcheck: path.join(conda, 'bin/shellcheck'),
    shfmt: path.join(conda, 'bin/shfmt'),
    bashLanguageServer: path.join(languageServer, 'node_modules/bash-language-server/out/cli.js'),
    configGuess: path.join(debian, 'usr/share/misc/config.guess'),
    ltmain: path.join(debian, 'usr/share/libtool/build-aux/ltmain.sh'),
    scripts: scriptsIn(debian),
    smallScripts: scriptsIn(small),
  };
}

function unpacked(name, proof, packages) {
  return once(name, proof, (folder) => {
    mkdirSync(folder, { recursive: true });
    run('apt-get', ['download', '-qq', ...packages], folder);
    for (const file of readdirSync(folder)) if (file.endsWith('.deb')) run('dpkg', ['-x', file, '.'], folder);
  });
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
