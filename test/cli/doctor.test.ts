import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gateproof } from '../support/cli';
import { pathWithOnly, site } from '../support/collector-site';
import { ROOT } from '../support/folders';
import { withoutCapabilities } from '../support/restricted-bubblewrap';
import { need } from '../support/tools';

function checksWith(place, env: Record<string, string>) {
  const { checks } = gateproof(['doctor', '--format', 'json'], { ...place, env: { ...place.env, ...env } }).json;
  return Object.fromEntries(checks.map((check) => [check.topic, check]));
}

test('where user namespaces are blocked, it gives the remedy for Ubuntu, GitHub and Docker', () => {
  const place = site();
  const PATH = pathWithOnly(place);
  const blocked = '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n';
  writeFileSync(`${PATH}/bwrap`, blocked, { mode: 0o755 });
  expect(checksWith(place, { PATH }).mode).toMatchObject({
    state: 'limited',
    detail: expect.stringContaining('setting up uid map: Permission denied. Nothing can be rehearsed.'),
    remedy: expect.stringMatching(/Ubuntu 24\.04 .* GitHub's runners.*userns=0.*Docker.*seccomp=unconfined/),
  });
});

test('it says whether rehearsals work, and what they lack', (context) => {
  const place = site();
  const PATH = pathWithOnly(place);
  symlinkSync(need(context, 'old-bubblewrap'), `${PATH}/bwrap`);
  expect(checksWith(place, { PATH }).rehearsals).toMatchObject({
    state: 'limited',
    remedy: expect.stringContaining('strace'),
  });
  symlinkSync(need(context, 'strace'), `${PATH}/strace`);
  expect(checksWith(place, { PATH }).rehearsals.state).toBe('ok');
});

test("where bubblewrap's children may not mount, nothing runs, and it names the AppArmor profile", (context) => {
  const place = site();
  const PATH = pathWithOnly(place);
  writeFileSync(`${PATH}/bwrap`, `#!/bin/sh\n${withoutCapabilities(need(context, 'bubblewrap'))}`, { mode: 0o755 });
  expect(checksWith(place, { PATH }).mode).toMatchObject({
    state: 'limited',
    detail: expect.stringContaining('no overlay can be mounted'),
    remedy: expect.stringContaining('apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict'),
  });
});

test('on macOS, a rehearsal offers the dev container that the package ships', () => {
  const place = site({ 'as-macos.cjs': "Object.defineProperty(process, 'platform', { value: 'darwin' });" });
  const env = { ...place.env, NODE_OPTIONS: `--require ${place.at('as-macos.cjs')}` };
  const [{ reason, detail }] = gateproof(['rehearse', '--format', 'json', '--', 'true'], { ...place, env }).json
    .rehearsals;
  expect([reason, detail]).toEqual(['sandbox-failed', expect.stringContaining("with Linux's tools")]);
  const folder = path.resolve(place.cwd, /copy (\S+) into/.exec(detail)[1]);
  const { build } = JSON.parse(readFileSync(`${folder}/devcontainer.json`, 'utf8'));
  expect(readFileSync(`${folder}/${build.dockerfile}`, 'utf8')).toContain('bubblewrap strace');
  expect(JSON.parse(readFileSync(`${ROOT}/package.json`, 'utf8')).files).toContain(path.relative(ROOT, folder));
});
