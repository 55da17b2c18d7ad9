import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { IS_ROOT, machine, ORDINARY, ROOT } from './ways';

const CALLS = {
  changes: [
    'git push origin main',
    'git -C repo -c a.b=status push',
    'git push -o -n origin',
    'kubectl -n get delete pod web',
    'kubectl delete pod history',
    'kubectl apply --dry-run=none -f x',
    'kubectl exec web -- migrate --dry-run',
    'kubectl rollout restart deploy/status',
    'helm upgrade --install app repo/app --version 1.2.3',
    'systemctl --user restart status',
    'service status stop',
    'docker restart logs',
    'docker run tool prune --dry-run --help',
    'docker compose -f x.yml up -d',
    'ssh -p 22 web.invalid rm x',
    'ssh web.invalid deploy.sh --version 3',
    'ssh web.invalid "ls; rm x"',
    'ssh web.invalid "cat x > y"',
    'scp x web.invalid:/srv',
    'crontab jobs',
    'mysql -e "delete from orders"',
    'mail -s ls dummy@example.invalid',
  ],
  reads: [
    'git push --dry-run',
    'kubectl -o json get pods',
    'kubectl apply --dry-run=server -f x',
    'kubectl rollout status deploy/delete',
    'systemctl is-active restart',
    'service restart status',
    'docker image ls',
    'docker compose up --dry-run',
    'ssh web.invalid "df -h"',
    'ssh web.invalid rsync --server -vnlogDtpre.iLsfxCIvu . /x',
    'scp web.invalid:/srv/x .',
  ],
  unknown: [
    'kubectl some-plugin get',
    'kubectl --new-option get delete pod',
    'docker context use ls',
    'mysql -e "select last_update from orders"',
    'mysql shop',
    'sudo -n true',
  ],
  nothing: [
    'git status',
    'git commit -m push',
    'git stash push',
    'kubectl --help',
    'kubectl delete --help',
    'helm template --version 1 x',
    'docker -v',
    'ssh -V',
    'scp a ./b:c',
    'crontab -l',
    'terraform apply',
    'psql -f delete.sql',
    'curl -X DELETE https://shop.invalid/',
  ],
};

const NAMES = 'git kubectl helm docker systemctl service ssh scp crontab mysql mysqld mail sudo terraform psql curl';
const dummies = (folder: string, names = NAMES) => `mkdir -p ${folder}; for name in ${names}; do
  printf '#!/bin/sh\\necho real %s\\n' $name > ${folder}/$name; chmod +x ${folder}/$name; done\n`;

/** Every name on the inherited PATH leads to a dummy that says it ran, so that no real program is asked for anything. */
function withDummies(context, prepare = '', names = NAMES) {
  const place = machine(context, ORDINARY, {}, dummies('../bin', names) + prepare);
  const PATH = `${place.at('bin')}:/usr/bin:/bin`;
  const run = (...runs) =>
    place.run(
      runs
        .map((each) => (typeof each === 'string' ? { script: each } : each))
        .map((each) => ({ recordCalls: true, ...each, env: { PATH, ...each.env } })),
    );
  return { at: place.at, PATH, run };
}

test('each call is told apart by the position of its verb', async (context) => {
  const lines = Object.entries(CALLS).flatMap(([effect, scripts]) => scripts.map((script) => [script, effect]));
  const results = await withDummies(context).run(...lines.map(([script]) => script));
  expect(results.map(({ calls }, index) => [lines[index][0], calls[0]?.effect ?? 'nothing'])).toEqual(lines);
  const ofKind = (effect: string) => results.filter((_, index) => lines[index][1] === effect);
  expect(ofKind('changes').filter(({ stdoutTail, exitCode }) => stdoutTail || exitCode)).toEqual([]);
  expect(ofKind('nothing').filter(({ stdoutTail }) => !stdoutTail.startsWith('real'))).toEqual([]);
});

test('a mock in the project or put first on PATH is used as it is, and what is not installed stays so', async (context) => {
  const prepare = dummies('project/mocks', 'kubectl') + dummies('mocks', 'kubectl');
  const { at, PATH, run } = withDummies(context, prepare, 'kubectl');
  const script = 'kubectl delete pod web';
  const mocked = { calls: [], stdoutTail: 'real kubectl\n' };
  expect(
    await run(
      { script, cwd: at('home/project'), env: { PATH: `/usr/nothing:${at('home/project/mocks')}:${PATH}` } },
      { script, env: { PATH: `${at('home/mocks')}:${PATH}` } },
      { script, env: { PATH: `${at('home/empty')}:${PATH}` } },
      'command -v podman || command -v oc',
    ),
  ).toMatchObject([mocked, mocked, { calls: [{ effect: 'changes' }] }, { exitCode: 1 }]);
});

test("the real program runs for a named service, and for the command's own server", async (context) => {
  const [read, connect] = [{ read: ['/dummy/docker.sock'] }, { connect: ['/dummy/docker.sock'] }];
  const real = { calls: [], stdoutTail: expect.stringContaining('real') };
  const held = { calls: [{ effect: 'changes' }], stdoutTail: '' };
  expect(
    await withDummies(context).run(
      { script: 'docker ps', services: read },
      { script: 'docker rm web', services: read },
      { script: 'docker rm web', services: connect },
      { script: 'systemctl stop web', services: connect },
      'mysqld >/dev/null; until [ -d /dev/gateproof/served/mysql ]; do :; done; mysql -e "drop table a"',
    ),
  ).toMatchObject([real, held, real, held, real]);
});

test.runIf(IS_ROOT)("root's sudo changes the user, whose calls are recorded too", async (context) => {
  const place = machine(context, ROOT, {}, dummies('../bin', 'sudo kubectl'));
  chmodSync(place.at(''), 0o755);
  const script = 'sudo -u nobody id -un; sudo -u nobody kubectl delete pod web';
  const [result] = await place.run([{ script, recordCalls: true, env: { PATH: `${place.at('bin')}:/usr/bin` } }]);
  expect(result).toMatchObject({ stdoutTail: 'nobody\n', calls: [{ effect: 'changes' }] });
});

test('a push to a folder on this machine is made, and shows as changed files', async (context) => {
  const prepare = `git init -q --bare remote; git init -q -b main repo; cd repo; git remote add origin ../remote
    git -c user.name=Dummy -c user.email=dummy@example.invalid commit -q --allow-empty -m first`;
  const run = { script: 'git -C repo push -q origin main', recordCalls: true };
  const [result] = await machine(context, ORDINARY, {}, prepare).run([run]);
  expect(result).toMatchObject({ calls: [], summary: expect.arrayContaining(['created remote/refs/heads/main']) });
});

test('a call keeps its words, and only a run that asks has stand-ins', async (context) => {
  const script = `sudo -u app kubectl delete '' $'a\\nb'`;
  const [recorded, plain] = await withDummies(context).run({ script }, { script: 'echo $PATH', recordCalls: false });
  expect(recorded.calls[1]).toEqual({
    command: ['kubectl', 'delete', '', 'a\nb'],
    effect: 'changes',
  });
  expect(plain).toMatchObject({ calls: [], stdoutTail: expect.not.stringContaining('/dev/') });
});
