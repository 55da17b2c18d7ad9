import type { VNode } from 'preact';
import { visible } from '../model/format';
import type { Mark } from '../model/mark';
import { Icon } from './icon';

export function Badge({ mark, pill }: { readonly mark: Mark; readonly pill?: boolean }): VNode {
  return (
    <span class={`status ${mark.tone}${pill ? ' pill' : ''}`}>
      <Icon name={mark.icon} />
      <span class="word">{visible(mark.word)}</span>
    </span>
  );
}
