import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const WRITE_AT_EXIT = `
  const { script, cacheFile } = require(process.argv[1]);
  process.on('exit', () => require('node:fs').writeFileSync(cacheFile, script.createCachedData()));
`;

const ALWAYS_IMPORTED = ['server/src/app/ledger/locate.ts', 'server/src/app/ledger/rehearsals.ts'];

/**
 * Keeps what V8 compiles for a check and for loading a gate, and what a probe or a rehearsal always loads.
 * Each run adds to the cache that it started from. None starts a process or a sandbox. See server/src/host/launch.ts.
 */
export function writeCodeCaches(metafiles) {
  for (const bundle of ['check', 'probe', 'rehearse', 'command']) escapeToAscii(`dist/${bundle}.js`);
  const cwd = mkdtempSync(path.join(tmpdir(), 'gateproof-build-'));
  try {
    for (const name of ['gateproof.json', 'handover.sh'])
      copyFileSync(path.join('examples', name), path.join(cwd, name));
    const { stdout, stderr } = runAndKeepCache(cwd, ['check', 'handover.sh']);
    if (!stdout.includes('Checked 1 file')) throw new Error(`The built command does not run: ${stderr}`);
    const command = readFileSync('examples/handover.sh', 'utf8');
    // Only a longer script is outlined.
    writeFileSync(path.join(cwd, 'long.sh'), longScript(command));
    runAndKeepCache(cwd, ['check']);
    runAndKeepCache(cwd, ['hook'], { input: JSON.stringify({ tool_input: { command } }) });
    runAndKeepCache(cwd, ['gate', '--help']);
    for (const name of ['probe', 'rehearse']) {
      const metafile = metafiles.find(({ outputs }) => `dist/${name}.js` in outputs);
      const args = [path.resolve(`dist/${name}.js`), spansOfStart(metafile, name)];
      const last = `require(${JSON.stringify(path.resolve('scripts/precompile.cjs'))})(...${JSON.stringify(args)});`;
      const run = runAndKeepCache(cwd, [name, '--help'], { last });
      if (run.status !== 0) throw new Error(`Cannot precompile ${name}: ${run.stderr}`);
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function longScript(script) {
  const arms = [script, readFileSync('examples/prune-backups.sh', 'utf8')].map((arm) => `a)\n${arm};;\n`);
  return `#!/bin/bash\nmain() {\ncase $1 in\n${arms.join('').repeat(2)}esac\n}\n`;
}

function runAndKeepCache(cwd, args, { input, last = '' } = {}) {
  const command = ['--eval', WRITE_AT_EXIT + last, path.resolve('dist/cli.js'), ...args];
  const env = { ...process.env, HOME: cwd, USERPROFILE: cwd };
  return spawnSync(process.execPath, command, { cwd, env, input, encoding: 'utf8' });
}

/** esbuild leaves regular expressions unescaped, and one wide character makes the whole bundle slow to decode. */
function escapeToAscii(file) {
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escape));
}

/** Roughly where the modules that a command always loads lie in its bundle. Compiled code is slow to load, too. */
function spansOfStart({ inputs, outputs }, name) {
  const loaded = new Set([`server/src/cli/commands/${name}.ts`, 'server/src/cli/main.ts', ...ALWAYS_IMPORTED]);
  for (const file of loaded)
    for (const { path: next, kind } of inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') loaded.add(next);
  const spans = [];
  let offset = 0;
  for (const [file, { bytesInOutput }] of Object.entries(outputs[`dist/${name}.js`].inputs)) {
    const start = offset;
    offset += bytesInOutput;
    if (!loaded.has(file)) continue;
    if (spans.at(-1)?.[1] === start) spans.at(-1)[1] = offset;
    else spans.push([start, offset]);
  }
  return spans;
}
