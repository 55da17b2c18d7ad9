import type { ListedCall, ListedChange, RehearsalRun } from '../ledger/rehearsal';
import type { Cause } from './change';
import { changesPhrase } from './change-text';
import { commandLine } from './command-line';

/** The harm that one line did. Without `cause`, the harm for which no line was found. */
export interface Harm {
  readonly cause?: Cause;
  readonly changes: ListedChange[];
  readonly calls: ListedCall[];
}

export function harmByCause({ changes, calls }: Pick<RehearsalRun, 'changes' | 'calls'>): Harm[] {
  const groups = new Map<string, Harm>();
  const groupOf = (cause: Cause | undefined): Harm => {
    const key = cause ? `${cause.line}:${cause.path}` : '';
    const group = groups.get(key) ?? { cause, changes: [], calls: [] };
    groups.set(key, group);
    return group;
  };
  for (const change of changes) groupOf(change.cause).changes.push(change);
  for (const call of calls) if (call.effect === 'changes') groupOf(call.cause).calls.push(call);
  return [...groups.values()];
}

/** Such as "removed ~/tray/scan-1.txt, in the test test_prune". */
export function harmPhrase({ cause, changes, calls }: Harm): string {
  const deeds = [
    ...(changes.length > 0 ? [changesPhrase(changes)] : []),
    ...calls.slice(0, 1).map(({ command }) => `called \`${commandLine(command)}\``),
  ];
  return `${deeds.join(', and ')}${cause?.test ? `, in the test ${cause.test}` : ''}`;
}
