import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { askForNames, isPython } from '../../engine/fix/ask-for-names';
import { selectTests, type Selection } from '../../engine/fix/hunks/select-tests';
import { scriptsOfPackage } from '../../engine/run/package-scripts';
import { programName } from '../../engine/run/test-commands';
import { ownBuildFolders } from '../../host/checkout/build-folders';
import { readPackageJson } from '../../host/checkout/fingerprint';
import { withoutRepository } from '../../host/checkout/git';
import { isInside } from '../../host/files/paths';
import { verboseVariables } from '../../host/process/verbose-runners';
import { withGoLauncher } from '../test-log/go-launcher';
import type { Plan } from './plan';

/** How a command starts in a checkout. */
export interface Launch {
  readonly command: readonly string[];
  readonly cwd: string;
  /** Laid over our own environment. */
  readonly env: NodeJS.ProcessEnv;
}

/** Temporary folders that the tests can write to. */
export interface Folders {
  readonly checkout: string;
  /** It lies beside the checkout, so that a file can be renamed from one into the other. */
  readonly temporary: string;
  readonly builds: string;
  readonly goCache?: string;
}

const PATH_VARIABLES = ['PATH', 'PYTHONPATH', 'NODE_PATH', 'VIRTUAL_ENV', 'UV_PROJECT_ENVIRONMENT'];

/** The user's command and environment, with every way into the work tree turned to the checkout. */
export function launchIn(plan: Plan, { checkout, temporary, builds, goCache }: Folders): Launch {
  const { request, repository } = plan;
  const cwd = path.join(checkout, repository.folder);
  const topNames = new Set([...plan.topNames, ...readdirSync(checkout)]);
  const move = (text: string): string => intoCheckout(text, repository.root, checkout, topNames);
  const env: NodeJS.ProcessEnv = {
    ...withoutRepository(),
    ...ownBuildFolders(builds),
    ...(goCache !== undefined && { GOCACHE: goCache }),
    TMPDIR: temporary,
    PWD: cwd,
    GATEPROOF_WORK_TREE: repository.root,
    // Linked packages would get their bytecode written into the user's own folders.
    PYTHONDONTWRITEBYTECODE: '1',
    // Under this, `node --test` reports to a parent runner and prints no results.
    NODE_TEST_CONTEXT: undefined,
  };
  for (const name of PATH_VARIABLES) {
    const entries = process.env[name]?.split(path.delimiter);
    if (entries)
      env[name] = entries.map((entry) => (existsSync(move(entry)) ? move(entry) : entry)).join(path.delimiter);
  }
  if (plan.goWithOwnFlags) env['PATH'] = withGoLauncher(plan.goWithOwnFlags, `${builds}.bin`, env['PATH']);

  const [program = '', ...args] = request.command;
  const own = [locatedProgram(program, plan, cwd), ...args].map(move);
  const { command, pytestOptions } = askForNames(own, scriptsOfPackage(readPackageJson(cwd)));
  const verbose = verboseVariables({ command, cwd }, `${builds}.goenv`);
  return { command, cwd, env: withPytestOptions({ ...env, ...verbose }, pytestOptions) };
}

/** The same launch for these tests alone, where the runner has a filter. */
export function narrowed({ command, cwd, env }: Launch, selection: Selection): Launch | undefined {
  const selecting = selectTests(command, selection, scriptsOfPackage(readPackageJson(cwd)));
  return selecting && { command: selecting.command, cwd, env: withPytestOptions(env, selecting.pytestOptions) };
}

function withPytestOptions(env: NodeJS.ProcessEnv, options: string | undefined): NodeJS.ProcessEnv {
  const earlier = env['PYTEST_ADDOPTS'] ?? process.env['PYTEST_ADDOPTS'] ?? '';
  return options === undefined ? env : { ...env, PYTEST_ADDOPTS: `${earlier} ${options}`.trim() };
}

/** A relative program that no checkout can hold, and that is no code under test, is the user's own. */
function locatedProgram(program: string, { request, repository }: Plan, cwd: string): string {
  if (!program.includes('/') || existsSync(path.resolve(cwd, program))) return program;
  const own = path.resolve(request.cwd, program);
  const isTool = isPython(program) || programName(program) === 'pytest' || !isInside(repository.root, own);
  return isTool ? own : program;
}

/** A path into a folder that no checkout has, such as an ignored tool's, stays as it is. */
function intoCheckout(text: string, root: string, checkout: string, topNames: ReadonlySet<string>): string {
  const isCheckedOut = (rest: string): boolean => {
    const top = /^[\\/]([^\\/]*)/.exec(rest)?.[1];
    if (top === undefined) return !/^[\w.-]/.test(rest);
    return top === '' || topNames.has(top) || topNames.has(top.split(/[\s:;'"]/)[0] ?? '');
  };
  const [first = '', ...others] = text.split(root);
  // Where the root is only the end of a longer path, as /app is of /opt/app, another folder is meant.
  return others.reduce(
    (done, rest) => done + (!/[\w.]$/.test(done) && isCheckedOut(rest) ? checkout : root) + rest,
    first,
  );
}
