#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { describeFailure } from '../app/errors';
import { GATE_VERSION } from '../app/version';
import { printable } from '../report/terminal';
import { EXIT } from './exit-codes';
import { printNote } from './output';

interface CommandModule {
  readonly register: (program: Command) => void;
}

async function main(): Promise<void> {
  const program = new Command('gateproof').version(GATE_VERSION).exitOverride();
  const module = (await import(`./commands/${process.argv[2]}.ts`)) as CommandModule;
  module.register(program);
  await program.parseAsync();
}

main().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    return;
  }
  const failure = describeFailure(error);
  printNote(`gateproof: ${printable(failure.message)}`);
  if (process.env['GATEPROOF_DEBUG']) console.error(error);
  process.exitCode = EXIT[failure.kind];
});
