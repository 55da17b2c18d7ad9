import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { LogLine } from '../../../server/src/protocol/panel';
import { outputText, visible } from '../model/format';

/** A sentence whose backticked parts are code. No other markup counts. */
export function Prose({ text }: { readonly text: string }): VNode {
  const parts = visible(text).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <code class="inline">{part}</code> : part))}</>;
}

/** The end of a program's output, scrolled to its last line. */
export function OutputTail({ label, text }: { readonly label: string; readonly text: string }): VNode {
  const block = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => block.current?.scrollTo(0, block.current.scrollHeight), [text]);
  const shown = outputText(text);
  if (!shown) return <span class="muted">empty</span>;
  return (
    <pre ref={block} class="block" tabIndex={0} role="group" aria-label={label}>
      {shown}
    </pre>
  );
}

export function Diff({ label, text }: { readonly label: string; readonly text: string }): VNode {
  const lines = outputText(text).split('\n');
  // The page names the files itself, and before the first hunk `---` is no removed line.
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const kinds: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', ' ': 'kept' };
  return (
    <pre class="block diff" tabIndex={0} role="group" aria-label={label}>
      {lines.slice(Math.max(firstHunk, 0)).map((line) => (
        <span class={kinds[line.charAt(0)] ?? 'hunk'}>{`${line}\n`}</span>
      ))}
    </pre>
  );
}

export function LogLines({ lines }: { readonly lines: readonly LogLine[] }): VNode {
  return (
    <ul class="block log-lines" aria-label="Deciding log lines">
      {lines.map(({ line, text }) => (
        <li>
          <span class="muted" title="Line of the log">
            {line}
          </span>
          <span>{outputText(text)}</span>
        </li>
      ))}
    </ul>
  );
}

/** One entry of a `<dl class="facts">`. */
export function Fact({ name, children }: { readonly name: string; readonly children: ComponentChildren }): VNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}
