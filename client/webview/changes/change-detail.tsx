import type { VNode } from 'preact';
import type { ListedChange } from '../../../server/src/protocol/panel';
import { CauseLink } from '../card/cause-link';
import { commandLine, count, visible } from '../model/format';
import { usePage } from '../page-context';
import { Button } from '../parts/button';
import { Digest } from '../parts/digest';
import { Diff, Fact } from '../parts/text';
import { EXCUSES } from './words';

/** Each is absent where it cannot be done, as in an exported page. */
export interface ChangeActions {
  readonly openChange?: (change: ListedChange) => void;
  readonly allowPath?: (change: ListedChange) => void;
  /** A line was looked for, so its lack is worth saying. */
  readonly needsLine?: boolean;
}

/** One change in full: the line that made it, what can be done about it, its text, and last its readings. */
export function ChangeDetail({ change, ...actions }: ChangeActions & { readonly change: ListedChange }): VNode {
  const { pathOf } = usePage();
  const { openChange, allowPath, needsLine } = actions;
  const { path, kind, from, before, after, cause, program, why, diff, text } = change;
  const canOpen = openChange && text !== undefined;
  const isText = (after ?? before)?.type === 'file' && ['created', 'modified', 'removed'].includes(kind);
  const noDiff =
    change.noDiff ??
    (isText && !diff && !canOpen ? 'its text was not kept: it is empty, binary, large or one of many' : '');
  return (
    <div class="change-detail">
      <dl class="facts">
        <Fact name="Path">{pathOf(path)}</Fact>
        {from !== undefined && <Fact name="Moved from">{pathOf(from)}</Fact>}
        {(cause || needsLine) && <Fact name="Line">{cause ? <CauseLink cause={cause} /> : 'No line was found.'}</Fact>}
        {program && (
          <Fact name="Program">
            <code>{visible(commandLine(program))}</code>
          </Fact>
        )}
        {why && <Fact name="Harmless">It is {EXCUSES[why]}.</Fact>}
      </dl>
      {(canOpen || allowPath) && (
        <div class="change-actions">
          {canOpen && (
            <Button icon="diff" onClick={() => openChange(change)}>
              Show Diff
            </Button>
          )}
          {allowPath && (
            <Button icon="check" onClick={() => allowPath(change)}>
              Allow This Path
            </Button>
          )}
        </div>
      )}
      {diff && <Diff label={`What changed in ${pathOf(path)}`} text={diff} />}
      {noDiff && <p class="muted">No diff, since {noDiff}.</p>}
      <dl class="facts">
        <Fact name="Before">
          <State state={before} of="the file before" />
        </Fact>
        <Fact name="After">
          <State state={after} of="the file after" />
        </Fact>
      </dl>
    </div>
  );
}

function State({ state, of }: { readonly state: ListedChange['before']; readonly of: string }): VNode {
  if (!state) return <span class="muted">does not exist</span>;
  const { type, bytes, mode, sha256 } = state;
  return (
    <span class="state">
      {type === 'file' ? count(bytes, 'byte') : type}, mode {mode.toString(8)}
      {sha256 && ', '}
      {sha256 && <Digest sha256={sha256} of={of} />}
    </span>
  );
}
