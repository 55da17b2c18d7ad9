import { currentEditor, subjectKeyFrom } from '../documents';
import { notify } from '../notices';
import { choose, confirm } from '../prompts';
import type { Services } from '../services';
import { requireTrust } from '../trust';

export async function forgetEvidence({ server, model }: Services, argument: unknown): Promise<void> {
  const trust = requireTrust();
  const { collectors, rehearsals } = model.view ?? (await model.read(false));
  const recorded = [...collectors, ...rehearsals].filter(({ evidence }) => evidence);
  const named = subjectKeyFrom(argument);
  const file = currentEditor()?.document.uri.fsPath ?? '';
  const here = recorded.filter(({ key }) => (named ? key === named : model.subjectsOf(file).includes(key)));
  const choices = (here.length > 0 || named ? here : recorded).map(({ key, name, status }) => ({
    key,
    label: name,
    detail: status.headline,
  }));
  if (choices.length === 0) return notify('undecided', 'There is no evidence to forget.');
  const { key, label } = (here.length === 1 && choices[0]) || (await choose('Forget which evidence?', '', choices));

  await confirm(`Forget the evidence of ${label}?`, 'Its unsigned records are deleted. Signed ones stay.', 'Forget');
  const { forgotten, signed } = await server.request('gateproof/forget', { ...trust, key });
  if (signed > 0)
    notify('undecided', `Records forgotten: ${forgotten}. Kept, because a receipt signs them: ${signed}.`);
}
