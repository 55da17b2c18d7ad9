// Installs the dependencies unless the pinned versions are there, so that one command works on a fresh clone.
import { existsSync, readFileSync } from 'node:fs';
import { npm } from './npm.mjs';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const isInstalled = ([name, version]) => {
  const manifest = `node_modules/${name}/package.json`;
  return existsSync(manifest) && readJson(manifest).version === version;
};

if (!Object.entries(readJson('package.json').devDependencies).every(isInstalled)) {
  // No dependency needs its install script, and that of vsce's optional keytar fails offline.
  npm('ci', '--ignore-scripts', '--include=dev', '--global=false', '--prefix', process.cwd());
}
