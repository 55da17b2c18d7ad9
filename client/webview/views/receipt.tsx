import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ReceiptRun, ReceiptView, RegradeChange } from '../../../server/src/protocol/panel';
import { Patch } from '../fix/marked-patch';
import { moment, visible } from '../model/format';
import { earlierVerdict, SIGNATURE_MARKS, verdictMark } from '../model/receipts';
import type { State } from '../model/state';
import { usePage } from '../page-context';
import { Link } from '../parts/button';
import { Digest, ShortDigest } from '../parts/digest';
import { Icon } from '../parts/icon';
import { Badge } from '../parts/badge';
import { Fact, LogLines, Prose } from '../parts/text';

interface ReceiptProps {
  readonly receipt: ReceiptView;
  /** The whole ledger, in which a regrade's other receipt is found. */
  readonly receipts: readonly ReceiptView[];
}

interface ReceiptRowsProps extends ReceiptProps {
  readonly open: boolean;
  readonly reveal: State['reveal'];
  readonly onToggle: () => void;
}

export function ReceiptRows({ receipt, receipts, open, reveal, onToggle }: ReceiptRowsProps): VNode {
  const { recordedAt } = receipt;
  const toggle = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (!open || reveal?.target !== 'receipt') return;
    toggle.current?.focus({ preventScroll: true });
    toggle.current?.scrollIntoView({ block: 'center' });
  }, [reveal]);
  const earlier = earlierVerdict(receipt);
  return (
    <>
      <tr class="receipt" onClick={onToggle}>
        <th scope="row">
          <button ref={toggle} type="button" class="disclosure" aria-expanded={open}>
            <Icon name="chevronRight" />
            <span>
              {visible(receipt.subject)}
              <small>
                {receipt.kind} · {moment(recordedAt)}
              </small>
            </span>
          </button>
        </th>
        <td>
          <Badge mark={verdictMark(receipt)} />
          {earlier && <small>was {visible(earlier)}</small>}
        </td>
        <td>
          <span title={receipt.gateReason}>{visible(receipt.why)}</span>
        </td>
        <td>
          <Badge mark={SIGNATURE_MARKS[receipt.signature.state]} />
        </td>
      </tr>
      {open && (
        <tr class="receipt-detail">
          <td colSpan={4}>
            <ReceiptFacts receipt={receipt} receipts={receipts} />
          </td>
        </tr>
      )}
    </>
  );
}

function ReceiptFacts({ receipt, receipts }: ReceiptProps): VNode {
  const { send, explanations, pathOf } = usePage();
  const { signature, gateReason, regrade, key } = receipt;
  const kind = receipt.kind === 'fix' || receipt.kind === 'rehearsal' ? receipt.kind : 'probe';
  const meaning = explanations?.[kind][gateReason] ?? explanations?.run[gateReason];
  return (
    <dl class="facts">
      <Fact name="Detail">
        <Prose text={receipt.detail} />
      </Fact>
      {meaning && (
        <Fact name="Reason">
          <Prose text={meaning} />
        </Fact>
      )}
      {receipt.patch && (
        <Fact name="Patch">
          <Patch patch={receipt.patch} />
        </Fact>
      )}
      <Fact name="Signature">
        {signature.state === 'verified' ? (
          <>
            By the trusted key <ShortDigest sha256={signature.keyId} />
          </>
        ) : (
          <Prose text={signature.problem} />
        )}
      </Fact>
      {regrade && <Regrade receipt={receipt} receipts={receipts} change={regrade} />}
      {receipt.runs.map((run) => (
        <Run run={run} decided={run.name === receipt.stage} />
      ))}
      <Fact name="File">
        <Link title="Open the receipt" onClick={send && (() => send({ type: 'openReceipt', key }))}>
          {pathOf(key)}
        </Link>
      </Fact>
    </dl>
  );
}

function Regrade({ receipt, receipts, change }: ReceiptProps & { readonly change: RegradeChange }): VNode {
  const { dispatch, explanations } = usePage();
  const otherId = receipt.quarantined ? change.to.id : change.from.id;
  const other = receipts.find(({ id }) => id === otherId);
  const side = ({ verdict, gateReason }: RegradeChange['from']): string =>
    visible(gateReason ? `${verdict} (${explanations?.words[gateReason] ?? gateReason})` : verdict);
  return (
    <Fact name="Regrade">
      From <del>{side(change.from)}</del> to <strong>{side(change.to)}</strong>.{' '}
      {receipt.quarantined && change.explanation && <Prose text={change.explanation} />}{' '}
      {other && (
        <Link onClick={() => dispatch({ type: 'selectReceipt', key: other.key })}>
          {receipt.quarantined ? 'Show the receipt that supersedes it' : 'Show the retracted receipt'}
        </Link>
      )}
    </Fact>
  );
}

function Run({ run, decided }: { readonly run: ReceiptRun; readonly decided: boolean }): VNode {
  const reason = usePage().explanations?.words[run.reason] ?? run.reason;
  const judged = run.passed === null ? 'cannot be judged' : run.passed ? 'tests passed' : 'tests failed';
  return (
    <Fact name={/^\d/.test(run.name) ? `Run ${run.name}` : `${run.name} run`}>
      {decided && <strong>Decided: </strong>}
      {judged}, <code class="reason">{reason}</code>, exit {run.exitCode}, log{' '}
      <Digest sha256={run.logSha256} of="the log" />
      {run.lines.length > 0 && <LogLines lines={run.lines} />}
    </Fact>
  );
}
