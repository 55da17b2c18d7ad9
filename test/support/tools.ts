import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import type { TestContext } from 'vitest';
import { ROOT } from './folders';

/** Where `.ci/run` puts the programs that it takes from conda-forge. */
export const TOOLS = process.env.GATEPROOF_TOOLS ?? path.join(ROOT, '.tools');

const onPath = (name: string) => (process.env.PATH ?? '').split(path.delimiter).map((dir) => path.join(dir, name));
const debian = (program: string, packageName = program) => ({
  candidates: onPath(program),
  advice: `apt-get install ${packageName}`,
});
const conda = (folder: string, file: string, packages: string) => ({
  candidates: [path.join(TOOLS, folder, file)],
  advice: `micromamba create -p .tools/${folder} -c conda-forge ${packages}`,
});

const POSTGRES = '/usr/lib/postgresql';

const KNOWN = {
  /** `shellcheck` lies beside it. */
  actionlint: conda('actionlint', 'bin/actionlint', 'actionlint shellcheck'),
  /** It needs Node 22, which comes with code-server. */
  'npm-12': {
    candidates: [path.join(TOOLS, 'npm-12/node_modules/.bin/npm')],
    advice: 'npm install --prefix .tools/npm-12 npm@12',
  },
  bubblewrap: debian('bwrap', 'bubblewrap'),
  /** `rustc` lies beside it. One on PATH may be rustup's, which needs the real HOME. */
  cargo: { candidates: ['/usr/bin/cargo'], advice: 'apt-get install cargo' },
  chromium: debian('chromium'),
  curl: debian('curl'),
  dash: debian('dash'),
  go: conda('go', 'bin/go', 'go-nocgo=1.26'),
  /** A Python that has these clients of services; `alembic` lies beside it. */
  clients: conda('clients', 'bin/python3', 'python=3.12 requests boto3 psycopg alembic'),
  /** PostgreSQL's other programs lie beside it. */
  initdb: {
    candidates: (existsSync(POSTGRES) ? readdirSync(POSTGRES) : []).map(
      (version) => `${POSTGRES}/${version}/bin/initdb`,
    ),
    advice: 'apt-get install postgresql',
  },
  ip: { candidates: [...onPath('ip'), '/usr/sbin/ip'], advice: 'apt-get install iproute2' },
  rclone: debian('rclone'),
  'redis-server': debian('redis-server'),
  jq: debian('jq'),
  lsof: debian('lsof'),
  make: debian('make'),
  openssl: debian('openssl'),
  patch: debian('patch'),
  pkill: debian('pkill', 'procps'),
  prove: debian('prove', 'perl'),
  python3: debian('python3'),
  ruby: debian('ruby'),
  'ansible-playbook': debian('ansible-playbook', 'ansible-core'),
  rsync: debian('rsync'),
  strace: debian('strace'),
  zsh: debian('zsh'),
  'old-bubblewrap': {
    candidates: [path.join(TOOLS, 'old-bubblewrap/usr/bin/bwrap')],
    advice: 'apt-get download bubblewrap=0.8.0-2+deb12u1, and dpkg -x it into .tools/old-bubblewrap',
  },
  /** The prefix that holds bin/node and share/code-server. */
  'code-server': conda('code-server', '.', 'code-server=4.114.0'),
  /** A Python that has pytest and its plugins; `pytest` lies beside it. */
  pytest: conda(
    'python',
    'bin/python3',
    'python=3.12 pip setuptools pytest pytest-cov pytest-rerunfailures pytest-timeout pytest-xdist',
  ),
};

export type Tool = keyof typeof KNOWN;

export function findTool(tool: Tool) {
  return KNOWN[tool].candidates.find((candidate) => existsSync(candidate));
}

/** The tool's path. Where it is absent the test is skipped, and the closing summary says how to get it. */
export function need(context: Pick<TestContext, 'skip'>, tool: Tool): string {
  return findTool(tool) ?? context.skip(`needs ${tool} (${KNOWN[tool].advice})`);
}
