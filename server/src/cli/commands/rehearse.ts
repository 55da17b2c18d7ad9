import { InvalidArgumentError, type Command } from 'commander';
import { describeFailure } from '../../app/errors';
import { requestsFor, type Asked } from '../../app/rehearse/command-request';
import { rehearse, type Rehearsed } from '../../app/rehearse/rehearse';
import type { RehearsalProgress } from '../../app/rehearse/request';
import { UsageError } from '../../engine/errors';
import type { KeyPair } from '../../engine/ledger/receipt/keys';
import { printable } from '../../report/terminal';
import { EXIT, worstExit } from '../exit-codes';
import { interruptSignal } from '../interrupt';
import { collectFilled, formatOption, keyOption, ledgerOption, positiveNumber, withServiceOptions } from '../options';
import { printNote } from '../output';
import { printRehearsals, type RehearsalFormat, type Signed } from '../print-rehearsals';
import { showProgress } from '../probing';

interface Flags extends Omit<Asked, 'cwd' | 'command' | 'names'> {
  readonly diff?: boolean;
  readonly record: boolean;
  readonly receipt?: boolean;
  readonly key?: string;
  readonly ledger?: string;
  readonly format: RehearsalFormat;
}

const EXITS = { admitted: EXIT.ok, refused: EXIT.refused, indeterminate: EXIT.undecided } as const;
const PHASES: Readonly<Record<RehearsalProgress['phase'], string>> = {
  safe: 'running it in the sandbox',
  armed: 'running the armed command in the sandbox',
  causes: 'finding the lines that did it',
};
const EXAMPLES = `
Examples:
  gateproof rehearse -- pytest
  gateproof rehearse --armed 'bash prune.sh' -- bash prune.sh --dry-run
  gateproof rehearse --env DRY_RUN=1 --armed-env DRY_RUN=0 -- ./deploy.sh`;

export function register(program: Command): void {
  const command = program
    .command('rehearse')
    .description('run a command with its writes thrown away, and list what it would have changed')
    .usage('[options] -- <command...>\n       gateproof rehearse [options] [name...]')
    .argument('[name...]', 'rehearsals in the project file (default: all); or, after --, the command itself')
    .option('--armed <command>', 'the same job with the safety off, to show that the dry run held something back')
    .option('--env <name=value>', 'a variable for the safe run alone (repeatable)', variable)
    .option('--armed-env <name=value>', 'a variable for the armed run alone (repeatable)', variable)
    .option('--allow <glob>', 'paths that may change (repeatable)', collectFilled)
    .option('--ok-exit <code>', 'another exit code that means "ran to its end" (repeatable)', exitCode)
    .option('--stdin <file>', 'input for both runs, such as the answer to a prompt (default: none)');
  withServiceOptions(command)
    .option('--diff', 'print the text changes as a patch')
    .option('--timeout <seconds>', 'the time limit of each run (default: 180)', positiveNumber)
    .option('--if-present', 'succeed when the project lists no rehearsals')
    .option('--no-record', 'do not record the evidence in the ledger')
    .option('--receipt', 'also sign the evidence')
    .addOption(keyOption())
    .addOption(ledgerOption())
    .addOption(formatOption('markdown', 'github', 'sarif'))
    .addHelpText('after', EXAMPLES)
    .showHelpAfterError('(If that belongs to the command to rehearse, put -- before the command.)')
    .action(run);
}

async function run(operands: readonly string[], flags: Flags): Promise<void> {
  const cwd = process.cwd();
  if (flags.receipt && !flags.record)
    throw new UsageError('--receipt needs the ledger, so --no-record cannot go with it.');
  if (flags.diff && flags.format !== 'text' && flags.format !== 'json') {
    throw new UsageError(`--diff cannot go with --format ${flags.format}.`);
  }
  const requests = await requestsFor({ ...flags, cwd, ...namesOrCommand(operands) });
  if (flags.diff && flags.format === 'text' && requests.length > 1)
    throw new UsageError('--diff prints one patch, so name one rehearsal.');
  const key = flags.receipt ? await (await import('../../app/ledger/keys')).openSigningKey(cwd, flags.key) : undefined;
  const signal = interruptSignal();

  const results: Signed[] = [];
  for (const request of requests) {
    const lead = request.spec.name === undefined ? 'Rehearsing' : `Rehearsing ${request.spec.name}`;
    const onProgress = ({ phase }: RehearsalProgress): void => showProgress(`${lead}: ${PHASES[phase]}…`);
    const result = await rehearse({ ...request, wantsPatch: flags.diff, signal, onProgress }).finally(() =>
      showProgress(''),
    );
    results.push({ ...result, receipt: flags.record ? await record(result, flags.ledger, key) : undefined });
  }

  if (results.length === 0) printNote('gateproof: The project lists no rehearsals, so none was run.');
  await printRehearsals(results, flags.format, flags.diff ?? false);
  // A receipt that was asked for and not written is no success.
  const unsigned = results.flatMap(({ receipt }) => (flags.receipt && !receipt ? EXIT.undecided : []));
  process.exitCode = worstExit([...results.map(({ rehearsal }) => EXITS[rehearsal.verdict]), ...unsigned]);
}

/** Commander drops the `--` that tells a command from a name. */
function namesOrCommand(operands: readonly string[]): Pick<Asked, 'names' | 'command'> {
  const dashes = process.argv.indexOf('--', 2);
  if (dashes < 0) return { names: operands };
  const command = process.argv.slice(dashes + 1);
  if (operands.length <= command.length) return { names: [], command };
  throw new UsageError(
    `"${operands[0]}" stands before the --. Put the whole command after it, and quote that of --armed.`,
  );
}

/** Gives the receipt's path. A ledger that cannot be written does not cost the verdict. */
async function record(result: Rehearsed, named: string | undefined, key?: KeyPair): Promise<string | undefined> {
  const [{ locateLedger }, { recordRehearsal }] = await Promise.all([
    import('../../app/ledger/locate'),
    import('../../app/ledger/rehearsals'),
  ]);
  try {
    const { receipt } = await recordRehearsal(locateLedger(process.cwd(), named), result, key);
    if (receipt) printNote(`Receipt: ${printable(receipt)}`);
    return receipt;
  } catch (error) {
    printNote(`gateproof: The evidence was not recorded. ${printable(describeFailure(error).message)}`);
    return undefined;
  }
}

function variable(setting: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const equals = setting.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('It must be NAME=VALUE.');
  return { ...earlier, [setting.slice(0, equals)]: setting.slice(equals + 1) };
}

function exitCode(value: string, earlier: readonly number[] = []): number[] {
  if (!/^\d+$/.test(value) || Number(value) > 255)
    throw new InvalidArgumentError('It must be a whole number from 0 to 255.');
  return [...earlier, Number(value)];
}
