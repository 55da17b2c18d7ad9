import { mkdirSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isPython } from '../../engine/fix/ask-for-names';
import { fingerprintText, type Fingerprint } from '../../engine/fix/environment';
import type { Selection } from '../../engine/fix/hunks/select-tests';
import { listed } from '../../engine/fix/test-ids';
import type { Masker } from '../../engine/run/mask/masker';
import { sha256 } from '../../engine/text/digest';
import { linkGoCache } from '../../host/checkout/build-folders';
import { checkOut, switchTo } from '../../host/checkout/checkout';
import { provideDependencies, setDependenciesAside, type Dependencies } from '../../host/checkout/dependencies';
import { readEnvironment, type Environment } from '../../host/checkout/fingerprint';
import { installPythonGuard, readGuardFindings } from '../../host/checkout/python-guard';
import { emptyFolder, saveState, type SavedState } from '../../host/checkout/saved-state';
import { withSandbox, type Sandbox, type SandboxRequest } from '../../host/sandbox/sandbox';
import { launchIn, narrowed, type Folders, type Launch } from './launch';
import type { Plan } from './plan';
import { askProgram, closedPortIn, runSetup, runTests, type RunChoices, type Runner, type TestRun } from './run-tests';
import { placeTests, type Side } from './sides';

/** A side that is checked out, after its setup. */
type Prepared = { readonly side: Side } & ({ readonly failedSetup: TestRun } | Ready);

interface Ready {
  readonly launch: Launch;
  readonly environment: Environment;
  readonly state: SavedState;
}

interface HeldSandbox {
  readonly sandbox: Sandbox;
  readonly close: () => Promise<void>;
}

// These install before they run anything.
const INSTALLERS = /^(uv|poetry|pdm|pipenv|hatch|rye|pip3?|ci|install)$/;

/**
 * Runs the tests of one side after another. Every side gets the same path, so that test ids which hold a path can be
 * compared. The checkout takes real writes, in a sandbox too, and is put back to its state after the setup for each run.
 */
export class Checkouts {
  /** By the side's name. A side whose setup failed has none. */
  readonly fingerprints = new Map<string, Fingerprint>();
  private readonly folders: Folders & { readonly side: string; readonly pythonGuard: string };
  private readonly dependencies: Dependencies;
  private prepared: Prepared | undefined;
  private held: HeldSandbox | undefined;

  /** `folder` is temporary. It also keeps each run's files, out of the tests' reach. */
  constructor(
    private readonly plan: Plan,
    private readonly folder: string,
    private readonly mask: Masker,
  ) {
    const { request, repository } = plan;
    const side = path.join(folder, 'checkout');
    const name = path.basename(repository.root) || 'project';
    this.folders = {
      side,
      checkout: path.join(side, name),
      temporary: path.join(side, name === 'tmp' ? 'temp' : 'tmp'),
      builds: path.join(side, `${name}-builds`),
      goCache: request.isolate !== false && plan.languages.has('go') ? path.join(folder, 'go-cache') : undefined,
      pythonGuard: path.join(folder, 'python-guard'),
    };
    for (const shared of [side, this.folders.pythonGuard]) mkdirSync(shared);
    if (this.folders.goCache !== undefined) linkGoCache(this.folders.goCache);
    const words = request.command.flatMap((word) => word.split(/\s/)).map((word) => path.basename(word));
    this.dependencies = {
      workTree: repository.root,
      checkout: this.folders.checkout,
      folders: plan.dependencyFolders,
      copy: request.setup !== undefined || words.some((word) => INSTALLERS.test(word)),
      spare: path.join(folder, 'dependencies'),
      signal: request.signal,
    };
  }

  async run(side: Side, choices: RunChoices = { name: side.name }): Promise<TestRun> {
    // The sandbox starts a run again once it has learnt of a service. The first try may have spoilt the checkout.
    const restored: boolean[] = [];
    const run = await this.runOnce(side, choices, (worked) => restored.push(worked));
    return restored.includes(false) && !run.obstacle ? this.runOnce(side, choices) : run;
  }

  /** Runs these tests once more, or all where the runner has no filter, to see whether they meet a closed port. */
  async closedPort(side: Side, selection: Selection | undefined): Promise<TestRun['obstacle']> {
    const { isolate, onProgress } = this.plan.request;
    const prepared = isolate === false ? undefined : await this.prepare(side, 'failing-alone');
    if (!prepared || 'failedSetup' in prepared) return undefined;
    const { launch, state } = prepared;
    onProgress?.('Running the tests: failing-alone');
    return closedPortIn(await this.runner(), (selection && narrowed(launch, selection)) ?? launch, state.restore);
  }

  /** Ends the sandbox, and with it all that a setup wrote outside the checkout. */
  async close(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    await held?.close();
  }

