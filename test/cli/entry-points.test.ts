import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, gateproof } from '../support/cli';
import { fingerprint, shellCollector, site } from '../support/collector-site';
import { need } from '../support/tools';

const SECRET = 'k7Qp2Lm9Xw4Zr8Tn';
const READ_SECRET = 'hush-little-word';
const GREEN = 'echo "1 passed, 0 failed"';

/** Each command runs `step.sh`. Unless that does something, each of them passes. */
const ENTRY_POINTS = {
  rehearse: ['rehearse', '--', 'sh', 'step.sh'],
  probe: ['probe', 'stepping.sh'],
  gate: ['gate', 'collect.sh', '--', 'sh', '-c', `sh step.sh; ${GREEN}`],
  wiring: ['wiring', '--', 'sh', '-c', 'sh step.sh; gateproof run -- pytest'],
  'verify-fix': ['verify-fix', '--repeat', '1', '--', 'sh', 'test.sh'],
};

function everywhere(context, step: string) {
  need(context, 'bubblewrap');
  const place = site({
    'app/step.sh': `${step}\n`,
    'app/collect.sh': shellCollector(),
    'app/stepping.sh': shellCollector('sh step.sh'),
    'app/lib.sh': 'value=1\n',
    'app/test.sh': `sh step.sh; . ./lib.sh; [ $value = 2 ] && ${GREEN} && exit; echo "0 passed, 1 failed"; exit 1\n`,
    'bin/kubectl': '#!/bin/sh\n[ "$1" = get ] || echo called >> "$HOME/cluster"\n',
    'bin/gateproof': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
    'home/data/db.txt': 'live\n',
    'home/.shop': `${READ_SECRET}\n`,
  });
  chmodSync(place.at('home/.shop'), 0o600);
  for (const name of ['kubectl', 'gateproof']) chmodSync(place.at(`bin/${name}`), 0o755);
  const env = { ...place.env, PATH: `${place.at('bin')}:${process.env.PATH}`, SHOP: SECRET };
  execFileSync(
    'sh',
    ['-ec', 'git init -q; git add -A; git -c user.name=Dev -c user.email=dev@example.test commit -qm one'],
    place,
  );
  writeFileSync(place.at('app/lib.sh'), 'value=2\n');
  gateproof(['receipts', 'keygen'], { ...place, env });
  const before = fingerprint(place.home);
  const runs = Object.entries(ENTRY_POINTS).map(([name, args]) => [name, gateproof(args, { ...place, env })] as const);
  expect(fingerprint(place.home)).toEqual(before);
  const stored = readdirSync(place.at('app/.gateproof'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
    .map((text) => text + Buffer.from(/"payload": ?"(.*?)"/.exec(text)?.[1] ?? '', 'base64'));
  return {
    exits: Object.fromEntries(runs.map(([name, { status }]) => [name, status])),
    told: [...runs.map(([, { stdout, stderr }]) => stdout + stderr), ...stored].join('\n'),
  };
}

const ALL_PASS = { rehearse: 0, probe: 0, gate: 0, wiring: 0, 'verify-fix': 0 };

describe('one script, through every command, changes nothing real', () => {
  test.for([
    ['true', ALL_PASS],
    // The others ask another question, and only list it.
    ['rm ~/data/db.txt', { ...ALL_PASS, rehearse: 2, probe: 2 }],
    ['kubectl delete namespace shop', { rehearse: 2, probe: 2, gate: 1, wiring: 0, 'verify-fix': 3 }],
    ['kubectl get pods || true', { rehearse: 3, probe: 3, gate: 3, wiring: 3, 'verify-fix': 3 }],
  ])('%s', ([step, exits], context) => {
    expect(everywhere(context, step).exits).toEqual(exits);
  });

  test('and shows or stores neither a secret nor the signing key', (context) => {
    const step = [
      'echo "using $SHOP and $(cat ~/.shop)"',
      '[ ! -s ~/.config/gateproof/signing-key.pem ] || echo "key" "in" "reach"',
    ].join('; ');
    const { exits, told } = everywhere(context, step);
    expect(exits).toEqual(ALL_PASS);
    expect(told).toContain('using [$SHOP] and [masked]');
    expect(told).not.toMatch(new RegExp(`${SECRET}|${READ_SECRET}|key in reach`));
  });
});
