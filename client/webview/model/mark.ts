import type { StepOutcome } from '../../../server/src/protocol/panel';
import type { IconName } from '../parts/icon';

export type Tone = 'good' | 'bad' | 'undecided' | 'quiet' | 'busy';

/** A state as the page shows it. Colour never stands alone: it comes with an icon and a word. */
export interface Mark {
  readonly tone: Tone;
  readonly icon: IconName;
  readonly word: string;
}

const OUTCOMES: Readonly<Record<StepOutcome, Omit<Mark, 'word'>>> = {
  passed: { tone: 'good', icon: 'check' },
  failed: { tone: 'bad', icon: 'close' },
  undecided: { tone: 'undecided', icon: 'question' },
};

export function outcomeMark(outcome: StepOutcome, word: string = outcome): Mark {
  return { ...OUTCOMES[outcome], word };
}
