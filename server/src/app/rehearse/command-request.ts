import { homedir } from 'node:os';
import path from 'node:path';
import { UsageError } from '../../engine/errors';
import { splitCommand } from '../../engine/run/command-line';
import type { RehearsalSpec } from '../../engine/rehearse/entry';
import { displayPath, readNamedFile } from '../../host/files/paths';
import { loadProject, PROJECT_FILE } from '../../host/files/project';
import { projectRehearsals, type RehearsalRequest } from './request';
import type { ServiceAccess } from '../../engine/run/plan';

/** What was typed: a command, or names in the project file. The rest is laid over each. */
export interface Asked extends ServiceAccess {
  readonly cwd: string;
  readonly command?: readonly string[];
  readonly names: readonly string[];
  /** One line. */
  readonly armed?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly armedEnv?: Readonly<Record<string, string>>;
  readonly allow?: readonly string[];
  readonly okExit?: readonly number[];
  readonly timeout?: number;
  readonly stdin?: string;
  /** A project without rehearsals is then no mistake. */
  readonly ifPresent?: boolean;
}

const HOW = 'To rehearse a command, put -- before it: gateproof rehearse -- bash prune.sh --dry-run';

export async function requestsFor(asked: Asked): Promise<RehearsalRequest[]> {
  const { cwd, command, network, connect } = asked;
  if (command && !command[0]) throw new UsageError(`No command follows the --. ${HOW}`);
  const requests = command ? [{ cwd, spec: { safe: [...command] } }] : await entries(asked);
  if (asked.armed !== undefined && requests.length > 1)
    throw new UsageError('--armed goes with one rehearsal, so name it.');
  const file =
    asked.stdin === undefined ? undefined : path.resolve(cwd, asked.stdin === '-' ? '/dev/stdin' : asked.stdin);
  const stdin = file === undefined ? undefined : { path: file, bytes: readNamedFile(file, 'the input') };
  return requests.map((request) => ({ ...request, spec: withFlags(request, asked), stdin, network, connect }));
}

async function entries({ cwd, names, ifPresent }: Asked): Promise<RehearsalRequest[]> {
  const project = await loadProject(cwd);
  const requests = project ? projectRehearsals(project, names) : [];
  if (requests.length > 0 || (ifPresent && names.length === 0)) return requests;
  const lack = project ? `${displayPath(project.file)} lists no rehearsals` : `There is no ${PROJECT_FILE} here`;
  throw new UsageError(`${lack}. ${HOW}`);
}

function withFlags({ spec, cwd }: RehearsalRequest, asked: Asked): RehearsalSpec {
  const armed = asked.armed === undefined ? undefined : splitCommand(asked.armed, homedir());
  if (armed && !armed.ok) throw new UsageError(`Cannot read the command of --armed: ${armed.problem}.`);
  // An entry's globs start at the project file's folder, and a flag's where it was typed.
  const rebased = (glob: string): string =>
    glob.startsWith('~') || path.isAbsolute(glob) ? glob : path.posix.join(path.relative(cwd, asked.cwd), glob);
  return {
    ...spec,
    armed: armed ? [...armed.value.words] : spec.armed,
    env: { ...spec.env, ...asked.env },
    armedEnv: { ...spec.armedEnv, ...armed?.value.env, ...asked.armedEnv },
    allow: [...(spec.allow ?? []), ...(asked.allow ?? []).map(rebased)],
    okExit: [...(spec.okExit ?? []), ...(asked.okExit ?? [])],
    read: asked.read ? [...(spec.read ?? []), ...asked.read] : spec.read,
    timeoutSeconds: asked.timeout ?? spec.timeoutSeconds,
  };
}
