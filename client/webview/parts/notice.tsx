import type { ComponentChildren, VNode } from 'preact';
import type { Tone } from '../model/mark';
import { Icon, type IconName } from './icon';

interface NoticeProps {
  readonly tone: Tone;
  readonly icon: IconName;
  readonly title: string;
  readonly role?: 'alert';
  readonly action?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Notice({ tone, icon, title, role, action, children }: NoticeProps): VNode {
  return (
    <div class={`notice ${tone}`} role={role}>
      <Icon name={icon} />
      <div class="notice-text">
        <strong>{title}</strong>
        <div>{children}</div>
      </div>
      {action}
    </div>
  );
}
