import path from 'node:path';
import { endsWithRefusal, type Ending } from '../../engine/collector/exit-trace';
import type { LegName } from '../../engine/collector/evidence';
import type { PlannedRun, RunRecord } from '../../engine/run/plan';
import type { Sandbox } from '../../host/sandbox/sandbox';
import { pythonTracer, shellTracer, type ExitTracer } from '../../host/trace/endings';
import { runPlan } from '../run/run-plan';
import type { ProbeSetup } from './probe-setup';

/** For a leg that held without saying why, what a traced run shows to have ended it. */
export async function traceEnding(
  run: PlannedRun<LegName>,
  record: RunRecord<LegName>,
  { sandbox, setup, signal }: { sandbox: Sandbox; setup: ProbeSetup; signal: AbortSignal | undefined },
): Promise<Ending | undefined> {
  const tracer = run.rule.must === 'change' ? undefined : tracerFor(record, setup);
  if (!tracer) return undefined;
  const command = run.command.toSpliced(setup.interpreter.length, 0, ...tracer.args);
  const traced = { ...run, command, rule: { must: run.rule.must } };
  const [trace] = await runPlan({ runs: [traced] }, sandbox, { mask: setup.mask, signal });
  return trace?.exitCode === record.exitCode ? tracer.read(trace.stderrTail) : undefined;
}

/** A trace costs another run, so a leg gets one only where its ending is in doubt. */
function tracerFor({ name, exitCode, stderrTail }: RunRecord<LegName>, setup: ProbeSetup): ExitTracer | undefined {
  const { text, settings } = setup.collector;
  const program = path.basename(setup.interpreter[0] ?? '');
  const lastLine = stderrTail.trimEnd().split('\n').at(-1) ?? '';
  // The other spellings of the live path take the same route, up to the guard.
  const isFirstOfRoute = name === 'bare' || name === 'explicit-live';
  if (/^(?:ba|da)?sh$/.test(program)) {
    const isInDoubt = exitCode !== 0 && (isFirstOfRoute || !new RegExp(`\\bexit ${exitCode}\\b`).test(text));
    if (!isInDoubt || endsWithRefusal(text, settings.deployFlag, exitCode, lastLine)) return undefined;
    return shellTracer(text, settings.deployFlag, exitCode);
  }
  const mayHideError = program.startsWith('python') && /^\s*except\b/m.test(text);
  const asksForFlag = lastLine.includes(settings.deployFlag) && exitCode > 1;
  return mayHideError && isFirstOfRoute && !asksForFlag ? pythonTracer(settings.deployFlag) : undefined;
}
