import { spawnSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const BUNDLE = 'dist/command.js';

const WRITE_AT_EXIT = `
  const { script, cacheFile } = require(process.argv[1]);
  process.on('exit', () => require('node:fs').writeFileSync(cacheFile, script.createCachedData()));
`;

/** Runs a check and a probe, and keeps what V8 compiled for each. See server/src/host/launch.ts. */
export function writeCodeCaches() {
  escapeToAscii(BUNDLE);
  const cwd = mkdtempSync(path.join(tmpdir(), 'gateproof-build-'));
  try {
    for (const name of ['gateproof.json', 'handover.sh'])
      copyFileSync(path.join('examples', name), path.join(cwd, name));
    const { stdout, stderr } = runAndKeepCache(cwd, 'check');
    if (!stdout.includes('Checked 1 file')) throw new Error(`The built command does not run: ${stderr}`);

    cpSync('examples/live', path.join(cwd, '.fleet/data'), { recursive: true });
    copyFileSync('test/fixtures/collectors/sh-guarded/collect.sh', path.join(cwd, 'collect.sh'));
    // Where no sandbox works, the collector is not run and the cache merely holds less.
    runAndKeepCache(cwd, 'probe', '--mode', 'sandbox', 'collect.sh');
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function runAndKeepCache(cwd, ...args) {
  const command = ['--eval', WRITE_AT_EXIT, path.resolve('dist/cli.js'), ...args];
  const env = { ...process.env, HOME: cwd, USERPROFILE: cwd };
  return spawnSync(process.execPath, command, { cwd, env, encoding: 'utf8' });
}

/** esbuild leaves regular expressions unescaped, and one wide character makes the whole bundle slow to decode. */
function escapeToAscii(file) {
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escape));
}
