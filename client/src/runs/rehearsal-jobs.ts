import * as vscode from 'vscode';
import type { RehearsalChoice } from '../../../server/src/protocol/requests';
import { notify } from '../notices';
import type { Server } from '../server';
import { setting } from '../settings';
import { requireTrust } from '../trust';
import type { Job } from './runs';

/** Runs a rehearsal that the server knows, or with `choice` one that is typed or amended. */
export function rehearsalJob(
  server: Server,
  { key, name, cwd }: { readonly key: string; readonly name: string; readonly cwd: string },
  choice: RehearsalChoice = { key },
): Job {
  return {
    kind: 'rehearsal',
    key,
    name,
    async run(work) {
      const params = { ...requireTrust(), ...choice, sign: setting('signEvidence', vscode.Uri.file(cwd)) };
      const { recordingFailure } = await server.request('gateproof/rehearse', params, work);
      if (recordingFailure) notify('undecided', `The evidence was not recorded. ${recordingFailure}`);
    },
  };
}

/** An edited command has a key of its own, so the server is asked for that first. */
export async function chosenJob(server: Server, choice: RehearsalChoice, name: string, cwd: string): Promise<Job> {
  return rehearsalJob(server, { key: await server.request('gateproof/rehearsalKey', choice), name, cwd }, choice);
}
