import type { Command } from 'commander';
import { checkHookPayload } from '../../app/agents/hook';
import { describeFailure } from '../../app/errors';
import type { AgentName } from '../../engine/agents/agents';
import type { Severity } from '../../engine/check/rules/rule';
import { denialFor, noDecisionFor, refusalText, warningFor } from '../../report/agents/answer';
import { checkJson } from '../../report/check/json';
import { skippedText } from '../../report/check/text';
import { painter, printable } from '../../report/terminal';
import { agentOption } from '../agent-option';
import { EXIT } from '../exit-codes';
import { failOnOption, reaches } from '../fail-on';
import { formatOption } from '../options';
import { paintFor, printExactly, printJson, printNote } from '../output';

interface Options {
  readonly agent?: AgentName;
  readonly failOn: Severity;
  readonly format: 'text' | 'json';
}

export function register(program: Command): void {
  program
    .command('hook')
    .description("check a coding agent's shell command, given as JSON on standard input")
    .addOption(agentOption("answer in this agent's own form, and exit 0"))
    .addOption(failOnOption())
    .addOption(formatOption())
    .action((options: Options) => (options.agent ? answerAgent(options.agent, options) : answerByExitCode(options)));
}

async function answerByExitCode({ failOn, format }: Options): Promise<void> {
  const result = await checkHookPayload(process.cwd());
  const paint = paintFor('stderr');
  if (format === 'json') printJson(checkJson(result));
  if (result.configProblem) printNote(`gateproof: ${printable(result.configProblem)}`);
  if (reaches(result, failOn)) {
    printNote(refusalText(result, paint));
    process.exitCode = EXIT.refused;
  } else if (result.configProblem) {
    process.exitCode = EXIT.usage;
  } else if (result.skipped.length > 0) {
    printNote(skippedText(result, paint));
    process.exitCode = EXIT.undecided;
  }
}

/** Some agents take any other exit code for a denial, and others say nothing of it, so all trouble is a warning. */
async function answerAgent(agent: AgentName, { failOn }: Options): Promise<void> {
  const plain = painter(false);
  const warnings: string[] = [];
  try {
    const result = await checkHookPayload(process.cwd());
    if (result.configProblem) warnings.push(`gateproof used its default rules: ${printable(result.configProblem)}`);
    if (reaches(result, failOn)) {
      return printExactly(denialFor(agent, [...warnings, refusalText(result, plain)].join('\n')));
    }
    if (result.skipped.length > 0) warnings.push(`gateproof could not decide. ${skippedText(result, plain).trim()}`);
  } catch (error) {
    warnings.push(`gateproof did not check this command. ${printable(describeFailure(error).message)}`);
  }
  const warning = warnings.length > 0 ? warningFor(agent, warnings.join('\n')) : undefined;
  printExactly(warning ?? noDecisionFor(agent));
  if (warnings.length > 0 && !warning) printNote(warnings.join('\n'));
}
