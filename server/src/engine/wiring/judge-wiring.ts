import type { CanaryName } from './canaries';
import type { Hindrance } from '../run/effects';
import { reasonFor } from '../run/outside';

/** What a pipeline made of one canary. */
export interface CanaryRun {
  readonly name: CanaryName;
  /** Its exit code, or what `--verdict` captured. */
  readonly outcome: string;
  /** Whether it called the stand-in for the runner. */
  readonly called: boolean;
  readonly timedOut: boolean;
  readonly hindrance?: Hindrance;
}

export interface JudgedCanary extends CanaryRun {
  /** The canary that the pipeline must tell this one from, and does not. */
  readonly mistakenFor?: 'pass' | 'real-failure';
}

export type WiringVerdict =
  | { readonly verdict: 'in-path'; readonly reason: 'canaries-told-apart' }
  | { readonly verdict: 'bypassed'; readonly reason: 'canary-mistaken' }
  | {
      readonly verdict: 'indeterminate';
      readonly reason:
        | 'sandbox-failed'
        | 'timeout'
        | 'needs-outside'
        | 'could-not-run'
        | 'runner-not-called'
        | 'same-outcome'
        | 'unstable-outcome';
    };

export type WiringJudgement = WiringVerdict & { readonly canaries: readonly JudgedCanary[] };

/**
 * `repeat` is a second run of the real failure. An outcome that holds a time or a counter differs for every canary,
 * which would otherwise look like a pipeline that tells them all apart.
 */
export function judgeWiring(runs: readonly CanaryRun[], repeat?: CanaryRun): WiringJudgement {
  const outcomeOf = (name: CanaryName): string | undefined => runs.find((run) => run.name === name)?.outcome;
  const [pass, failure] = [outcomeOf('pass'), outcomeOf('real-failure')];
  const undecided = { verdict: 'indeterminate', canaries: runs } as const;
  const [hindered] = [...runs, ...(repeat ? [repeat] : [])].flatMap(({ hindrance }) =>
    hindrance ? reasonFor(hindrance) : [],
  );
  if (hindered) return { ...undecided, reason: hindered === 'timed-out' ? 'timeout' : hindered };
  if (runs.some((run) => !run.called)) return { ...undecided, reason: 'runner-not-called' };
  if (pass === failure) return { ...undecided, reason: 'same-outcome' };
  if (repeat && repeat.outcome !== failure) return { ...undecided, reason: 'unstable-outcome' };

  const canaries = runs.map((run): JudgedCanary => {
    if (run.name === 'pass' || run.name === 'real-failure') return run;
    if (run.outcome === failure) return { ...run, mistakenFor: 'real-failure' };
    return run.outcome === pass && run.name !== 'coverage-gate' ? { ...run, mistakenFor: 'pass' } : run;
  });
  return canaries.some((canary) => canary.mistakenFor)
    ? { verdict: 'bypassed', reason: 'canary-mistaken', canaries }
    : { verdict: 'in-path', reason: 'canaries-told-apart', canaries };
}

/** The first group of the last match, since a pipeline's verdict follows whatever else it prints. */
export function capturedVerdict(output: string, pattern: RegExp): string {
  const match = [...output.matchAll(pattern)].at(-1);
  return match ? (match.slice(1).find((group) => group !== undefined) ?? match[0]) : '(no match)';
}
