import path from 'node:path';
import { Readable } from 'node:stream';
import { traceLinks } from '../../files/links';
import { removeTree } from '../../files/temporary';
import { runProcess } from '../../process/run-process';
import { Differences } from '../changes/differences';
import { hiddenKeys } from '../hidden-keys';
import type { OpenSandbox, Sandbox, SandboxRequest } from '../request';
import { Copies, pathOfCopy } from './copies';
import { redirectedEnvironment } from './environment';
import { planCopies } from './plan';

/** Runs commands with the user's own rights, in a copy of their folder. It needs nothing of Linux. */
export async function openSentinel(request: SandboxRequest, folder: string): Promise<OpenSandbox> {
  const { folders, signal } = request;
  const root = path.join(folder, 'copies');
  const pathInside = (file: string): string => pathOfCopy(root, file);
  const follow = (file: string): string => traceLinks(pathInside(file)).real;
  const seeds = request.seeds?.({ mode: 'sentinel', pathInside }) ?? new Map();
  const layout = await planCopies({ folders, seeds, hidden: hiddenKeys(folders), pathInside }, signal);
  const copies = new Copies(root, layout, signal);

  const run: Sandbox['run'] = async (command) => {
    await copies.restore();
    if (command.startsWithout !== undefined) removeTree(pathInside(command.startsWithout));
    await command.onReady?.();
    const cwd = pathInside(command.cwd);
    const env = { ...redirectedEnvironment(command.env ?? process.env, layout, pathInside), PWD: cwd };
    const waiting = { sparePipe: true, waitForGroup: true, privateFolder: root };
    const input = command.input && Readable.from([command.input]);
    const result = await runProcess({ ...command, ...waiting, cwd, env, input, signal });
    const differences = new Differences(signal);
    await differences.tolerating(() => copies.compare(differences));
    const found = await differences.result(() => false);
    const unobserved = { requests: [], calls: [], hitWriteLimit: false };
    return { ...result, ...found, ...unobserved, faults: differences.faults, started: true };
  };
  return {
    mode: 'sentinel',
    seeds,
    copies: layout,
    pathInside,
    pathOutside: (file, how) => (how ? follow(file) : path.join(follow(path.dirname(file)), path.basename(file))),
    run,
    close: () => Promise.resolve(),
  };
}
