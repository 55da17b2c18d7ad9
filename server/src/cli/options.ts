import { InvalidArgumentError, Option, type Command } from 'commander';
import { noteKeyFile } from '../app/ledger/key-files';
import { problemWithService } from '../app/run/service-names';
import { UsageError } from '../engine/errors';

export function formatOption(...extraFormats: string[]): Option {
  return new Option('--format <format>', 'output format').choices(['text', 'json', ...extraFormats]).default('text');
}

export function modeOption(): Option {
  return new Option('--mode <mode>', '"sentinel" runs it without a sandbox, with your rights and network')
    .choices(['auto', 'sandbox', 'sentinel'])
    .default('auto');
}

/** The flags for services. `--connect` is left out where no run may have it. */
export function withServiceOptions(command: Command, { connect = true } = {}): Command {
  command
    .option(
      '--read <service>',
      'let reads reach this host, host:port, URL or socket; writes are held back (repeatable)',
      collectService('read'),
    )
    .option('--network', '--read for every service');
  if (!connect) return command;
  return command.option(
    '--connect <service>',
    'a test service, whose traffic is real and unchecked (repeatable)',
    collectService('connect'),
  );
}

function collectService(flag: 'read' | 'connect'): (value: string, earlier?: readonly string[]) => string[] {
  return (value, earlier) => {
    const problem = problemWithService(value, flag);
    // Commander's own error would repeat the value, which may be a URL with a password.
    if (problem) throw new UsageError(problem);
    return collect(value, earlier);
  };
}

export function ledgerOption(): Option {
  return new Option('--ledger <dir>', 'the ledger (default: .gateproof beside the project file, or here)');
}

export function keyOption(): Option {
  return new Option('--key <file>', 'the signing key (default: in your configuration folder)').argParser((file) => {
    noteKeyFile(file);
    return file;
  });
}

/** The parser of a repeatable option. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** The same where an unset shell variable must not pass, as it would for a glob of the whole folder. */
export function collectFilled(value: string, earlier?: readonly string[]): string[] {
  if (value === '') throw new InvalidArgumentError('It must not be empty.');
  return collect(value, earlier);
}

export function positiveNumber(value: string): number {
  const number = Number(value);
  if (!(Number.isFinite(number) && number > 0)) throw new InvalidArgumentError('It must be a number above 0.');
  return number;
}

export function positiveInteger(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(value);
}
