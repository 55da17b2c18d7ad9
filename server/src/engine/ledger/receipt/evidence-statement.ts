import type { GateRun, SubjectEvidence } from '../../collector/evidence';
import {
  PREDICATE_TYPES,
  STATEMENT_TYPE,
  type GateStatement,
  type Predicate,
  type SignedRun,
  type Statement,
} from './statement';
import { releasedEvidence } from '../released-runs';

export interface EvidencePredicate extends Predicate {
  readonly evidence: SubjectEvidence;
}

/** Once a suite has run, its outcome is the verdict. Until then the probe's is. */
export function evidenceStatement(
  evidence: SubjectEvidence,
  supersedes: string | null = null,
): GateStatement<EvidencePredicate> {
  const { gate } = evidence;
  const others = evidence.artifacts.flatMap(({ path, digest }) =>
    digest && path !== evidence.path ? [{ name: path, digest: { sha256: digest.sha256 } }] : [],
  );
  const runs = gate?.runs ?? [];
  const deciding = runs.find((run) => run.outcome !== 'passed') ?? runs.at(-1);
  const logs = new Set(runs.map((run) => run.logSha256));
  const statement: Statement<EvidencePredicate> = {
    _type: STATEMENT_TYPE,
    subject: [{ name: evidence.path, digest: { sha256: evidence.digest.sha256 } }, ...others],
    predicateType: gate ? PREDICATE_TYPES.gate : PREDICATE_TYPES.probe,
    predicate: {
      title: evidence.path,
      verdict: gate?.outcome === 'undecided' ? 'indeterminate' : (gate?.outcome ?? evidence.verdict),
      gate_reason: (gate ?? evidence).reason,
      detail: (gate ?? evidence).detail,
      ...(deciding && { stage: String(deciding.number) }),
      runs: Object.fromEntries(runs.map((run) => [run.number, signedRun(run)])),
      gate_version: evidence.gateVersion,
      recorded_at: evidence.recordedAt,
      supersedes,
      files: [...logs].map((sha256) => ({ sha256, type: 'log' })),
      evidence: releasedEvidence(evidence),
    },
  };
  return statement as GateStatement<EvidencePredicate>;
}

function signedRun({ exitCode, passed, reason, logSha256, lines }: GateRun): SignedRun {
  return { exit_code: exitCode, passed, reason, log_sha256: logSha256, lines };
}
