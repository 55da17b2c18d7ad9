import path from 'node:path';
import { UndecidedError, UsageError } from '../engine/errors';
import type { Diagnosis, HealthCheck } from '../engine/run/diagnosis';
import type { ChosenInterpreter } from '../engine/collector/evidence';
import { interpreterText } from '../engine/collector/interpreter-text';
import { displayPath } from '../host/files/paths';
import { findProjectFile, readProject } from '../host/files/project';
import { checkSandbox } from './doctor-sandbox';
import { findCollectors } from './collector/find-collectors';
import { chooseInterpreter, interpreterOf } from './collector/interpreter';
import type { InterpreterChoice } from './collector/request';
import { livePathOf, readCollector } from './collector/collector';

export interface DoctorRequest extends InterpreterChoice {
  readonly cwd: string;
  /** Looks at this collector only, in place of all that lie below `cwd`. */
  readonly file?: string;
  readonly signal?: AbortSignal;
}

/** Starts bubblewrap for a trial, and nothing from the project: no collector and no interpreter. */
export async function diagnose(request: DoctorRequest): Promise<Diagnosis> {
  const { cwd, signal } = request;
  const file = request.file === undefined ? undefined : path.resolve(cwd, request.file);
  const folder = file === undefined ? cwd : path.dirname(file);
  const { checks: sandboxChecks, ...mode } = await checkSandbox(folder, signal);
  const projectFile = findProjectFile(folder);
  const checks = [...sandboxChecks, await attempt('project file', () => describeProject(projectFile, cwd))];

  let interpreter: ChosenInterpreter | undefined;
  const describeInterpreter = async (): Promise<string> => {
    const anyPython = {
      file: path.join(folder, 'any.py'),
      text: '',
      language: 'python',
      configured: undefined,
    } as const;
    interpreter = file
      ? interpreterOf(await readCollector({ file, cwd }), request)
      : chooseInterpreter(anyPython, request);
    return `${file ? 'It runs' : 'Python collectors run'} with ${interpreterText(interpreter)}.`;
  };
  if (checks.every(({ state }) => state !== 'broken')) {
    const found = await attempt('interpreter', describeInterpreter);
    const remedy = 'Install it, or set "interpreter" in gateproof.json. Shell collectors need no Python.';
    checks.push(found.state === 'ok' || file ? found : { ...found, state: 'limited', remedy });
    for (const collector of file ? [file] : await collectorsIn(cwd, signal, checks)) {
      checks.push(await attempt('collector', () => describeCollector(collector, request)));
    }
  }
  return { ...mode, ...(projectFile && { projectFile }), ...(interpreter && { interpreter }), checks };
}

async function describeProject(file: string | undefined, cwd: string): Promise<string> {
  if (file === undefined) return 'There is none, so the defaults apply. `gateproof init` writes a gateproof.json.';
  await readProject(file);
  return `${displayPath(file, cwd)} applies.`;
}

/** A project file further down may be broken too. */
async function collectorsIn(cwd: string, signal: AbortSignal | undefined, checks: HealthCheck[]): Promise<string[]> {
  try {
    return await findCollectors(cwd, signal);
  } catch (error) {
    checks.push(brokenBy(error, 'project file'));
    return [];
  }
}

async function describeCollector(file: string, request: DoctorRequest): Promise<string> {
  const { cwd } = request;
  const collector = await readCollector({ file, cwd });
  const { name, inspection } = collector;
  if (inspection.missingMarkers.length > 0 || !inspection.destination) return `${name} is refused on its source alone.`;
  const live = displayPath(livePathOf(collector, cwd), cwd);
  return `${name} has the live file ${live}, and runs with ${interpreterText(interpreterOf(collector, request))}.`;
}

async function attempt(topic: HealthCheck['topic'], describe: () => Promise<string>): Promise<HealthCheck> {
  try {
    return { topic, state: 'ok', detail: await describe() };
  } catch (error) {
    return brokenBy(error, topic);
  }
}

function brokenBy(error: unknown, topic: HealthCheck['topic']): HealthCheck {
  if (!(error instanceof UsageError || error instanceof UndecidedError)) throw error;
  return { topic, state: 'broken', detail: error.message };
}
