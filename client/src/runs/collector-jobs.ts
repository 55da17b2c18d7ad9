import path from 'node:path';
import * as vscode from 'vscode';
import type { GateParams, ProbeResult } from '../../../server/src/protocol/requests';
import type { Answers } from '../answers';
import { folderOf } from '../documents';
import { notify } from '../notices';
import { ask, askCommand, confirm } from '../prompts';
import type { Server, Work } from '../server';
import { interpreterChoice, resolveUserPath, setting } from '../settings';
import { requireTrust } from '../trust';
import { agreesToNoSandbox } from './no-sandbox';
import type { Job } from './runs';

export type CollectorRunKind = 'probe' | 'gate';

interface Batch {
  readonly server: Server;
  readonly answers: Answers;
  readonly kind: CollectorRunKind;
  readonly grants: Grants;
  /** Consent is for the whole workspace, so a batch asks for it once. */
  askedConsent: boolean;
}

type Question = Exclude<ProbeResult, { outcome: 'judged' }>;

/** What the user has just granted. */
export type Grants = Pick<GateParams, 'read' | 'connect' | 'isolate' | 'suite'>;

/** Each probes or gates one saved collector, and asks the user for whatever the server cannot work out. */
export function collectorJobs(
  { server, answers }: Pick<Batch, 'server' | 'answers'>,
  kind: CollectorRunKind,
  files: readonly string[],
  grants: Grants = {},
): Job[] {
  const batch = { server, answers, kind, grants, askedConsent: false };
  return files.map((key) => ({ kind, key, name: path.basename(key), run: (work) => judge(batch, key, work) }));
}

async function judge(batch: Batch, file: string, work: Work): Promise<string> {
  const { server, answers, kind } = batch;
  const uri = vscode.Uri.file(file);
  let params: GateParams = {
    ...requireTrust(),
    ...(await interpreterChoice(uri)),
    uri: uri.toString(),
    mode: setting('probeMode', uri),
    onlyCollectors: true,
    sign: setting('signEvidence', uri),
    repeat: setting('gateRepeat', uri),
    ...batch.grants,
    live: answers.get('livePath', file),
    sentinelConsent: answers.get('sentinelConsent'),
  };
  let result = await server.request(`gateproof/${kind}`, params, work);
  while (result.outcome !== 'judged') {
    params = { ...params, ...(await answerTo(result, batch, file, work)) };
    result = await server.request(`gateproof/${kind}`, params, work);
  }

  const { evidence, recordingFailure } = result;
  // A run with the deploy flag that writes nothing suggests a wrong live path, so that one is asked for again.
  await answers.set('livePath', evidence.reason === 'control-did-not-write' ? undefined : params.live, file);
  if (recordingFailure) notify('undecided', `The evidence was not recorded. ${recordingFailure}`);
  // Unlike a probe's, this consent is never remembered: nothing at all keeps the suite from live data.
  if (evidence.gate?.reason === 'sandbox-failed' && (await agreesToRealSuite(path.basename(file)))) {
    const { suite } = params;
    await judge({ ...batch, grants: { ...batch.grants, isolate: false, ...(suite && { suite }) } }, file, work);
  }
  return file;
}

export function agreesToRealSuite(name: string): Promise<boolean> {
  return agreesToNoSandbox(
    `Run the suite of ${name} without a sandbox?`,
    'No sandbox starts on this machine. Without one the suite really runs, with your rights and your network. A change to live data is then reported, and not prevented.',
  );
}

async function answerTo(
  { outcome, why }: Question,
  batch: Batch,
  file: string,
  work: Work,
): Promise<Partial<GateParams>> {
  const { answers } = batch;
  const name = path.basename(file);
  switch (outcome) {
    case 'needs-confirmation':
      await confirm(`${name} does not look like a collector. Probe it anyway?`, why, 'Probe Anyway');
      return { onlyCollectors: false };
    case 'needs-live-path': {
      const title = `Which live file does ${name} write?`;
      const typed = await ask({ title, prompt: why, placeHolder: '~/.fleet/data/snapshot.json' }, work.token);
      return { live: resolveUserPath(typed, folderOf(vscode.Uri.file(file)).fsPath) };
    }
    case 'needs-suite': {
      const value = answers.get('suite', file);
      const { line, words } = await askCommand({ title: `Which suite gates ${name}?`, prompt: why, value });
      await answers.set('suite', line, file);
      return { suite: words };
    }
    case 'needs-consent':
      if (batch.askedConsent) throw new vscode.CancellationError();
      batch.askedConsent = true;
      if (!(await agreesToNoSandbox('Run collectors without a sandbox in this workspace?', why)))
        throw new vscode.CancellationError();
      await answers.set('sentinelConsent', true);
      return { sentinelConsent: true };
  }
}
