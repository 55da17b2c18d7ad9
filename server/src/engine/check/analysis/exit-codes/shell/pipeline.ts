import type { CommandOf } from '../../../syntax/shell/program/ast';
import { nameOf } from '../../../syntax/shell/program/walk';
import { programName } from '../runners';
import type { TestRun } from '../use';
import { judgesOutput } from './demand';
import type { State } from './state';

/** The test run behind a pipeline whose stages have just been read, marked where the last stage hides its status. */
export function pipelineRun({ stages, start, end }: CommandOf<'pipeline'>, state: State): TestRun | undefined {
  const index = state.stages.findLastIndex(Boolean);
  const [run, tests, final] = [state.stages[index], stages[index], stages.at(-1)];
  if (!run || !tests || !final || judgesOutput([final])) return undefined;
  if (state.pipefail || tests === final) return run;
  const isProgram = run.span.start === tests.start && !run.isJudged && nameOf(tests) !== 'eval';
  const pipe = { source: state.source, stages, tests, isProgram };
  return { ...run, span: { start, end }, maskedBy: programName(nameOf(final)), pipe };
}
