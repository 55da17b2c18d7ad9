import type { Command } from 'commander';
import { installHook, type InstalledHook } from '../../app/agents/install';
import { writeStarterProject, type Starter } from '../../app/init';
import type { AgentName } from '../../engine/agents/agents';
import { agentOption } from '../agent-option';
import { entryLine } from '../../report/rehearse/run-facts';
import { plural, printable } from '../../report/terminal';
import { interruptSignal } from '../interrupt';
import { formatOption } from '../options';
import { printJson, printText } from '../output';

const NOTHING_FOUND =
  'Add "rehearsals": [{ "name": "tests", "safe": ["pytest"] }], or { "files": ["bin/collect.py"] } under "collectors".';

export function register(program: Command): void {
  program
    .command('init')
    .description('write a starter gateproof.json from the dry runs and collectors in this folder')
    .addOption(agentOption("add the hook to this coding agent's settings instead"))
    .addOption(formatOption())
    .action(init);
}

async function init({ format, agent }: { format: 'text' | 'json'; agent?: AgentName }): Promise<void> {
  if (agent) {
    const installed = await installHook(agent, process.cwd());
    return format === 'json' ? printJson(installed) : printText(hookLines(installed).join('\n'));
  }
  const starter = await writeStarterProject(process.cwd(), interruptSignal());
  if (format === 'json') printJson(starter);
  else printText(linesOf(starter).map(printable).join('\n'));
}

function linesOf({ file, collectors, rehearsals, replaces }: Starter): string[] {
  const found = [
    plural(collectors.length, 'collector'),
    ...(rehearsals.length > 0 ? [plural(rehearsals.length, 'rehearsal')] : []),
  ];
  const next = [
    ...(rehearsals.length > 0
      ? ['Check those commands, add any arguments they need, and run gateproof rehearse.']
      : []),
    ...(collectors.length > 0
      ? ['Run gateproof probe on each collector. Give an entry a "suite" for gateproof gate.']
      : []),
  ];
  return [
    `Wrote ${file} with ${found.join(' and ')}.`,
    ...collectors.map(({ path, live }) => `  ${path}: ${live ?? 'add "live", which its source does not give'}`),
    ...rehearsals.map(entryLine),
    ...(replaces ? [`In this folder it takes the place of ${replaces}.`] : []),
    ...(next.length > 0 ? next : [NOTHING_FOUND]),
  ];
}

function hookLines({ file, changed, onPath }: InstalledHook): string[] {
  return [
    changed
      ? `Added the hook to ${file}. Restart the agent, and trust the hook if it asks.`
      : `${file} has the hook already.`,
    ...(onPath ? [] : ['gateproof is not on PATH, so the agent cannot start the hook until you install it.']),
  ];
}
