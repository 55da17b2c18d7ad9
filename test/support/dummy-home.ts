import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';

// Every test file, and all that it starts, gets a HOME of its own.
const home = realpathSync(mkdtempSync(path.join(tmpdir(), 'test-home-')));
process.env.HOME = home;
process.env.USERPROFILE = home;
for (const name of Object.keys(process.env)) {
  if (/^(XDG_\w+_HOME|GIT_\w+|VIRTUAL_ENV|FORCE_COLOR|npm_config_cache)$/.test(name)) delete process.env[name];
}
afterAll(() => rmSync(home, { recursive: true, force: true }));
