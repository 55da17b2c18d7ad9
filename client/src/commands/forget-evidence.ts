import { currentEditor, subjectKeyFrom } from '../documents';
import { notify } from '../notices';
import { choose, confirm } from '../prompts';
import type { Services } from '../services';
import { requireTrust } from '../trust';

export async function forgetEvidence(services: Services, argument: unknown): Promise<void> {
  const trust = requireTrust();
  const { server, model } = services;
  if (!model.view) await model.read(false);
  const named = subjectKeyFrom(argument);
  const meant = named === undefined ? inSight(services) : [named];
  const recorded = model.all.filter(({ result }) => result);
  const here = recorded.filter(({ key }) => meant.includes(key));
  const choices = (here.length > 0 || named ? here : recorded).map(({ key, name, status }) => ({
    key,
    label: name,
    detail: status.headline,
  }));
  if (choices.length === 0) return notify('undecided', 'There is no evidence to forget.');
  const { key, label } = (here.length === 1 && choices[0]) || (await choose('Forget which evidence?', '', choices));
  await confirm(`Forget the evidence of ${label}?`, 'All its records are deleted. Signed receipts stay.', 'Forget');
  await server.request('gateproof/forget', { ...trust, key });
}

export async function dismissChanges({ server }: Services, key: unknown): Promise<void> {
  if (typeof key === 'string') await server.request('gateproof/dismiss', { ...requireTrust(), key });
}

/** The panel's card while the panel has the focus. Otherwise the open file's subjects too. */
function inSight({ model, panel }: Services): string[] {
  const { key, hasFocus } = panel.selected ?? {};
  const file = hasFocus ? undefined : currentEditor()?.document.uri.fsPath;
  return [...(key === undefined ? [] : [key]), ...(file === undefined ? [] : model.subjectsOf(file))];
}
