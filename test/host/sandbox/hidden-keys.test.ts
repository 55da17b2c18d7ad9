import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { probeCollector } from '../../../server/src/app/collector/probe-collector';
import { Keys } from '../../../server/src/lsp/evidence/keys';
import { gateproof } from '../../support/cli';
import { enter, shellCollector, site } from '../../support/collector-site';
import { need } from '../../support/tools';
import { BOTH_USERS, IS_ROOT, machine, withMounts } from './ways';

const FOLDER = '.config/gateproof';
const FILES = { [`${FOLDER}/signing-key.pem`]: 'PRIVATE', [`${FOLDER}/signing-key.pem.pub`]: 'public', 'sub/x': '' };

describe.for(BOTH_USERS)('as $user', (way) => {
  test('the default key is empty under every name, and removing it is still a change', async (context) => {
    const prepare = `echo PRIVATE > vault; ln -s ../../vault ${FOLDER}/old.pem; ln ${FOLDER}/signing-key.pem sub/hard`;
    const runs = [
      `cat ${FOLDER}/* vault sub/hard`,
      'mv .config moved; cat moved/*/signing-key.pem',
      `rm ${FOLDER}/s*.pem`,
    ];
    expect(await machine(context, way, FILES, prepare).run(runs)).toMatchObject([
      { exitCode: 0, stdoutTail: 'public', changes: [] },
      { exitCode: 0, stdoutTail: '' },
      { summary: [`removed ${FOLDER}/signing-key.pem`] },
    ]);
  });

  test('a set-up cannot move the key into sight', async (context) => {
    const runs = [{ network: true, script: 'mv .config moved' }, 'cat moved/gateproof/*'];
    expect((await machine(context, way, FILES).run(runs))[1].stdoutTail).toBe('public');
  });

  test.runIf(IS_ROOT)('nor does another mount show it', async (context) => {
    const place = machine(context, way, { ...FILES, 'again/x': '', single: '' });
    const mounts = `mount --bind -o ro .config again; mount --bind ${FOLDER}/signing-key.pem single`;
    const [result] = await place.run(['cat again/gateproof/* single'], {}, withMounts(mounts, place.at('bin')));
    expect(result).toMatchObject({ exitCode: 0, stdoutTail: 'public' });
  });
});

const SHOWS = 'echo "key has $(wc -c < "$HOME/team.pem") bytes" >&2';

function withNamedKey() {
  const place = site({ 'app/collect.sh': shellCollector(SHOWS) });
  expect(gateproof(['receipts', 'keygen', '--key', place.at('home/team.pem')], place).status).toBe(0);
  return place;
}

test.for([
  ['rehearse', '--', 'sh', '-c', SHOWS],
  ['probe', 'collect.sh'],
  ['gate', 'collect.sh', '--', 'sh', '-c', SHOWS],
])('%s hides a --key, even when it signs nothing', ([command, ...args], context) => {
  need(context, 'bubblewrap');
  const place = withNamedKey();
  symlinkSync('../home/team.pem', place.at('app/link.pem'));
  const { stdout } = gateproof([command, '--format', 'json', '--key', 'link.pem', ...args], place);
  expect(new Set(stdout.match(/key has \d+ bytes/g))).toEqual(new Set(['key has 0 bytes']));
});

test("the editor's key setting hides that key, and no other file", async (context) => {
  need(context, 'bubblewrap');
  const place = withNamedKey();
  enter(place);
  const said = async () => (await probeCollector({ file: 'collect.sh', cwd: place.cwd })).legs[0].stderrTail;
  expect(await said()).toBe(`key has ${readFileSync(place.at('home/team.pem')).length} bytes\n`);
  expect(new Keys(place.at('home/team.pem')).file).toBeDefined();
  expect(await said()).toBe('key has 0 bytes\n');
});

test('sentinel mode copies no key', () => {
  const place = site({ 'app/collect.sh': shellCollector('wc -c < keys/team.pem >&2') });
  mkdirSync(place.at('app/keys'));
  gateproof(['receipts', 'keygen', '--key', 'keys/team.pem'], place);
  const args = ['probe', 'collect.sh', '--mode=sentinel', '--format=json', '--key=keys/team.pem'];
  expect(gateproof(args, place).json.subjects[0].legs[0].stderrTail.trim()).toBe('0');
});
