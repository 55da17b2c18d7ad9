import { Option, type Command } from 'commander';
import { checkWiring, RUNNER_NAMES, type WiringRequest } from '../../app/wiring/check-wiring';
import { wiringText } from '../../report/wiring';
import { EXIT } from '../exit-codes';
import { interruptSignal } from '../interrupt';
import { formatOption, modeOption, positiveNumber, withServiceOptions } from '../options';
import { paintFor, printJson, printNote, printText } from '../output';

interface Options extends Pick<WiringRequest, 'runner' | 'mode'> {
  readonly read?: readonly string[];
  readonly network?: boolean;
  readonly verdict?: string;
  readonly timeout: number;
  readonly format: 'text' | 'json';
}

const EXITS = { 'in-path': EXIT.ok, bypassed: EXIT.failed, indeterminate: EXIT.undecided } as const;

export function register(program: Command): void {
  const command = program
    .command('wiring')
    .description('show whether a pipeline tells failing tests from a run that only looks red')
    .usage('[options] -- <pipeline...>')
    .argument('<pipeline...>', 'the command that runs the tests and gives a verdict')
    .addOption(new Option('--runner <name>', 'the test runner that it calls').choices(RUNNER_NAMES).default('pytest'))
    .option('--verdict <regex>', 'find the verdict in its output (default: the verdict is its exit code)')
    .addOption(modeOption())
    .option('--timeout <seconds>', 'the time limit for each run of the pipeline', positiveNumber, 180)
    .addOption(formatOption());
  withServiceOptions(command, { connect: false }).action(wiring);
}

async function wiring(
  pipeline: string[],
  { runner, mode, verdict, timeout, format, read, network }: Options,
): Promise<void> {
  const sentinelConsent = mode === 'sentinel';
  if (sentinelConsent)
    printNote('No sandbox: the pipeline runs in a copy of this folder, with your rights and network.');
  const result = await checkWiring({
    pipeline,
    cwd: process.cwd(),
    runner,
    mode,
    sentinelConsent,
    verdictPattern: verdict,
    timeoutSeconds: timeout,
    services: { read, network },
    signal: interruptSignal(),
    onCanary: (name) => {
      if (process.stderr.isTTY) printNote(`Running the pipeline on the sample run ${name}`);
    },
  });
  if (format === 'json') printJson(result);
  else printText(wiringText(result, paintFor('stdout')));
  process.exitCode = EXITS[result.verdict];
}