  private async runOnce(side: Side, choices: RunChoices, onRestore?: (worked: boolean) => void): Promise<TestRun> {
    const { request, repository, codeChanges } = this.plan;
    const prepared = await this.prepare(side, choices.name);
    if ('failedSetup' in prepared) return prepared.failedSetup;
    const { launch, environment, state } = prepared;
    const { checkout, pythonGuard } = this.folders;
    request.onProgress?.(`Running the tests: ${choices.name}`);
    const changed = codeChanges.map((file) => file.path);
    await installPythonGuard({ folder: pythonGuard, workTree: repository.root, checkout, changed });
    const restore = (): boolean => {
      const worked = state.restore();
      onRestore?.(worked);
      return worked;
    };
    const run = await runTests(await this.runner(), launch, choices, { ...state, restore });
    const fingerprint = fingerprintText(environment.fingerprint);
    const file = path.join(this.folder, `${choices.name}.json`);
    await writeFile(file, fingerprint);
    const ranPython = ['pytest', 'unittest'].includes(run.classification.runner) || request.command.some(isPython);
    return {
      ...run,
      files: { ...run.files, env_sha256: sha256(fingerprint) },
      outputs: [...run.outputs, { file, type: 'json' }],
      obstacle: strayImports(pythonGuard, ranPython && environment.pythonSeesWorkTree) ?? run.obstacle,
    };
  }

  private async prepare(side: Side, runName: string): Promise<Prepared> {
    const { setup, signal } = this.plan.request;
    const last = this.prepared;
    if (last && 'state' in last && last.state.restore()) {
      if (last.side === side) return last;
      // A setup may build or install the code, so it must see each version of it.
      if (setup === undefined && last.side.name === side.name) {
        await switchTo({ cwd: this.folders.checkout, signal }, side.commit);
        return (this.prepared = { ...last, side, state: saveState(this.folders.side) });
      }
      await setDependenciesAside(this.dependencies);
    }
    if (setup !== undefined) await this.close();
    return (this.prepared = await this.prepareAnew(side, runName));
  }

  private async prepareAnew(side: Side, runName: string): Promise<Prepared> {
    const { plan, folders } = this;
    const { request, repository, languages } = plan;
    const { checkout } = folders;
    const runner = await this.runner();
    request.onProgress?.(`Checking out ${side.name}`);
    emptyFolder(folders.side);
    await mkdir(folders.temporary);
    await checkOut(repository.call, side.commit, checkout);
    await placeTests(plan, side, checkout);
    await mkdir(path.join(checkout, repository.folder), { recursive: true });
    await provideDependencies(this.dependencies);
    if (request.setup !== undefined) {
      request.onProgress?.(`Setting up ${side.name}`);
      const failedSetup = await runSetup(runner, launchIn(plan, folders), runName, request.setup);
      if (failedSetup) return { side, failedSetup };
    }
    const launch = launchIn(plan, folders);
    const state = saveState(folders.side);
    const ask = (command: readonly string[]): Promise<string> => askProgram(runner, { ...launch, command });
    const environment = await readEnvironment({ ...launch, workTree: repository.root, checkout, languages, ask });
    if (runName === side.name) this.fingerprints.set(side.name, environment.fingerprint);
    const pythonPath = [folders.pythonGuard, launch.env['PYTHONPATH']].filter(Boolean).join(path.delimiter);
    const env = languages.has('python') ? { ...launch.env, PYTHONPATH: pythonPath } : launch.env;
    return { side, launch: { ...launch, env }, environment, state };
  }

  private async runner(): Promise<Runner> {
    const { request, repository } = this.plan;
    const { side, pythonGuard, goCache } = this.folders;
    if (request.isolate !== false) {
      this.held ??= await holdSandbox({
        mode: 'sandbox',
        sentinelConsent: false,
        folders: [repository.root],
        builds: true,
        shared: [side, pythonGuard, goCache].filter((folder) => folder !== undefined),
        signal: request.signal,
      });
    }
    return { request, place: this.held?.sandbox ?? 'real-machine', folder: this.folder, mask: this.mask };
  }
}

/** A sandbox that stays open until it is closed, since how many runs it serves depends on their results. */
function holdSandbox(request: SandboxRequest): Promise<HeldSandbox> {
  return new Promise((resolve, reject) => {
    const ended: Promise<void> = withSandbox(
      request,
      (sandbox) => new Promise<void>((release) => resolve({ sandbox, close: () => (release(), ended) })),
    );
    ended.catch(reject);
  });
}

function strayImports(guard: string, neededGuard: boolean): TestRun['obstacle'] {
  const { loaded, strays } = readGuardFindings(guard);
  if (strays.length > 0) {
    return { reason: 'outside-checkout', detail: `The tests imported ${listed(strays)}, and not the checkout's copy.` };
  }
  if (loaded || !neededGuard) return undefined;
  const detail = 'An editable install leads to the work tree, and the command drops the PYTHONPATH that redirects it.';
  return { reason: 'outside-checkout', detail };
}
