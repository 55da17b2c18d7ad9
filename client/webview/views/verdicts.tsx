import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ReceiptView } from '../../../server/src/protocol/panel';
import { count, number } from '../model/format';
import { filterReceipts, RECEIPT_GROUPS, type ReceiptGroup } from '../model/receipts';
import type { Choices, State } from '../model/state';
import { usePage } from '../page-context';
import { Link } from '../parts/button';
import { Pager } from '../parts/pager';
import { Prose } from '../parts/text';
import { ReceiptRows } from './receipt';

const PAGE_SIZE = 25;
const IN_THE_EDITOR = 'Verify Fix signs one, and so does every run with the setting `gateproof.signEvidence`.';
const IN_A_TERMINAL = '`gateproof verify-fix` signs one, and so do `rehearse`, `probe` and `gate` with `--receipt`.';

interface VerdictsProps {
  readonly receipts: readonly ReceiptView[];
  readonly choices: Choices;
  readonly reveal: State['reveal'];
}

export function Verdicts(props: VerdictsProps): VNode {
  const { send } = usePage();
  return (
    <section aria-labelledby="verdicts">
      {props.receipts.length > 0 ? (
        <ReceiptList {...props} />
      ) : (
        <>
          <div class="section-head">
            <h2 id="verdicts">Verdicts</h2>
          </div>
          <p class="muted">
            <Prose text={`No signed receipts yet. ${send ? IN_THE_EDITOR : IN_A_TERMINAL}`} />
          </p>
        </>
      )}
    </section>
  );
}

function ReceiptList({ receipts, choices, reveal }: VerdictsProps): VNode {
  const { choose } = usePage();
  const { receiptFilter, receiptGroup, receiptPage, openReceipt } = choices;
  const matching = useMemo(
    () => filterReceipts(receipts, receiptFilter, receiptGroup),
    [receipts, receiptFilter, receiptGroup],
  );
  const lastPage = Math.max(Math.ceil(matching.length / PAGE_SIZE) - 1, 0);
  const wanted = receiptPage ?? Math.floor(matching.findIndex(({ key }) => key === openReceipt) / PAGE_SIZE);
  const page = Math.min(Math.max(wanted, 0), lastPage);
  const shown = matching.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  return (
    <>
      <div class="section-head">
        <h2 id="verdicts" tabIndex={-1}>
          Verdicts
        </h2>
        <span class="muted" aria-live="polite">
          {matching.length < receipts.length
            ? `${number(matching.length)} of ${number(receipts.length)}`
            : count(receipts.length, 'receipt')}
        </span>
        <div class="filters">
          <select
            aria-label="Which receipts to show"
            value={receiptGroup}
            onChange={(event) => choose({ receiptGroup: event.currentTarget.value as ReceiptGroup, receiptPage: 0 })}
          >
            {Object.entries(RECEIPT_GROUPS).map(([group, { label }]) => (
              <option value={group}>{label}</option>
            ))}
          </select>
          <input
            type="search"
            placeholder="Filter"
            aria-label="Filter receipts by subject, verdict, reason or signature"
            value={receiptFilter}
            onInput={(event) => choose({ receiptFilter: event.currentTarget.value, receiptPage: 0 })}
          />
        </div>
      </div>
      <div class="frame">
        <table class="receipts" aria-labelledby="verdicts">
          <thead>
            <tr>
              <th scope="col">Subject</th>
              <th scope="col">Verdict</th>
              <th scope="col">Reason</th>
              <th scope="col">Signature</th>
            </tr>
          </thead>
          <tbody>
            {shown.map((receipt) => (
              <ReceiptRows
                key={receipt.key}
                receipt={receipt}
                receipts={receipts}
                open={receipt.key === openReceipt}
                reveal={reveal}
                onToggle={() =>
                  choose({ openReceipt: receipt.key === openReceipt ? undefined : receipt.key, receiptPage: page })
                }
              />
            ))}
          </tbody>
        </table>
        {shown.length === 0 && (
          <p class="no-match">
            No receipt matches. <Link onClick={() => choose({ receiptFilter: '', receiptGroup: 'all' })}>Show all</Link>
          </p>
        )}
      </div>
      <Pager
        of="receipts"
        total={matching.length}
        size={PAGE_SIZE}
        page={page}
        onTurn={(to) => choose({ receiptPage: to })}
      />
    </>
  );
}
