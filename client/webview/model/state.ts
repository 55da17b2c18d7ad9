import type { EvidenceView, Running, StatusState, ToPanel } from '../../../server/src/protocol/panel';
import type { ReceiptGroup } from './receipts';
import type { Sort } from './rows';
import type { StepId } from './steps';

export interface State {
  readonly view?: EvidenceView;
  readonly trusted: boolean;
  readonly running: readonly Running[];
  readonly error?: string;
  readonly choices: Choices;
  /** What to scroll to, until the reader's next choice. Each request is a new object, so that asking twice scrolls twice. */
  readonly reveal?: { readonly target: 'subject' | 'step' | 'receipt' };
}

/** What the reader chose. The editor keeps it while the panel is hidden and across a reload. */
export interface Choices {
  /** Of the card that was chosen last. */
  readonly kind?: Running['kind'];
  readonly rehearsal?: string;
  /** The collector. */
  readonly selected?: string;
  readonly step?: StepId;
  readonly stepOpen: boolean;
  readonly filter: string;
  readonly status?: StatusState;
  readonly sort: Sort;
  readonly receiptFilter: string;
  readonly receiptGroup: ReceiptGroup;
  /** Absent to show the page that holds the open receipt. */
  readonly receiptPage?: number;
  readonly openReceipt?: string;
}

export type Action =
  | ToPanel
  | { readonly type: 'choose'; readonly choices: Partial<Choices> }
  | { readonly type: 'openStep'; readonly key: string; readonly step: StepId }
  | { readonly type: 'dismissError' };

export function initialState(saved: Partial<Choices>): State {
  const choices: Choices = {
    stepOpen: false,
    filter: '',
    sort: { by: 'outcome', descending: false },
    receiptFilter: '',
    receiptGroup: 'all',
    ...saved,
  };
  return { trusted: false, running: [], choices };
}

export function reduce(state: State, action: Action): State {
  const choose = (choices: Partial<Choices>, reveal?: State['reveal']): State => ({
    ...state,
    choices: { ...state.choices, ...kindOf(choices), ...choices },
    reveal,
  });
  const { view } = state;
  switch (action.type) {
    case 'view':
      return { ...state, view: action.view, trusted: action.trusted, error: undefined };
    case 'subject': {
      const { subject } = action;
      if (!view) return state;
      return subject.kind === 'collector'
        ? { ...state, view: { ...view, collectors: withItem(view.collectors, subject) } }
        : { ...state, view: { ...view, rehearsals: withItem(view.rehearsals, subject) } };
    }
    case 'running':
      return { ...state, running: action.running };
    case 'error':
      return { ...state, error: action.message };
    case 'dismissError':
      return { ...state, error: undefined };
    case 'choose':
      return choose(action.choices);
    case 'openStep':
      return choose({ selected: action.key, step: action.step, stepOpen: true }, { target: 'step' });
    case 'select':
      if (
        [...(view?.rehearsals ?? []), ...state.running].some(
          ({ kind, key }) => kind === 'rehearsal' && key === action.key,
        )
      )
        return choose({ rehearsal: action.key }, { target: 'subject' });
      return choose(
        { selected: action.key, step: action.leg, stepOpen: Boolean(action.leg), filter: '', status: undefined },
        { target: action.leg ? 'step' : 'subject' },
      );
    case 'selectReceipt':
      return choose(
        { openReceipt: action.key, receiptFilter: '', receiptGroup: 'all', receiptPage: undefined },
        { target: 'receipt' },
      );
    default:
      return state;
  }
}

function kindOf({ rehearsal, selected }: Partial<Choices>): Partial<Choices> {
  return rehearsal ? { kind: 'rehearsal' } : selected ? { kind: 'collector' } : {};
}

function withItem<Item extends { readonly key: string }>(items: readonly Item[], item: Item): Item[] {
  const index = items.findIndex(({ key }) => key === item.key);
  return index < 0 ? [...items, item] : items.with(index, item);
}
