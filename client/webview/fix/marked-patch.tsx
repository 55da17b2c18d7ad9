import type { VNode } from 'preact';
import type { ReceiptView } from '../../../server/src/protocol/panel';
import { outputText, visible } from '../model/format';
import type { Mark } from '../model/mark';
import { Badge } from '../parts/badge';

type MarkedPatch = NonNullable<ReceiptView['patch']>;
type PatchRow = MarkedPatch['files'][number]['rows'][number];

const LINE_KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', ' ': 'kept' };

/** A fix's patch, with what its targets make of each hunk. */
export function Patch({ patch }: { readonly patch: MarkedPatch }): VNode {
  return (
    <div class="patch">
      {patch.summary}
      {patch.files.map(({ path, rows }) => (
        <figure>
          <figcaption>{visible(path)}</figcaption>
          <pre class="block diff" tabIndex={0} role="group" aria-label={`The patch of ${visible(path)}`}>
            {rows.map((row) => (
              <Row row={row} />
            ))}
          </pre>
        </figure>
      ))}
    </div>
  );
}

function Row({ row }: { readonly row: PatchRow }): VNode {
  if (typeof row === 'string') return <span class={LINE_KINDS[row.charAt(0)] ?? 'hunk'}>{`${outputText(row)}\n`}</span>;
  const look: Omit<Mark, 'word'> =
    row.needed === null
      ? { tone: 'quiet', icon: 'question' }
      : row.needed
        ? { tone: 'good', icon: 'check' }
        : { tone: 'undecided', icon: 'warning' };
  return (
    <span class="need" title={row.by.map(visible).join('\n')}>
      <Badge mark={{ ...look, word: row.phrase }} />
    </span>
  );
}
