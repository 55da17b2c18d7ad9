import { COMMANDS } from '../../../server/src/protocol/names';
import * as vscode from 'vscode';
import { messageOf, notify } from '../notices';
import type { EvidenceModel } from '../panel/model';
import type { EvidencePanel } from '../panel/panel';
import { requireTrust } from '../trust';
import type { BatchObserver, Job, JobOutcome, Runs } from './runs';
import { saveFirst } from './save-first';

export interface Starter {
  readonly model: EvidenceModel;
  readonly runs: Runs;
  readonly testing: { observe(jobs: readonly Job[]): BatchObserver };
}

const MOST_NAMED = 3;

/** Checks trust, has unsaved files saved, runs the jobs, and says which of them could not start. */
export async function start(
  { model, runs, testing }: Starter,
  jobs: readonly Job[],
  inputs: readonly string[] = [],
): Promise<JobOutcome[]> {
  requireTrust();
  const known = jobs.flatMap(({ key }) => [key, ...(model.subject(key)?.result?.files ?? []).map((file) => file.path)]);
  await saveFirst(
    [...inputs, ...known],
    jobs.some(({ kind }) => kind !== 'probe'),
  );
  const outcomes = await runs.run(jobs, (accepted) => testing.observe(accepted));
  const [only] = outcomes;
  if (jobs.length === 1 && only?.type === 'failed') throw new Error(only.message);

  const causes = outcomes.flatMap((outcome) => {
    if (outcome.type !== 'failed' && outcome.type !== 'skipped') return [];
    const { key, name } = outcome.job;
    return `${name}: ${outcome.type === 'failed' ? outcome.message : (model.subject(key)?.notStarted ?? 'Skipped.')}`;
  });
  if (jobs.length > 1 && causes.length > 0) {
    const more = causes.length > MOST_NAMED ? ' The panel gives the other causes.' : '';
    notify(
      'undecided',
      `${causes.length} of ${jobs.length} did not run. ${causes.slice(0, MOST_NAMED).join(' ')}${more}`,
      {
        'Show Evidence': () => vscode.commands.executeCommand(COMMANDS.showEvidence),
      },
    );
  }
  return outcomes;
}

/** The panel shows the first result, or why there is none, so no notification repeats it. */
export async function startAndShow(
  services: Starter & { readonly panel: EvidencePanel },
  jobs: readonly Job[],
  inputs: readonly string[] = [],
): Promise<void> {
  const key = await start(services, jobs, inputs).then(
    (outcomes) => outcomes.find((outcome) => outcome.type === 'judged')?.key,
    (error: unknown) => {
      const subject = jobs[0] && services.model.subject(jobs[0].key);
      // The card leaves out a last sentence that names a flag.
      if (subject?.notStarted && messageOf(error).startsWith(subject.notStarted)) return subject.key;
      throw error;
    },
  );
  if (key !== undefined) services.panel.show({ selection: { type: 'select', key }, preserveFocus: true });
}
