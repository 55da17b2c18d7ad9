import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Cause, SubjectView } from '../../../server/src/protocol/panel';
import { visible } from '../model/format';
import { usePage } from '../page-context';
import { Link } from '../parts/button';

type Place = Pick<Cause, 'path' | 'line'>;

/** The subject of the card that is being drawn. */
export const SubjectContext = createContext<SubjectView | undefined>(undefined);

export function CauseLink({ cause }: { readonly cause: Cause }): VNode {
  return (
    <>
      <PlaceLink place={cause} />
      {cause.callers?.map((caller) => (
        <>
          <span class="muted">, called from </span>
          <PlaceLink place={caller} />
        </>
      ))}
      {cause.test && <span class="muted"> in {visible(cause.test)}</span>}
    </>
  );
}

/** In a file that has changed, the number may be an innocent line's by now, so it leads nowhere. */
function PlaceLink({ place: { path, line } }: { readonly place: Place }): VNode {
  const { send, pathOf } = usePage();
  const { key = '', status } = useContext(SubjectContext) ?? {};
  const hasChanged = status?.stale.some((cause) => cause.path === path);
  return (
    <Link
      title="Go to this line"
      onClick={send && !hasChanged ? () => send({ type: 'openCause', key, path, line }) : undefined}
    >
      {pathOf(path)}:{line}
      {hasChanged && ' (before the edit)'}
    </Link>
  );
}
