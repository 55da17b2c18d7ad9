import { unfold } from '../../engine/run/folding';
import { UsageError } from '../../engine/errors';
import type { SubjectView } from '../../engine/evidence/view';
import { maskBothSides } from '../../engine/run/mask/file-text';
import { maskerFor } from '../run/secrets';
import type { ChangeTexts, ListedChange, Rehearsal } from '../../engine/ledger/rehearsal';
import type { Ledger } from '../../host/ledger/layout';
import { readChangeTexts } from '../ledger/rehearsals';

export function changeAt({ result }: SubjectView, address: { run: string; path: string }): ListedChange | undefined {
  const run = result?.runs.find(({ name }) => name === address.run);
  return run && unfold([...run.changes, ...run.harmless]).find(({ path }) => path === address.path);
}

/** A changed file's text before and after, with secrets masked, or why there is none. */
export async function sidesOf(
  subject: SubjectView,
  address: { run: string; path: string },
  stored: { readonly rehearsal?: Rehearsal; readonly ledgers: readonly Ledger[]; readonly cwd: string },
): Promise<ChangeTexts | { readonly noDiff: string }> {
  const { rehearsal, ledgers, cwd } = stored;
  const evidence = subject.kind === 'collector' ? subject.evidence : undefined;
  const leg = evidence?.legs.find(({ name, live }) => name === evidence.decidingLeg && live.path === address.path);
  const change: Pick<ListedChange, 'diff' | 'noDiff' | 'text'> | undefined = leg ?? changeAt(subject, address);
  if (!change) throw new UsageError('The latest evidence holds no such change.');
  let texts: ChangeTexts | undefined;
  for (const ledger of ledgers) texts ??= rehearsal && (await readChangeTexts(ledger, rehearsal, change));
  // Where only a diff was kept, the lines of that.
  texts ??= sidesOfDiff(change.diff);
  if (texts) return maskBothSides(address.path, texts, maskerFor(cwd));
  return { noDiff: change.noDiff ?? 'it is a folder, binary or large, or one of very many' };
}

function sidesOfDiff(diff: string | undefined): ChangeTexts | undefined {
  if (diff === undefined) return undefined;
  const lines = diff.slice(Math.max(diff.search(/^@@/m), 0)).split('\n');
  const side = (sign: string): string =>
    lines
      .flatMap((line, index) => {
        if (line.startsWith('@@')) return index > 0 ? '…\n' : [];
        return line.startsWith(' ') || line.startsWith(sign) ? `${line.slice(1)}\n` : [];
      })
      .join('');
  return { before: side('-'), after: side('+') };
}
