import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { usePage } from '../page-context';
import { Button } from './button';

const SHORT = 8;
const CONFIRM_MS = 1500;

export function ShortDigest({ sha256 }: { readonly sha256: string }): VNode {
  return (
    <code class="short-digest" title={`sha256 ${sha256}`}>
      {sha256.slice(0, SHORT)}…
    </code>
  );
}

interface DigestProps {
  readonly sha256: string;
  /** Whose digest it is, for the copy button's name. */
  readonly of: string;
  readonly whole?: boolean;
}

/** The whole form stresses the digits that the short form keeps, so that the two are easy to match. */
export function Digest({ sha256, of, whole }: DigestProps): VNode {
  return (
    <span class="digest">
      {whole ? (
        <code class="whole-digest">
          <b>{sha256.slice(0, SHORT)}</b>
          {sha256.slice(SHORT)}
        </code>
      ) : (
        <ShortDigest sha256={sha256} />
      )}
      <CopyButton sha256={sha256} of={of} />
    </span>
  );
}

function CopyButton({ sha256, of }: DigestProps): VNode | null {
  const { copy } = usePage();
  const [result, setResult] = useState<'Copied' | 'Could not copy'>();
  useEffect(() => {
    const timer = result && setTimeout(() => setResult(undefined), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [result]);
  if (!copy) return null;
  const onClick = (): void => {
    copy(sha256).then(
      () => setResult('Copied'),
      () => setResult('Could not copy'),
    );
  };
  const icon = result === 'Copied' ? 'check' : result ? 'warning' : 'copy';
  return (
    <>
      <Button icon={icon} label={`Copy the sha256 of ${of}`} onClick={onClick} />
      <span class="unseen" aria-live="polite">
        {result}
      </span>
    </>
  );
}
