import { InvalidArgumentError, type Command } from 'commander';
import { maskerFor } from '../../app/run/secrets';
import { classifyLog } from '../../app/test-log/classify';
import { classificationText } from '../../report/test-log/classification';
import { formatOption } from '../options';
import { paintFor, printJson, printText } from '../output';
import { exitCodeOf } from '../test-verdict';

interface Options {
  readonly exitCode?: number;
  readonly nameTests?: boolean;
  readonly format: 'text' | 'json';
}

export function register(program: Command): void {
  program
    .command('classify')
    .description('say from its log whether a test run passed, failed or cannot be judged')
    .argument('<log>', "the run's output, both streams, or a JUnit XML report; - reads standard input")
    .option(
      '--exit-code <n>',
      "the run's exit code (default: the one that the log states, as a CI job's does)",
      wholeNumber,
    )
    .option('--name-tests', 'in JSON, list every test that the log names, not only the first that fail')
    .addOption(formatOption())
    .action(classify);
}

async function classify(log: string, { exitCode, nameTests, format }: Options): Promise<void> {
  const source = log === '-' ? { stream: process.stdin } : { file: log };
  const result = maskerFor(process.cwd()).all(await classifyLog({ ...source, exitCode, nameTests }), 'code');
  if (format === 'json') printJson(result);
  else printText(classificationText(result, paintFor('stdout')));
  process.exitCode = exitCodeOf(result);
}

function wholeNumber(value: string): number {
  if (!/^-?\d{1,10}$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}
