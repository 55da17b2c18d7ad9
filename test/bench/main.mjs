// Measures gateproof and its peers in one run, and prints the table of docs/performance.md. Names pick groups.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { causes } from './causes.mjs';
import { classify, probe, startUp } from './commands.mjs';
import { editing, longSession } from './editing.mjs';
import { fixHunks, fixSandbox } from './fixing.mjs';
import { installPeers } from './peers.mjs';
import { rehearsing, suite } from './rehearsing.mjs';
import { scaling } from './scaling.mjs';
import { services } from './services.mjs';
import { largeScript, smallTree, tree } from './trees.mjs';

const GROUPS = {
  editing,
  longSession,
  smallTree,
  tree,
  largeScript,
  startUp,
  probe,
  rehearsing,
  suite,
  services,
  causes,
  fixSandbox,
  fixHunks,
  classify,
  scaling,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
const unknown = chosen.find((name) => !(name in GROUPS));
if (unknown) throw new Error(`There is no group "${unknown}". Choose from ${Object.keys(GROUPS).join(', ')}.`);

const peers = installPeers();
const scratch = mkdtempSync(path.join(tmpdir(), 'gateproof-bench-'));
process.env.HOME = path.join(scratch, 'home');
delete process.env.XDG_CONFIG_HOME;
// Loading extra certificates triples Node's start, which would flatter every ratio that holds it.
delete process.env.NODE_EXTRA_CA_CERTS;
mkdirSync(process.env.HOME);

console.log(`Node ${process.version}, ${cpus().length} cores, ${cpus()[0].model}\n`);
console.log('| Work | Measured | Result | Target |\n| --- | --- | --- | --- |');
try {
  for (const name of chosen) {
    const folder = path.join(scratch, name);
    mkdirSync(folder);
    for (const { work, detail, value, unit, target, met } of await GROUPS[name](peers, folder)) {
      console.log(
        `| ${work} | ${detail} | ${value.toFixed(value < 20 ? 2 : 0)}${unit} | ${target}${met ? '' : ' (missed)'} |`,
      );
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
