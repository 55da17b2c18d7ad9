import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { suspectLines } from '../../engine/fix/hollow/suspect-lines';
import { listed } from '../../engine/fix/test-ids';
import type { Plan } from './plan';
import type { TestRun } from './run-tests';
import { codeAfter } from './sort-changes';

/** What a reader should know that the verdict does not say. None of it changes the verdict. */
export function notesOn(plan: Plan, runs: readonly TestRun[]): string[] {
  const named = (name: string): TestRun | undefined => runs.find((run) => run.name === name);
  const unjudged = (name: string, consequence: string): string | undefined => {
    const { passed, reason, counts } = named(name)?.classification ?? {};
    const ranNothing = passed === null && reason !== 'no-tests' && !counts?.passed;
    return ranNothing ? `The ${name} run cannot be judged (${reason}), so ${consequence}.` : undefined;
  };
  const patched = named('patched');
  const notes = [
    patched?.classification.passed === null ? loadErrorNote(plan, named('parent')) : undefined,
    loadErrorNote(plan, patched),
    runs.map(startErrorNote).find((note) => note !== undefined),
    named('parent')?.classification.passed ? greenParentNote(plan) : undefined,
    unjudged('original', 'a test that the patch removes may have gone unseen'),
    unjudged('reference', 'it rules out no drift'),
    plan.harnessFiles.length > 0
      ? `Both sides got the patch's test harness: ${listed(plan.harnessFiles)}. If that is code, name it with --code.`
      : undefined,
    plan.dataFiles.length > 0 ? `The patch changes no source file, only ${listed(plan.dataFiles)}.` : undefined,
    ...suspectLines(plan.codeChanges.map((file) => ({ ...file, after: codeAfter(file) }))),
  ];
  return notes.filter((note) => note !== undefined);
}

function loadErrorNote({ changes }: Plan, run: TestRun | undefined): string | undefined {
  if (run?.classification.reason !== 'collection-error') return undefined;
  const output = [run.record.stdoutTail, ...run.classification.lines.map((line) => line.text)].join('\n');
  const mentioned = new Set(output.split(/[\s\\/:'"(),]/));
  const involved = changes.map((file) => file.path).filter((file) => mentioned.has(path.posix.basename(file)));
  if (involved.length === 0) return undefined;
  return `The ${run.name} run's collection error points into a file that the patch changes: ${listed(involved)}.`;
}

/** No runner reported, so the last words of the command are all there is to go by. */
function startErrorNote({ name, record, classification, obstacle }: TestRun): string | undefined {
  const { passed, runner, lines } = classification;
  const last = stripVTControlCharacters(record.stdoutTail).trim().split('\n').at(-1)?.trim();
  const isUnexplained = passed === null && runner === 'unknown' && (lines.length === 0 || obstacle !== undefined);
  return isUnexplained && last && !record.timedOut ? `The ${name} run ended with: ${listed([last])}` : undefined;
}

function greenParentNote({ testChanges }: Plan): string | undefined {
  return testChanges.length === 0 ? 'The patch changes no file that is known as a test file.' : undefined;
}
