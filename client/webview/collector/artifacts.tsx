import type { VNode } from 'preact';
import type { ArtifactEvidence, ArtifactView, CollectorView } from '../../../server/src/protocol/panel';
import { moment, number } from '../model/format';
import { outcomeMark, type Mark } from '../model/mark';
import { usePage } from '../page-context';
import { Button, Link } from '../parts/button';
import { Digest } from '../parts/digest';
import { Icon } from '../parts/icon';
import { Badge } from '../parts/badge';
import { Diff } from '../parts/text';

export function Artifacts({ collector }: { readonly collector: CollectorView }): VNode {
  return (
    <section aria-labelledby="artifacts">
      <h4 id="artifacts">Artifact digests</h4>
      <div class="frame">
        <table class="artifacts" aria-labelledby="artifacts">
          <thead>
            <tr>
              <th scope="col">File and sha256</th>
              <th scope="col">Bytes</th>
              <th scope="col">Lines</th>
            </tr>
          </thead>
          {collector.artifacts.map((artifact, index) => (
            <Artifact collector={collector} artifact={artifact} index={index} />
          ))}
        </table>
      </div>
      <Pairs collector={collector} />
    </section>
  );
}

interface ArtifactProps {
  readonly collector: CollectorView;
  readonly artifact: ArtifactView;
  readonly index: number;
}

function Artifact({ collector: { key, status }, artifact, index }: ArtifactProps): VNode {
  const { send } = usePage();
  const { deployed, deployedNow, digest, role } = artifact;
  const change = status.stale.find((cause) => cause.what !== 'settings' && cause.path === artifact.path)?.change;
  const present = change ? change !== 'vanished' : digest !== null;
  const diff = deployedNow?.asRecorded ? deployed?.diff : undefined;
  return (
    <tbody>
      <FileRows
        label={deployed ? `${role}, candidate` : role}
        file={artifact}
        mark={
          change && { tone: 'undecided', icon: 'history', word: change === 'unreadable' ? change : `${change} since` }
        }
        onOpen={send && present ? () => send({ type: 'openArtifact', key, artifact: index }) : undefined}
      />
      {deployed && <FileRows label="deployed" file={deployed} mark={comparisonMark(artifact)} />}
      {deployedNow?.comparison === 'differs' && (diff || send || deployed?.noDiff) && (
        <tr>
          <td colSpan={3} class="comparison">
            {diff && (
              <details>
                <summary class="disclosure">
                  <Icon name="chevronRight" />
                  From deployed to candidate
                </summary>
                <Diff label="From the deployed copy to the candidate" text={diff} />
              </details>
            )}
            {deployed?.noDiff && <span class="muted">No diff, since {deployed.noDiff}.</span>}
            {send && present && !deployed?.noDiff && (
              <Button icon="diff" onClick={() => send({ type: 'openDiff', key, artifact: index })}>
                Compare
              </Button>
            )}
          </td>
        </tr>
      )}
    </tbody>
  );
}

interface FileRowsProps {
  readonly label: string;
  readonly file: Pick<ArtifactEvidence, 'path' | 'digest'>;
  readonly mark: Mark | undefined;
  readonly onOpen?: () => void;
}

function FileRows({ label, file: { path, digest }, mark, onOpen }: FileRowsProps): VNode {
  const name = usePage().pathOf(path);
  return (
    <>
      <tr class="file">
        <th scope="row">
          <Link title="Open the file" onClick={onOpen}>
            {name}
          </Link>{' '}
          <span class="tag">{label}</span> {mark && <Badge mark={mark} />}
        </th>
        {digest ? (
          <>
            <td>{number(digest.bytes)}</td>
            <td>{number(digest.lines)}</td>
          </>
        ) : (
          <td colSpan={2}>missing</td>
        )}
      </tr>
      {digest && (
        <tr>
          <td colSpan={3} class="hash">
            <Digest sha256={digest.sha256} of={name} whole />
          </td>
        </tr>
      )}
    </>
  );
}

function comparisonMark({ deployed, deployedNow }: ArtifactView): Mark | undefined {
  if (!deployed || !deployedNow) return undefined;
  const { comparison, changedSince, asRecorded } = deployedNow;
  if (comparison === 'missing' && asRecorded) return undefined;
  const word = changedSince ? `changed since, now ${comparison}` : comparison;
  if (comparison === 'identical') return outcomeMark('passed', word);
  const { linesAdded, linesRemoved = 0 } = deployed;
  const lines =
    linesAdded === undefined || !asRecorded ? '' : `: +${number(linesAdded)} −${number(linesRemoved)} lines`;
  return { tone: 'undecided', icon: 'diff', word: word + lines };
}

function Pairs({ collector }: { readonly collector: CollectorView }): VNode | null {
  const { pairs, status, gate } = collector;
  if (pairs.length === 0) return null;
  const holds = status.outcome === 'passed' && gate !== undefined;
  const latest: Mark = holds
    ? outcomeMark('passed', 'current')
    : { tone: 'quiet', icon: 'history', word: 'last to pass' };
  const superseded: Mark = { tone: 'quiet', icon: 'archive', word: 'superseded' };
  return (
    <div class="frame">
      <table class="pairs" aria-label="Pairs that passed the gate">
        <thead>
          <tr>
            <th scope="col">Pair that passed</th>
            <th scope="col">Collector</th>
            <th scope="col">Suite</th>
          </tr>
        </thead>
        <tbody>
          {pairs.map((pair, index) => (
            <tr>
              <th scope="row">
                <Badge mark={index === 0 ? latest : superseded} />
                <small>
                  {moment(pair.recordedAt)}, {number(pair.runs)}&nbsp;green
                </small>
              </th>
              <td>
                <Digest sha256={pair.collectorSha256} of="that collector" />
              </td>
              <td>
                <Digest sha256={pair.suiteSha256} of="that suite" />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
