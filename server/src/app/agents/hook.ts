import path from 'node:path';
import type { CheckReport } from '../../engine/check/check-report';
import { correctionOf, type Correction } from '../../engine/agents/correction';
import { commandIn } from '../../engine/agents/payload';
import { MAX_SCRIPT_BYTES, TOO_LARGE } from '../../engine/check/limits';
import { UndecidedError, UsageError } from '../../engine/errors';
import type { Finding } from '../../engine/check/rules/rule';
import { decodeText } from '../../engine/text/encoding';
import { Projects } from '../../host/files/projects';
import { readStandardInput } from '../../host/files/standard-input';
import { Checker, type CheckedText } from '../check/checker';
import type { TextToCheck } from '../check/open-document';
import { describeGap } from '../check/check-sources';

export interface HookResult extends Pick<CheckReport, 'files' | 'reported' | 'skipped'> {
  /** Set when the project file could not be used. The command was then checked with the defaults. */
  readonly configProblem?: string;
  readonly corrected?: Correction;
}

const NAME = 'command';

/** Checks the shell command in the hook payload on standard input. */
export async function checkHookPayload(cwd: string): Promise<HookResult> {
  const bytes = await readStandardInput(MAX_SCRIPT_BYTES);
  if (bytes.length > MAX_SCRIPT_BYTES) throw new UndecidedError(`The payload was not checked: ${TOO_LARGE}.`);
  const command = commandIn(decodeText(bytes).text, process.platform === 'win32');
  if (!command) return { files: 0, reported: [], skipped: [] };

  const input = {
    file: path.resolve(cwd, command.cwd ?? '.', NAME),
    text: command.text,
    languageId: 'shellscript',
    typedByAgent: true,
  };
  try {
    return await check(input, new CommandChecker({ cwd, baseline: false }));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // A typing error in the project file must not let a harmful command through.
    const projects = new Projects(() => Promise.resolve(undefined));
    return {
      ...(await check(input, new CommandChecker({ cwd, baseline: false, projects }))),
      configProblem: error.message,
    };
  }
}

/** An agent reads what its tests print, so the `gate/*` rules count only where the project file names them. */
class CommandChecker extends Checker {
  override async check(input: TextToCheck): Promise<CheckedText | undefined> {
    const checked = await super.check(input);
    const levels = (await this.projects.in(path.dirname(input.file)))?.config.rules;
    const findings = checked?.findings.filter(({ rule, span }) => {
      const endsCommand = rule === 'gate/masked-exit-code' && input.text.slice(span.end).trim() === '';
      return !rule.startsWith('gate/') || (levels?.[rule] !== undefined && !endsCommand);
    });
    return checked && { ...checked, findings: findings ?? [] };
  }
}

async function check(input: TextToCheck, checker: Checker): Promise<HookResult> {
  const { text } = input;
  const checked = await checker.check(input);
  return {
    files: 1,
    reported: checked?.findings.length ? [{ path: NAME, text, findings: checked.findings }] : [],
    skipped: checked?.incomplete ? [{ path: NAME, why: describeGap(text, checked.incomplete) }] : [],
    corrected: checked && isFaulty(checked.findings) ? await corrected(input, checker, checked.findings) : undefined,
  };
}

async function corrected(
  input: TextToCheck,
  checker: Checker,
  known: readonly Finding[],
): Promise<Correction | undefined> {
  const { text } = await checker.fix(input, 'unsafe', known);
  const checked = text === input.text ? undefined : await checker.check({ ...input, text });
  return checked?.document && correctionOf(input.text, text, checked.document, checked);
}

function isFaulty(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity !== 'info');
}
