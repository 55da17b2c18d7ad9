import { Command, CommanderError } from 'commander';
import { describeFailure } from '../app/errors';
import { GATE_VERSION } from '../engine/version';
import { printable, printableLines } from '../report/terminal';
import { EXIT } from './exit-codes';
import { printNote } from './output';

type LoadCommand = () => Promise<{ register(program: Command): void }>;

// Only the command that is asked for is loaded: a hook runs before each of an agent's commands.
const GROUPS: Readonly<Record<string, Readonly<Record<string, LoadCommand>>>> = {
  'Start here:': {
    rehearse: () => import('./commands/rehearse'),
    check: () => import('./commands/check'),
    'verify-fix': () => import('./commands/verify-fix'),
    run: () => import('./commands/run'),
  },
  'Scripts that write a live file:': {
    probe: () => import('./commands/probe'),
    gate: () => import('./commands/gate'),
  },
  'Pipelines and coding agents:': {
    hook: () => import('./commands/hook'),
    classify: () => import('./commands/classify'),
    wiring: () => import('./commands/wiring'),
  },
  'Results:': {
    report: () => import('./commands/report'),
    receipts: () => import('./commands/receipts'),
    explain: () => import('./commands/explain'),
  },
  'Setting up:': {
    init: () => import('./commands/init'),
    doctor: () => import('./commands/doctor'),
    lsp: () => import('./commands/lsp'),
  },
};

const EXIT_CODES = `
Exit codes: 0 passed, 1 findings or failure, 2 refused, 3 could not decide,
64 bad usage or configuration, 70 a fault in gateproof.`;

async function main(): Promise<void> {
  const program = new Command('gateproof')
    .description('Shows whether a safety gate really holds.')
    .version(GATE_VERSION)
    .addHelpText('after', EXIT_CODES)
    .configureOutput({ writeErr: (text) => printNote(printableLines(text).join('\n')) })
    .exitOverride();
  const commands = Object.entries(GROUPS).flatMap(([group, members]) =>
    Object.entries(members).map(([name, load]) => ({ group, name, load })),
  );
  const asked = commands.find(({ name }) => name === process.argv[2]);
  for (const { group, load } of asked ? [asked] : commands) (await load()).register(program.commandsGroup(group));
  program.helpCommand(true);
  await program.parseAsync(process.argv.slice(2), { from: 'user' });
}

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    return;
  }
  const failure = describeFailure(error);
  printNote(`gateproof: ${printable(failure.message)}`);
  if (process.env['GATEPROOF_DEBUG']) console.error(error);
  process.exitCode = EXIT[failure.kind];
}

// Node's own exit code for an uncaught error is 1, which would read as a finding.
process.on('uncaughtException', (error) => {
  fail(error);
  process.exit();
});

main().catch(fail);
