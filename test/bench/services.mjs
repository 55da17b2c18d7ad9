import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createRequire } from 'node:module';
import { atMost, CLI, gateproof, medians, ms, peakMegabytes, ratio, timed } from './measure.mjs';
import { loadSource } from '../../scripts/load-source.mjs';

const POSTGRES = '/usr/lib/postgresql';
const SERVER = `
const megabyte = Buffer.alloc(1e6);
const server = require('node:http').createServer(({ url }, response) => {
  if (url !== '/large') return response.end('[]');
  require('node:stream').Readable.from(Array(500).fill(megabyte)).pipe(response);
}).listen(0, '127.0.0.1', () => console.log(server.address().port));`;

// Each prints how long its loop took, so that starting a sandbox is not counted twice.
const timing = (prepare, step) => `(async () => {
  ${prepare}
  const started = performance.now();
  for (let n = 0; n < 1000; n++) ${step};
  console.log(performance.now() - started);
  process.exit();
})()`;

/** `BENCH_BEFORE` may name the cli.js of a build without services, to compare with. */
export async function services(_peers, cwd) {
  const { startPostgres } = await loadSource("export * from './test/support/databases';");
  const database = await startPostgres(`${POSTGRES}/${readdirSync(POSTGRES).at(-1)}/bin/initdb`);
  const server = spawn(process.execPath, ['-e', SERVER]);
  try {
    const api = `localhost:${Number((await once(server.stdout, 'data'))[0])}`;
    return [...startUp(api, cwd), ...throughput(api, database, cwd)];
  } finally {
    server.kill();
    database.stop();
  }
}

function startUp(api, cwd) {
  const before = process.env.BENCH_BEFORE;
  const rehearsal =
    (cli, ...flags) =>
    () =>
      timed([process.execPath, cli, 'rehearse', '--no-record', ...flags, '--', 'true'], { cwd });
  const [node, plain, reading, earlier] = medians(21, [
    () => timed([process.execPath, '-e', '0']),
    rehearsal(CLI),
    rehearsal(CLI, '--read', api),
    ...(before ? [rehearsal(before)] : []),
  ]);
  return [
    ...(before ? [ratio('A rehearsal that uses no service, over a build without services', plain, earlier, 1.05)] : []),
    ratio('What `--read` adds to a rehearsal, over `node -e 0`', reading - plain, node, 4),
  ];
}

function throughput(api, database, cwd) {
  const env = { ...process.env, ...database.env };
  const compare = (work, service, script) => {
    writeFileSync(path.join(cwd, 'loop.cjs'), script);
    const command = [process.execPath, 'loop.cjs'];
    const output = ([program, ...args]) => spawnSync(program, args, { cwd, env, encoding: 'utf8' }).stdout;
    const rehearsed = () => {
      const [rehearsal] = JSON.parse(
        output(gateproof('rehearse', '--no-record', '--format', 'json', '--read', service, '--', ...command)),
      ).rehearsals;
      if (rehearsal.verdict !== 'admitted') throw new Error(`${work}: ${rehearsal.reason}`);
      return Number(rehearsal.runs[0].stdoutTail);
    };
    return ratio(work, ...medians(7, [rehearsed, () => Number(output(command))]), 2.5);
  };
  const pg = JSON.stringify(createRequire(import.meta.url).resolve('pg'));
  database.sql(
    "create table orders as select id, 'x' as note from generate_series(1, 1000) id; alter table orders add primary key (id)",
  );
  const download = gateproof(
    'rehearse',
    '--no-record',
    '--read',
    api,
    '--',
    'curl',
    '-fsS',
    '-o',
    '/dev/null',
    `http://${api}/large`,
  );
  const took = timed(download, { cwd });
  return [
    compare(
      "1,000 requests in a row with Node's `fetch`, over direct ones",
      api,
      timing('', `await (await fetch('http://${api}/' + n)).text()`),
    ),
    compare(
      '1,000 small queries with node-postgres, over direct ones',
      database.service,
      timing(
        `const db = new (require(${pg}).Client)(); await db.connect();`,
        "await db.query('select note from orders where id = ' + n)",
      ),
    ),
    atMost('Peak memory while a rehearsal downloads 500 MB', ms(took), peakMegabytes(download, cwd), 200, ' MB'),
  ];
}
