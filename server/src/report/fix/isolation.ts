import { listed } from '../../engine/fix/test-ids';
import type { Basis } from '../../engine/ledger/receipt/fix-statement';
import { uncheckedServices } from '../../engine/run/outside';
import { plural } from '../terminal';

const MOST_CHANGES = 10;

/** How the tests ran, what they did beyond their checkout, and what the stored patch lacks. Not yet printable. */
export function isolationLines({ isolation, withheld_files: withheld = [], patch_masked }: Basis): string[] {
  const { changes = [], requests = [] } = isolation ?? {};
  const unchecked = uncheckedServices({ requests });
  const more = changes.length - MOST_CHANGES;
  return [
    isolation?.sandbox === false && 'The tests ran without a sandbox, so all that they did was real.',
    unchecked.length > 0 && `The traffic to ${unchecked.join(', ')} was real and unchecked.`,
    changes.length > 0 && 'Without the sandbox, the tests would have changed this outside their checkout:',
    ...changes
      .slice(0, MOST_CHANGES)
      .map(({ kind, from, path }) => `  ${kind.padEnd(8)}  ${from === undefined ? '' : `${from} → `}${path}`),
    more > 0 && `  and ${plural(more, 'more path')}`,
    withheld.length > 0 &&
      `The stored patch leaves out what may hold secrets: ${listed(withheld.map(({ path }) => path))}.`,
    patch_masked === true && 'A secret is masked in the stored patch.',
  ].filter((line) => line !== false);
}
