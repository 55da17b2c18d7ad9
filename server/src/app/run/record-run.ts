import { OVER_LIMIT } from '../../engine/ledger/released-runs';
import type { Hindrance } from '../../engine/run/effects';
import { sortChanges } from '../../engine/run/harmless';
import { tracedPasswordsIn } from '../../engine/run/mask/file-secrets';
import { holdsSecrets } from '../../engine/run/mask/file-text';
import { LONGEST_PIECE, type Masker } from '../../engine/run/mask/masker';
import type { PlannedRun, RunRecord } from '../../engine/run/plan';
import { plural } from '../../engine/text/printable';
import { TAIL_BYTES } from '../../host/process/run-process';
import type { SandboxResult } from '../../host/sandbox/runner';
import { learnPrivateFile } from './secret-files';
import { surroundingsOf } from './surroundings';

/** Gives what a run did the one shape that every table judges. */
export async function recordRun<Name extends string>(
  run: PlannedRun<Name>,
  env: NodeJS.ProcessEnv,
  outcome: SandboxResult,
  mask: Masker,
): Promise<Omit<RunRecord<Name>, 'watched'>> {
  const { exitCode, timedOut, durationMs, reopened, calls, requests } = outcome;
  const surroundings = await surroundingsOf(run, env, outcome);
  const sorted = sortChanges(outcome.changes, surroundings);
  const faults = outcome.faults.filter(
    ({ unlessHarmless: path }) =>
      path === undefined || sortChanges([{ path, kind: 'created' }], surroundings).changes.length > 0,
  );
  for (const { path, from = path } of outcome.changes) if (holdsSecrets(from)) learnPrivateFile(mask, from);
  const named = tracedPasswordsIn(`${outcome.stdoutTail}\n${outcome.stderrTail}`);
  for (const secret of [...(outcome.secrets ?? []), ...named]) mask.learn(secret);
  const told = mask.all({
    command: run.command,
    calls,
    requests,
    hindrances: hindrancesOf(run, { ...outcome, faults }),
  });
  const [stdoutTail, stderrTail] = [maskedTail(outcome.stdoutTail, mask), maskedTail(outcome.stderrTail, mask)];
  return {
    name: run.name,
    rule: run.rule,
    exitCode,
    timedOut,
    durationMs,
    stdoutTail,
    stderrTail,
    reopened,
    ...sorted,
    ...told,
  };
}

function hindrancesOf({ timeoutSeconds }: PlannedRun, { hitWriteLimit, timedOut, faults }: SandboxResult): Hindrance[] {
  const late = `It, or something that it started, still ran after ${plural(timeoutSeconds, 'second')}.`;
  return [
    ...(hitWriteLimit ? [OVER_LIMIT] : []),
    ...(timedOut ? [{ kind: 'timed-out' as const, detail: late }] : []),
    ...faults.map(({ kind = 'sandbox', detail, closedService, exitCode }) => ({
      kind,
      detail,
      ...(closedService && { closedService }),
      ...(exitCode && { exitCode }),
    })),
  ];
}

/** Where a stream was cut, its start may be the end of a secret, so that start goes. */
function maskedTail(tail: string, mask: Masker): string {
  const text = mask.text(tail);
  if (Buffer.byteLength(tail) < TAIL_BYTES) return text;
  const firstLineEnd = text.indexOf('\n') + 1;
  return text.slice(firstLineEnd > 0 && firstLineEnd < text.length / 2 ? firstLineEnd : LONGEST_PIECE);
}
