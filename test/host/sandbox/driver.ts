// Runs commands in one sandbox and prints the results, so that a test can do that as another user.
import { readFileSync } from 'node:fs';
import os from 'node:os';
import { withSandbox } from '../../../server/src/host/sandbox/sandbox';

const { request, runs, kernel } = JSON.parse(readFileSync(0, 'utf8'));
if (kernel) os.release = () => kernel;
const defaults = { mode: 'sandbox', sentinelConsent: false, folders: [process.cwd()] };

void withSandbox({ ...defaults, ...request, seeds: () => new Map(request.seeds) }, async (sandbox) => {
  const results = [];
  for (const { script, input, env, mayRepeat = true, read, ...rest } of runs) {
    let repeats = 0;
    const result = await sandbox.run({
      command: ['bash', '-c', script],
      cwd: process.cwd(),
      timeoutMs: 30_000,
      env: { ...process.env, ...env },
      input: input && Buffer.from(input),
      onRepeat: mayRepeat ? () => repeats++ : undefined,
      ...rest,
    });
    const text = (change, side) => result.contentOf(change, side)?.subarray(0, 100).toString();
    const changes = result.changes.map((change) => ({
      ...change,
      was: text(change, 'before'),
      is: text(change, 'after'),
    }));
    results.push({
      ...result,
      changes,
      repeats,
      read: read && readFileSync(sandbox.pathOutside(read, 'follow'), 'utf8'),
    });
  }
  console.log(JSON.stringify(results));
});
