import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { fingerprint, probeIn, shellCollector, site } from '../../support/collector-site';

const COMMIT = 'git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m';

test.for([
  ['.git', `git init -q; ${COMMIT} one`, `${COMMIT} two; git log --format=%s`, 'two\none\n'],
  [
    'the repository of a linked work tree',
    `git init -q ../deep/main; (cd ../deep/main; ${COMMIT} one; git worktree add -q ../tree); mv ../deep/tree/.git .`,
    `${COMMIT} two; git log --format=%s`,
    'two\none\n',
  ],
  [
    'node_modules',
    'mkdir node_modules; echo old > node_modules/f',
    'echo new >> node_modules/f; cat node_modules/f',
    'old\nnew\n',
  ],
  [
    'a link to a far folder',
    'mkdir -p ../far/away; echo old > ../far/away/f; ln -s ../far/away out',
    'echo new >> out/f; cat out/f',
    'old\nnew\n',
  ],
  [
    'a link to a program',
    'mkdir -p .venv/bin; ln -s /bin/sh .venv/bin/sh',
    '.venv/bin/sh -c "echo ran"; touch .venv/x',
    'ran\n',
  ],
])('without a sandbox, %s works and stays as it is', async ([, prepare, first, printed], context) => {
  const place = site({ 'app/collect.sh': shellCollector(first), 'app/gateproof.json': '{}' });
  execFileSync('sh', ['-ec', prepare], { cwd: place.cwd, env: { ...process.env, ...place.env } });
  const real = () => fingerprint(place.root).filter((line) => !line.startsWith(place.at('tmp')));
  const before = real();
  const { legs } = await probeIn(context, place, 'sentinel', { file: 'collect.sh' });
  expect(legs[0].stdoutTail, legs[0].stderrTail).toBe(printed);
  expect(real()).toEqual(before);
});
