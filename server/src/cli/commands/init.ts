import type { Command } from 'commander';
import { writeStarterProject, type Starter } from '../../app/init';
import { plural, printable } from '../../report/terminal';
import { interruptSignal } from '../interrupt';
import { formatOption } from '../options';
import { printJson, printText } from '../output';

export function register(program: Command): void {
  program
    .command('init')
    .description('write a starter gateproof.json from the collectors in this folder')
    .addOption(formatOption())
    .action(init);
}

async function init({ format }: { readonly format: 'text' | 'json' }): Promise<void> {
  const starter = await writeStarterProject(process.cwd(), interruptSignal());
  if (format === 'json') printJson(starter);
  else printText(linesOf(starter).map(printable).join('\n'));
}

function linesOf({ file, collectors, replaces }: Starter): string[] {
  return [
    `Wrote ${file} with ${plural(collectors.length, 'collector')}.`,
    ...collectors.map(({ path, live }) => `  ${path}: ${live ?? 'add "live", which its source does not give'}`),
    ...(replaces ? [`In this folder it takes the place of ${replaces}.`] : []),
    collectors.length > 0
      ? 'Next, run gateproof probe on each. Give an entry a "suite" for gateproof gate.'
      : 'Add an entry such as { "files": ["bin/collect.py"] } under "collectors".',
  ];
}
