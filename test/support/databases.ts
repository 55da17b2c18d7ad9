// The benchmark loads this too, so it imports nothing of the test runner.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createTcpServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export async function freePort() {
  const server = createTcpServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A certificate that is its own authority. */
export function certificate(folder: string, name = 'localhost') {
  const [cert, key] = [path.join(folder, `${name}.pem`), path.join(folder, `${name}.key`)];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`;
  const rest = ['-addext', `subjectAltName=DNS:${name}`, '-out', cert, '-keyout', key];
  execFileSync('openssl', [...request.split(' '), ...rest], { stdio: 'ignore' });
  return { cert, key };
}

/** A PostgreSQL with a password and TLS, which logs every statement that it runs. */
export async function startPostgres(initdb: string) {
  const folder = mkdtempSync(path.join(tmpdir(), 'test-pg-'));
  const [data, logFile] = [path.join(folder, 'data'), path.join(folder, 'log')];
  const { cert, key } = certificate(folder);
  const env = {
    PGHOST: 'localhost',
    PGPORT: `${await freePort()}`,
    PGUSER: 'postgres',
    PGPASSWORD: 'dummy-Pass-4711',
    PGDATABASE: 'postgres',
  };
  writeFileSync(path.join(folder, 'password'), env.PGPASSWORD);
  chmodSync(folder, 0o755);
  // The server does not run as root.
  const [uid, gid] = ['-u', '-g'].map((flag) =>
    process.getuid?.() === 0 ? Number(execFileSync('id', [flag, 'nobody'])) : undefined,
  );
  if (uid !== undefined) for (const file of [folder, key]) chownSync(file, uid, gid!);
  const asOwner = (program: string, ...args: string[]) =>
    execFileSync(path.join(path.dirname(initdb), program), ['-D', data, ...args], {
      uid,
      gid,
      cwd: folder,
      env: { ...process.env, ...env },
      stdio: 'ignore',
    });
  asOwner('initdb', '-N', '-E', 'UTF8', '--no-locale', '-U', 'postgres', '-A', 'scram-sha-256', '--pwfile', 'password');
  const settings = [
    'fsync=off',
    'autovacuum=off',
    'log_statement=mod',
    'ssl=on',
    `ssl_cert_file=${cert}`,
    `ssl_key_file=${key}`,
  ];
  asOwner('pg_ctl', '-l', logFile, '-o', `-h 127.0.0.1 -k ${folder} -c ${settings.join(' -c ')}`, '-w', 'start');
  const client = (program: string, ...args: string[]) =>
    execFileSync(path.join(path.dirname(initdb), program), args, { env: { ...process.env, ...env }, encoding: 'utf8' });
  const sql = (text: string) => client('psql', '-XAtq', '-v', 'ON_ERROR_STOP=1', '-c', text).trim();
  return {
    env,
    folder,
    sql,
    authority: cert,
    service: `localhost:${env.PGPORT}`,
    log: () => readFileSync(logFile, 'utf8'),
    /** All that it holds, and the traces of what a dump would not show. */
    state: () => [
      client('pg_dump').replace(/^\\(?:un)?restrict .*/gm, ''),
      readFileSync(path.join(data, 'postgresql.auto.conf'), 'utf8'),
      sql(`select string_agg(relfilenode || ':' || reltuples, ' ' order by oid), (select count(*) from pg_replication_slots),
        (select stats_reset from pg_stat_database where datname = 'postgres'), pg_conf_load_time()
        from pg_class where relnamespace = 'public'::regnamespace`),
    ],
    stop: () => {
      asOwner('pg_ctl', '-m', 'immediate', 'stop');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A Redis with a password, on a plain port, a TLS port and a socket. */
export async function startRedis(program: string) {
  const folder = mkdtempSync(path.join(tmpdir(), 'test-redis-'));
  const { cert, key } = certificate(folder);
  const [port, tlsPort, socket, password] = [
    await freePort(),
    await freePort(),
    path.join(folder, 'redis.sock'),
    'dummy-Pass-0815',
  ];
  const settings = {
    port,
    'tls-port': tlsPort,
    'tls-cert-file': cert,
    'tls-key-file': key,
    'tls-auth-clients': 'no',
    bind: '127.0.0.1',
    unixsocket: socket,
    requirepass: password,
    save: '',
    dir: folder,
  };
  const server = spawn(
    program,
    Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]),
    { stdio: 'ignore' },
  );
  const cli = (...args: string[]) =>
    spawnSync('redis-cli', ['-s', socket, ...args], {
      env: { ...process.env, REDISCLI_AUTH: password },
      encoding: 'utf8',
    }).stdout.trim();
  while (server.exitCode === null && !(existsSync(socket) && cli('ping') === 'PONG')) await sleep(20);
  return {
    port,
    tlsPort,
    socket,
    password,
    cli,
    authority: cert,
    service: `localhost:${port}`,
    /** The server's own count of changes. */
    changes: () => Number(/rdb_changes_since_last_save:(\d+)/.exec(cli('info', 'persistence'))![1]),
    stop: () => {
      server.kill('SIGKILL');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
