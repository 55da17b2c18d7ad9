import type { Command } from 'commander';
import { checkHookPayload } from '../../app/check/hook';
import type { Severity } from '../../engine/rules/rule';
import { checkJson } from '../../report/check/json';
import { findingsText, skippedText } from '../../report/check/text';
import { printable } from '../../report/terminal';
import { EXIT } from '../exit-codes';
import { failOnOption, reaches } from '../fail-on';
import { formatOption } from '../options';
import { paintFor, printJson, printNote } from '../output';

const REFUSAL =
  'gateproof refused this command, and nothing has run. Mend it, or, if it is meant as written, put ' +
  '`# gateproof: ignore RULE -- reason` on a line above it.';

export function register(program: Command): void {
  program
    .command('hook')
    .description("check a coding agent's shell command, given as JSON on standard input")
    .addOption(failOnOption())
    .addOption(formatOption())
    .action(hook);
}

async function hook({ failOn, format }: { failOn: Severity; format: 'text' | 'json' }): Promise<void> {
  const result = await checkHookPayload(process.cwd());
  const paint = paintFor('stderr');
  if (format === 'json') printJson(checkJson(result));
  if (result.configProblem) printNote(`gateproof: ${printable(result.configProblem)}`);
  if (reaches(result, failOn)) {
    printNote(findingsText(result, paint) + REFUSAL);
    process.exitCode = EXIT.refused;
  } else if (result.configProblem) {
    process.exitCode = EXIT.usage;
  } else if (result.skipped.length > 0) {
    printNote(skippedText(result, paint));
    process.exitCode = EXIT.undecided;
  }
}
