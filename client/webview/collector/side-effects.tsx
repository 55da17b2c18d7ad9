import type { VNode } from 'preact';
import type { CollectorView, SubjectEvidence } from '../../../server/src/protocol/panel';
import { CauseLink, type ChangeActions } from '../changes/change-detail';
import { ChangeTree } from '../changes/change-tree';
import { count } from '../model/format';
import { usePage } from '../page-context';

interface SideEffectsProps {
  readonly collector: CollectorView;
  readonly evidence: SubjectEvidence;
}

/** The line that made the forbidden write. */
export function CausingLine({ collector, evidence }: SideEffectsProps): VNode | null {
  const open = useCauseOpener(collector);
  const cause = evidence.cause ?? collector.gate?.cause;
  if (!cause) return null;
  return (
    <p>
      The write came from <CauseLink cause={cause} open={open} />.
    </p>
  );
}

/** What the collector and its suite did besides the live file. */
export function SideEffects({ collector, evidence }: SideEffectsProps): VNode {
  const openCause = useCauseOpener(collector);
  const { gate } = collector;
  const blocked = [...evidence.legs, ...(gate?.runs ?? [])].filter(({ requests }) =>
    requests.some(({ outcome }) => outcome === 'blocked'),
  );
  const lists = [
    { title: `${evidence.verdict === 'admitted' ? 'Admitted, and it' : 'It'} also changed`, changes: evidence.changes },
    { title: 'The suite changed', changes: gate?.changes },
  ];
  return (
    <>
      {lists.map(
        ({ title, changes = [] }) =>
          changes.length > 0 && (
            <section key={title} aria-label={title}>
              <h3>{title}</h3>
              <ChangeTree label={`What ${title.toLowerCase()}`} changes={changes} openCause={openCause} />
            </section>
          ),
      )}
      {blocked.length > 0 && (
        <p>
          It tried to connect in {count(blocked.length, 'run')}. The sandbox blocked that, so it may do more outside.
        </p>
      )}
    </>
  );
}

function useCauseOpener({ key }: CollectorView): ChangeActions['openCause'] {
  const { send } = usePage();
  return send && (({ path, line }) => send({ type: 'openCause', key, path, line }));
}
