import { unfold } from '../../engine/run/folding';
import type { SubjectEvidence } from '../../engine/collector/evidence';
import type { ChangeTexts, ListedChange, Rehearsal } from '../../engine/ledger/rehearsal';
import type { Ledger } from '../../host/ledger/layout';
import { readChangeTexts } from '../ledger/rehearsals';

export function changeAt({ runs }: Rehearsal, address: { run: string; path: string }): ListedChange | undefined {
  const run = runs.find(({ name }) => name === address.run);
  return run && unfold([...run.changes, ...run.harmless]).find(({ path }) => path === address.path);
}

/** A changed file's text before and after. Where only a diff was kept, the lines of that. */
export async function sidesOf(
  change: ListedChange,
  rehearsal: Rehearsal,
  ledgers: readonly Ledger[],
): Promise<ChangeTexts | undefined> {
  for (const ledger of ledgers) {
    const texts = await readChangeTexts(ledger, rehearsal, change);
    if (texts) return texts;
  }
  return sidesOfDiff(change.diff);
}

/** What a refused collector wrote, with the lines around it. */
export function sidesOfRefusal({ legs, decidingLeg }: SubjectEvidence): ChangeTexts | undefined {
  return sidesOfDiff(legs.find(({ name }) => name === decidingLeg)?.diff);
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
