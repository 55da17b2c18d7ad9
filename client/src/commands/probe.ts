import { notify } from '../notices';
import { savedFile } from '../prompts';
import { collectorJobs, type CollectorRunKind } from '../runs/collector-jobs';
import { start, startAndShow } from '../runs/start';
import type { Services } from '../services';
import { requireTrust } from '../trust';

export async function probe(services: Services, argument: unknown): Promise<void> {
  await runOne(services, 'probe', argument);
}

export async function runGate(services: Services, argument: unknown): Promise<void> {
  await runOne(services, 'gate', argument);
}

export async function probeAll(services: Services): Promise<void> {
  requireTrust();
  const files = (await services.model.read(true)).collectors.filter(({ canRun }) => canRun).map(({ key }) => key);
  if (files.length === 0) {
    const advice = 'List one in gateproof.json, or give it a "# gateproof: collector" comment.';
    return notify('undecided', `No collector was found, so nothing was probed. ${advice}`);
  }
  services.panel.show({ preserveFocus: true });
  await start(services, collectorJobs(services, 'probe', files));
}

async function runOne(services: Services, kind: CollectorRunKind, argument: unknown): Promise<void> {
  requireTrust();
  const key = (await savedFile(argument, 'collector')).fsPath;
  await startAndShow(services, collectorJobs(services, kind, [key]));
}
