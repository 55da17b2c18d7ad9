import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon';

interface ButtonProps {
  readonly icon?: IconName;
  /** Names a button that may show only its icon. */
  readonly label?: string;
  readonly primary?: boolean;
  readonly disabled?: boolean;
  readonly onClick: () => void;
  readonly children?: ComponentChildren;
}

/** A disabled button stays focusable, so that the keyboard keeps its place when a click disables it. */
export function Button({ icon, label, primary, disabled, onClick, children }: ButtonProps): VNode {
  return (
    <button
      type="button"
      class={`button ${primary ? 'primary' : children ? 'secondary' : 'bare'}`}
      aria-label={label}
      title={label}
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** Text that opens something in the editor. Without `onClick`, as in an exported page, it is only text. */
export function Link({ title, onClick, children }: LinkProps): VNode {
  if (!onClick) return <span>{children}</span>;
  return (
    <button type="button" class="link" title={title} onClick={onClick}>
      {children}
    </button>
  );
}

interface LinkProps {
  readonly title?: string;
  readonly onClick: (() => void) | undefined;
  readonly children: ComponentChildren;
}
