import { changesPhrase } from './change-text';
import type { Cause, Change } from './effects';
import { actionPhrase, outsideActions, type OutsideAction, type OutsideEffects } from './outside';

/** The harm that one line did for one chain of callers. Without `cause`, that of one program with no known line. */
export interface Harm {
  readonly cause?: Cause;
  readonly program?: readonly string[];
  readonly changes: Change[];
  readonly actions: OutsideAction[];
}

export function harmByCause(run: OutsideEffects & { readonly changes: readonly Change[] }): Harm[] {
  const groups = new Map<string, Harm>();
  const groupOf = ({ cause, program }: Pick<Change, 'cause' | 'program'>): Harm => {
    const key = JSON.stringify(cause ? [cause.path, cause.line, cause.callers] : (program?.[0] ?? ''));
    const group = groups.get(key) ?? { cause, program, changes: [], actions: [] };
    groups.set(key, group);
    return group;
  };
  for (const change of run.changes) groupOf(change).changes.push(change);
  for (const action of outsideActions(run)) groupOf(action).actions.push(action);
  return [...groups.values()];
}

/** Such as "removed ~/tray/scan-1.txt, in the test test_prune". */
export function harmPhrase({ cause, changes, actions }: Harm): string {
  const deeds = [...(changes.length > 0 ? [changesPhrase(changes)] : []), ...actions.slice(0, 1).map(actionPhrase)];
  return `${deeds.join(', and ')}${cause?.test ? `, in the test ${cause.test}` : ''}`;
}
