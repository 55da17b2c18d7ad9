import * as vscode from 'vscode';
import type { SubjectView } from '../../../server/src/protocol/panel';
import type { RehearsalChoice } from '../../../server/src/protocol/requests';
import { notify } from '../notices';
import type { EvidenceModel } from '../panel/model';
import { askCommandLine } from '../prompts';
import type { Server } from '../server';
import { setting } from '../settings';
import { requireTrust } from '../trust';
import type { Job } from './runs';

interface Sources {
  readonly server: Server;
  readonly model: EvidenceModel;
}

/** Runs a rehearsal that the server knows, or with `choice` one that is typed or amended. */
export function rehearsalJob(
  { server, model }: Sources,
  { key, name, cwd }: { readonly key: string; readonly name: string; readonly cwd: string },
  choice: RehearsalChoice = { key },
): Job {
  return {
    kind: 'rehearsal',
    key,
    name,
    async run(work) {
      const whole = 'key' in choice ? await withSecrets(choice, model.subject(choice.key)) : choice;
      const params = { ...requireTrust(), ...whole, sign: setting('signEvidence', vscode.Uri.file(cwd)) };
      const { recordingFailure, ...result } = await server.request('gateproof/rehearse', params, work);
      if (recordingFailure) notify('undecided', `The evidence was not recorded. ${recordingFailure}`);
      return result.key;
    },
  };
}

/** An edited command has a key of its own, so the server is asked for that first. */
export async function chosenJob(sources: Sources, choice: RehearsalChoice, name: string, cwd: string): Promise<Job> {
  const key = await sources.server.request('gateproof/rehearsalKey', choice);
  return rehearsalJob(sources, { key, name, cwd }, choice);
}

/** Asks for each secret that the commands hold only as a placeholder. */
async function withSecrets(choice: RehearsalChoice, subject: SubjectView | undefined): Promise<RehearsalChoice> {
  if (subject?.kind !== 'rehearsal' || subject.placeholders.length === 0) return choice;
  const whole = { replaces: subject.result?.recordedAt, ...choice };
  for (const run of ['safe', 'armed'] as const) {
    let value = whole[run] ?? (subject.lacksSecret ? subject[run] : undefined);
    for (const placeholder of subject.placeholders) {
      for (let at; value !== undefined && (at = value.indexOf(placeholder)) >= 0;) {
        whole[run] = value = await askCommandLine({
          title: 'Type the Secret Again',
          prompt: `The ${run} command holds a secret, which is never stored. Type it in place of ${placeholder}.`,
          value,
          valueSelection: [at, at + placeholder.length],
        });
      }
    }
  }
  return whole;
}
