import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Explanations } from '../../server/src/protocol/panel';
import type { Host } from './host';
import type { Action, Choices } from './model/state';

/** What every part of the page may use. It changes only with a new view, so that rows can skip rendering. */
export interface Page extends Pick<Host, 'send' | 'copy'> {
  /** As `send`, for requests that run code. Absent in an untrusted workspace too. */
  readonly run: Host['send'];
  readonly dispatch: (action: Action) => void;
  readonly choose: (choices: Partial<Choices>) => void;
  readonly pathOf: (file: string) => string;
  readonly explanations: Explanations | undefined;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  const page = useContext(PageContext);
  if (!page) throw new Error('A part of the page was drawn outside it.');
  return page;
}
