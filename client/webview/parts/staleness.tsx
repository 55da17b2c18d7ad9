import type { VNode } from 'preact';
import type { Status } from '../../../server/src/protocol/panel';
import { visible } from '../model/format';
import { Notice } from './notice';

export function Staleness({ status: { state, stale, advice = '' } }: { readonly status: Status }): VNode | null {
  const news =
    state === 'gate-failed' ? 'The gate failed, and files have changed since.' : 'This evidence no longer holds.';
  if (stale.length === 0) return null;
  return (
    <Notice tone="undecided" icon="history" title={`${news} ${advice}`}>
      <ul>
        {stale.map(({ message }) => (
          <li>{visible(message)}</li>
        ))}
      </ul>
    </Notice>
  );
}
