import type { CommandOf, Part } from '../../../syntax/shell/program/ast';
import { nameOf, partsIn } from '../../../syntax/shell/program/walk';
import { templatesIn, type ShellSource } from '../../../syntax/shell/source';
import { mayRunTests } from '../runners';
import type { TestRun } from '../use';

/** Exit codes that a workflow's steps leave for later ones, under the expressions that read them. */
export type HandedCodes = ReadonlyMap<string, TestRun>;

/** A cheap filter, as `mayRunTests` is, that also lets through a step which may judge an earlier step's tests. */
export function mayJudgeTests(source: ShellSource): boolean {
  return mayRunTests(source) || (source.earlierSteps?.some((step) => mayRunTests(step.source)) ?? false);
}

/** `outputs.code` for `echo "code=$?" >> "$GITHUB_OUTPUT"`, and `env.code` for the same with `$GITHUB_ENV`. */
export function handedName(command: CommandOf<'simple'>): string | undefined {
  const [first] = command.words[1]?.parts ?? [];
  const name = first?.kind === 'text' ? /^([\w-]+)=$/.exec(first.text)?.[1] : undefined;
  if (name === undefined || nameOf(command) !== 'echo') return undefined;
  const files = command.redirects.flatMap(({ target }) => partsIn(target));
  const goesTo = (file: string): boolean => files.some((part) => part.kind === 'variable' && part.name === file);
  return goesTo('GITHUB_OUTPUT') ? `outputs.${name}` : goesTo('GITHUB_ENV') ? `env.${name}` : undefined;
}

/** The earlier step's run whose exit code a part holds. It is placed at that part, since the step is another text. */
export function handedRun(part: Part, source: ShellSource, codes: HandedCodes): TestRun | undefined {
  const expressions =
    part.kind === 'variable' ? [`env.${part.name}`] : templatesIn(source, part).map(({ expression }) => expression);
  const run = expressions.map((expression) => codes.get(expression)).find(Boolean);
  return run && { ...run, span: { start: part.start, end: part.end }, isEarlierStep: true };
}
