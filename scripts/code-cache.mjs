import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const WRITE_AT_EXIT = `
  const { script, cacheFile } = require(process.argv[1]);
  process.on('exit', () => require('node:fs').writeFileSync(cacheFile, script.createCachedData()));
`;

/** Checks one script, and keeps what V8 compiled for that. See server/src/host/launch.ts. */
export function writeCodeCache() {
  const cwd = mkdtempSync(path.join(tmpdir(), 'gateproof-build-'));
  try {
    for (const name of ['gateproof.json', 'handover.sh'])
      copyFileSync(path.join('examples', name), path.join(cwd, name));
    const args = ['--eval', WRITE_AT_EXIT, path.resolve('dist/cli.js'), 'check'];
    const { stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
    if (!stdout.includes('Checked 1 file')) throw new Error(`The built command does not run: ${stderr}`);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
