import path from 'node:path';
import { expect, test } from 'vitest';
import { filesNamedBy } from '../../../server/src/app/rehearse/named-files';
import { scratch } from '../../support/folders';

test('a rehearsal rests on the scripts that its command reaches, and on no data', () => {
  const reached = {
    'package.json': '{ "scripts": { "deploy": "bash bin/deploy.sh" } }',
    'bin/deploy.sh': '. "$HERE/lib/common.sh"\npython3 "$(dirname "$0")/sync.py" ./hosts.txt\nnode tidy.cjs',
    'bin/lib/common.sh': '. bin/deploy.sh',
    'bin/sync.py': 'import os, store\nfrom steps import upload',
    'bin/store.py': '',
    'bin/steps/upload.py': 'from . import paths',
    'bin/steps/paths.py': '',
    'tidy.cjs': "require('./rules'); read('./hosts.txt');",
    'rules/index.js': '',
  };
  const cwd = scratch({ ...reached, 'hosts.txt': '', 'bin/other.sh': '' });
  const files = filesNamedBy([['npm', 'run', 'deploy']], cwd).map((file) => path.relative(cwd, file.path));
  expect(files.filter((file) => !file.startsWith('..')).sort()).toEqual(Object.keys(reached).sort());
});
