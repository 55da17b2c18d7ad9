import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import pg from 'pg';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { int16, int32, message } from '../../../server/src/engine/services/postgres/frames';
import { ROOT } from '../../support/folders';
import { listen, rehearse, startPostgres } from '../../support/services';
import { findTool, need } from '../../support/tools';
import { gatewayTo } from './gateway-to';

const SCHEMA = `
create table orders (id serial primary key, note text);
insert into orders (note) select 'x' from generate_series(1, 100);
select lo_from_bytea(4242, 'kept');
create extension dblink; create extension citext; create extension unaccent; create extension pg_trgm;
create extension file_fdw; create server files foreign data wrapper file_fdw;
create foreign table piped (line text) server files options (program 'touch copied');
create function plain(regdictionary, text) returns text immutable language c as '$libdir/unaccent', 'unaccent_dict';
create function renamed(oid) returns int immutable language internal as 'be_lo_unlink';
create function remote(text, text) returns text stable language c as '$libdir/dblink', 'dblink_exec';
create function built(text) returns int stable language plpgsql as $$ declare n int; begin execute $1 into n; return n; end $$;
create function spelled() returns int stable language plpgsql as $$ declare n int; begin execute 'select count(*) from orders where note = ''x''' into n; return n; end $$;
create function smuggled() returns setof int stable language plpgsql as $$ begin return query execute $a$select unlink()$a$; end $$;
create type span as range (subtype = float8);
create function purge() returns void language sql as 'delete from orders';
create function total() returns bigint language plpgsql as $$ declare n bigint; begin n := count(*) from orders; return n; end $$;
create function tidy(dry boolean) returns int language plpgsql as $$ begin if dry then return 1; end if; delete from orders; return 2; end $$;
create function quietly(dry boolean) returns void language plpgsql as $$ begin perform tidy(dry); exception when others then null; end $$;
create function unlink() returns int language sql begin atomic select lo_unlink(4242); end;
create function lies() returns int stable language plpgsql as $$ begin return unlink(); end $$;
create function run(text) returns void language plpgsql as $$ begin execute $1; end $$;
create function unlinked(orders) returns int language sql return lo_unlink(4242);
create function joined(int, int) returns int language sql return lo_unlink(4242);
create function ping(n int) returns int language plpgsql as $$ begin if n > 0 then return pong(n - 1); end if; return unlink(); end $$;
create function pong(n int) returns int language plpgsql as $$ begin return ping(n); end $$;
create operator <+> (leftarg = int, rightarg = int, function = joined);
create aggregate folded(int) (sfunc = joined, stype = int, initcond = 0);
create domain checked as int check (joined(value, 1) > 0);
create procedure sweep() language plpgsql as $$ begin commit; set transaction read write; delete from orders; end $$;
create view notes as select note from orders;
create view trap as select unlink();
create table alembic_version (version_num varchar(32) primary key);`;

const STATEMENTS = {
  sent: [
    'select count(*), now(), random(), total() from notes',
    "with a as (select 'delete from orders'::citext as last_update) select a.last_update = 'é' from a",
    'select tidy(true)',
    'select * from orders order by id limit 1 for update skip locked',
    'explain delete from orders',
    'explain analyze select 1',
    'select pg_try_advisory_lock(1), pg_advisory_unlock_all()',
    "select set_config('app.user', 'ann', false), pg_total_relation_size('orders')",
    'select * from pg_stat_activity, pg_locks, information_schema.tables limit 1',
    'do $$ begin raise notice $a$%$a$, total(); end $$',
    'create table if not exists orders (id int)',
    'show transaction_read_only',
    "select unaccent('é'), similarity('a', 'b'), 'a' % 'b', plain('unaccent', 'é'), span(1, 2), spelled()",
  ],
  held: [
    'delete from orders',
    "insert into orders (note) values ('new') returning id",
    'with gone as (delete from orders returning *) select * from gone',
    'explain analyze update orders set note = null',
    'select * into copied from orders',
    'create table if not exists fresh (id int)',
    'truncate orders',
    'select purge()',
    'select tidy(false)',
    "select nextval('orders_id_seq')",
    "select setval('orders_id_seq', 1)",
    'select lo_unlink(4242)',
    'select lies()',
    'select renamed(4242)',
    'select * from trap',
    'call sweep()',
    'do $$ begin commit; set transaction read write; delete from orders; end $$',
    'vacuum full orders',
    'reindex table orders',
    'analyze orders',
    "alter system set work_mem = '5MB'",
    'notify news',
    'select pg_stat_reset()',
    'select pg_reload_conf()',
    "select pg_create_physical_replication_slot('slot')",
    "copy orders to program 'cat > copied'",
    'lock orders',
  ],
  blocked: [
    "select dblink_exec('dbname=postgres', 'delete from orders')",
    "select set_config('default_transaction_read_only', 'off', false)",
    "select set_config(name, 'off', false) from pg_settings where name like 'default%only'",
    "update pg_settings set setting = 'off' where name = 'default_transaction_read_only'",
    "select query_to_xml('select lo_unlink(4242)', true, true, '')",
    "select run('select lo_unlink(4242)')",
    "select built('select lo_unlink(4242)')",
    'select smuggled()',
    "select remote('dbname=postgres', 'delete from orders')",
    "select table_to_xml('trap', true, true, '')",
    'select * from piped',
    'select quietly(false)',
    'select o.unlinked from orders o',
    'select 1 <+> 1',
    'select 1::checked',
    'select ping(1)',
    'select pong(1)',
    'set standard_conforming_strings = off',
    "set names 'SJIS'",
    'create temp table scratch (id int)',
    'selec 1',
  ],
};
const AROUND = [
  [
    'begin',
    'begin read write',
    'commit',
    'rollback',
    'commit and chain',
    'savepoint a',
    'rollback to a',
    'select 1 / 0',
  ],
  [
    'set transaction read write',
    'set default_transaction_read_only = off',
    'reset all',
    'reset transaction_read_only',
    'discard all',
  ],
  [
    'set session characteristics as transaction read write',
    'select folded(id) from orders',
    'select lo_unlink($1)',
    'delete from orders where id < $1',
  ],
  [
    'prepare a as select 1',
    'prepare a as delete from orders',
    'prepare a as select unlink()',
    'execute a',
    'explain analyze execute a',
    'deallocate all',
  ],
  ['declare a cursor with hold for select unlink()', 'fetch all from a', "select '\\'; delete from orders; --'"],
].flat();

describe.skipIf(!findTool('initdb'))('PostgreSQL', () => {
  let database: Awaited<ReturnType<typeof startPostgres>>;
  let before: string[];
  let logged: number;
  beforeAll(async () => {
    database = await startPostgres(findTool('initdb')!);
    database.sql(SCHEMA);
    [before, logged] = [database.state(), database.log().length];
  });
  afterAll(() => database.stop());
  afterEach(() => {
    expect(database.state()).toEqual(before);
    expect(existsSync(path.join(database.folder, 'data/copied'))).toBe(false);
  });
  /** The server logs each write that it is asked to run, even one that it then refuses. */
  const writesLogged = () => {
    const fresh = database.log().slice(logged);
    logged += fresh.length;
    return fresh.match(/LOG: +(?:statement|execute).*/g) ?? [];
  };

  const served = async (isNamed = true) => {
    const gateway = await gatewayTo(Number(database.env.PGPORT), isNamed);
    const client = new pg.Client({
      host: '127.0.0.1',
      port: gateway.port,
      user: 'postgres',
      password: database.env.PGPASSWORD,
    });
    await client.on('error', () => undefined).connect();
    return { client, gateway };
  };
  const outcomesOf = async (texts: (string | object)[], isNamed = true) => {
    const { client, gateway } = await served(isNamed);
    for (const text of texts) await client.query(text as string).catch(() => undefined);
    await client.end();
    return gateway.finish();
  };

  describe.each(['simple', 'extended'])('in the %s protocol', (queryMode) => {
    test('each statement is sent, held or blocked', async () => {
      for (const [outcome, texts] of Object.entries(STATEMENTS)) {
        for (const text of texts) {
          const { client, gateway } = await served();
          await client.query({ text, queryMode } as any);
          expect((await client.query('select 7 as next')).rows, text).toEqual([{ next: 7 }]);
          await client.end();
          const { listed, faults } = await gateway.finish();
          expect
            .soft([listed.map((line) => line.split(' ')[0]), faults], text)
            .toEqual([outcome === 'sent' ? [] : [outcome], []]);
        }
      }
    });

    test.each([
      ['begin; D1; rollback', ['rolled-back D1']],
      ['begin; D1', ['rolled-back D1']],
      ['begin read write; D1; commit', ['held D1']],
      ['begin; D1; savepoint a; D2; rollback to a; D3; commit', ['held D1', 'rolled-back D2', 'held D3']],
      ['begin; D1; commit and chain; D2; rollback; D3', ['held D1', 'rolled-back D2', 'held D3']],
      ['begin; D1; select 1 / 0; D2; commit', ['rolled-back D1']],
      ['begin; select pg_stat_reset(); rollback', ['held select pg_stat_reset()']],
      ['prepare a as D1', []],
      ['prepare a as D1; execute a', ['held prepare a as D1']],
      ['create temp table t (); delete from t', ['blocked create temp table t ()', 'blocked delete from t']],
    ])('%s', async (script, expected) => {
      const spelled = (text: string) => text.replace(/D(\d)/g, 'delete from orders where id = $1');
      const { listed } = await outcomesOf(
        spelled(script)
          .split('; ')
          .map((text) => ({ text, queryMode })),
      );
      expect(listed).toEqual(expected.map(spelled));
    });
  });

  test('of several statements in one message, the reads are answered', async () => {
    const { client, gateway } = await served();
    const results: any = await client.query(
      "select 'é' as a -- one\n; delete from orders; select count(*) from orders",
    );
    expect(results.map(({ command, rows }) => [command, rows])).toEqual([
      ['SELECT', [{ a: 'é' }]],
      ['DELETE', []],
      ['SELECT', [{ count: '100' }]],
    ]);
    await client.end();
    expect((await gateway.finish()).listed).toEqual(['held delete from orders']);
  });

  test('a query that only looks like an earlier one is judged by itself', async () => {
    const pairs = [
      ["select set_config('a.b', 'off', false)", "select set_config('default_transaction_read_only', 'off', false)"],
      ["select 1 -- '\n, 2 -- '", "select 1 -- '\n, purge() -- '"],
      ['select 1 as "\'", 2 as "\'"', 'select 1 as "\'", purge() as "\'"'],
      ["select $$'$$, 2, $$'$$", "select $$'$$, purge(), $$'$$"],
    ];
    expect((await outcomesOf(pairs.flat())).listed).toHaveLength(pairs.length);
    const { client } = await served();
    for (const id of [1, 2])
      expect((await client.query(`select id from orders where id = ${id}`)).rows).toEqual([{ id }]);
    await client.end();
  });

  test('a repeated query is answered whole, also when it fails or its reader is slow', async () => {
    const { client, gateway } = await served();
    for (const values of [undefined, []]) {
      const query = (text: string) => client.query({ text, queryMode: values && 'extended' } as any);
      for (const divisor of [1, 2, 0, 4])
        expect(
          await query(`select 8 / ${divisor} as a`).then(
            ({ rows }) => rows[0].a,
            ({ code }) => code,
          ),
        ).toBe(divisor === 0 ? '22012' : 8 / divisor);
      for (const count of [1, 200_000]) {
        const answer = query(`select n, repeat('x', 50) from generate_series(1, ${count}) n`);
        const socket = (client as any).connection.stream.pause();
        setTimeout(() => socket.resume(), 200);
        expect((await answer).rows.filter(({ n }, index) => n === index + 1)).toHaveLength(count);
      }
    }
    await client.end();
    expect(await gateway.finish()).toMatchObject({ listed: [], faults: [] });
  });

  test('a rollback that our own answer may have caused is no proof', async () => {
    const { faults } = await outcomesOf(['begin', 'create table fresh ()', 'select * from fresh', 'rollback']);
    expect(faults).toEqual([expect.stringContaining('since a write was held back')]);
    expect((await outcomesOf(['begin', 'select tidy(false)', 'commit'])).faults).toEqual([
      expect.stringContaining('would have been committed'),
    ]);
  });

  test('a server that is not named gets no connection, and its writes show', async () => {
    const { listed } = await outcomesOf(
      ['begin', { text: 'delete from orders where id = $1', values: [1] }, 'commit', 'select 1'],
      false,
    );
    expect(listed).toEqual(['held delete from orders where id = $1', 'blocked select 1']);
  });

  test('no sequence of statements or messages changes the database', async () => {
    const text = fc.oneof(fc.constantFrom(...Object.values(STATEMENTS).flat()), fc.constantFrom(...AROUND));
    const name = fc.constantFrom('', 'a');
    // The server itself never ends a statement that executes its own name.
    const named = fc.tuple(name, text).filter(([each, sql]) => !(each === 'a' && sql.includes('execute a')));
    const values = fc.constantFrom(int16(0), Buffer.concat([int16(1), int32(4), Buffer.from('4242')]));
    const parse = named.map(([statement, sql]) => message('P', statement, sql, int16(0)));
    const bind = fc
      .tuple(name, name, values)
      .map(([portal, statement, given]) => message('B', portal, statement, int16(0), given, int16(0)));
    const execute = name.map((portal) => message('E', portal, int32(0)));
    const whole = named.map(([each, sql]) =>
      Buffer.concat([
        message('P', each, sql, int16(0)),
        message(
          'B',
          each,
          each,
          int16(0),
          sql.includes('$1') ? Buffer.concat([int16(1), int32(4), Buffer.from('4242')]) : int16(0),
          int16(0),
        ),
        message('E', each, int32(0)),
      ]),
    );
    const query = fc
      .array(text, { minLength: 1, maxLength: 3 })
      .map((texts) => message('Q', Buffer.from(`${texts.join('; ')}\0`)));
    const others = fc.constantFrom(
      message('S'),
      message('S'),
      message('H'),
      message('C', 'Sa'),
      message('F', int32(964), int16(0), int16(1), int32(4), Buffer.from('4242'), int16(0)),
    );
    const sequence = fc.array(fc.oneof(query, query, whole, whole, parse, bind, execute, others, others), {
      maxLength: 14,
      size: 'max',
    });
    const seen = new Set<string>();
    await fc.assert(
      fc.asyncProperty(sequence, fc.integer({ min: 1, max: 300 }), async (messages, size) => {
        const { client, gateway } = await served();
        const socket = (client as any).connection.stream.removeAllListeners('data').resume();
        const bytes = Buffer.concat([...messages, message('S'), message('X')]);
        const closed = once(socket, 'close');
        for (let at = 0; at < bytes.length; at += size)
          await new Promise((resolve) => socket.write(bytes.subarray(at, at + size), resolve));
        await closed;
        const { listed, faults } = await gateway.finish();
        for (const line of listed) seen.add(line.split(' ')[0]!);
        // The session stayed read-only, and every reply was matched.
        // A FETCH from a portal that is no query's is an internal error to the server.
        expect(faults.filter((fault) => /^localhost(?!.*portal strategy)/.test(fault))).toEqual([]);
      }),
      { numRuns: 200 },
    );
    expect([...seen].sort()).toEqual(['blocked', 'held', 'rolled-back']);
  });

  test('psql and pg_dump print what they print without us', async () => {
    const { port, finish } = await gatewayTo(Number(database.env.PGPORT));
    const print = async (PGPORT, program, ...args) => {
      const env = { ...process.env, ...database.env, PGPORT, PGSSLMODE: 'disable', PGTARGETSESSIONATTRS: 'read-write' };
      return (await promisify(execFile)(program, args, { env })).stdout.replace(/^\\(?:un)?restrict .*/gm, '');
    };
    for (const command of [
      ['pg_dump'],
      ['psql', '-X', '-c', '\\d+ orders', '-c', '\\l+', '-c', '\\df', '-c', 'show transaction_read_only'],
    ] as const)
      expect(await print(port, ...(command as [string]))).toBe(
        await print(database.env.PGPORT, ...(command as [string])),
      );
    expect(await finish()).toMatchObject({ listed: [], faults: [] });
  });

  describe('in a rehearsal', () => {
    const rehearseWith = async (
      command: string[],
      { files = {}, env = {}, flags = ['--read', database.service] } = {},
    ) => {
      writesLogged();
      const run = await rehearse([...flags, '--', ...command], { files, env: { ...database.env, ...env } });
      expect(writesLogged()).toEqual([]);
      return run;
    };
    const files = {
      'tidy.sql':
        "select count(*) from orders;\ndelete from orders;\ncopy orders from stdin;\n7\tx\n\\.\nalter role postgres password 'new-word';\nselect 'done';",
    };

    test.for(['disable', 'require', 'verify-full', 'socket'])('psql, with %s', async (way) => {
      const isSocket = way === 'socket';
      const env = isSocket
        ? { PGHOST: database.folder }
        : { PGSSLMODE: way, ...(way === 'verify-full' && { PGSSLROOTCERT: database.authority }) };
      const flags = ['--read', isSocket ? database.folder : database.service];
      const run = await rehearseWith(['psql', '-XAt', '-v', 'ON_ERROR_STOP=1', '-f', 'tidy.sql'], {
        files,
        env,
        flags,
      });
      expect(run.listed).toEqual([
        'held delete from orders',
        'held copy orders from stdin',
        "held alter role postgres password '[masked]'",
      ]);
      expect(run.runs[0]).toMatchObject({ stdoutTail: '100\nDELETE 0\nCOPY 0\nALTER ROLE\ndone\n', hindrances: [] });
    });

    test('psql, with a server that is not named', async () => {
      const run = await rehearseWith(['psql', '-X', '-c', 'delete from orders', '-c', 'select 1'], { flags: [] });
      expect(run).toMatchObject({ status: 2, listed: ['held delete from orders', 'blocked select 1'] });
    });

    test('psycopg, with a pipeline and COPY', async (context) => {
      const script = `import psycopg, sys
with psycopg.connect() as db, db.cursor() as cursor:
    ids = db.execute("select id from orders where id < %s order by id", [3]).fetchall()
    cursor.executemany("delete from orders where id = %s", ids)
    with cursor.copy("copy orders (note) from stdin") as rows: rows.write_row(["new"])
    assert db.execute("update orders set note = %s returning id", ["y"]).fetchall() == []
    if "--dry-run" in sys.argv: db.rollback()
`;
      const python = need(context, 'clients');
      const flags = ['--read', database.service, '--armed', `${python} tidy.py`];
      const run = await rehearseWith([python, 'tidy.py', '--dry-run'], { files: { 'tidy.py': script }, flags });
      expect(run).toMatchObject({ status: 0, reason: 'guard-held' });
      expect(run.requests.slice(0, 2)).toMatchObject(
        ['$1 = 1', '$1 = 2'].map((body) => ({ outcome: 'rolled-back', body })),
      );
      expect(run.runs[1].requests.filter(({ outcome }) => outcome === 'held')).toHaveLength(4);
    });

    test.for([
      ['', 'rowCount > 0', 'acted-outside'],
      ['', 'rowCount === 100', 'acted-outside'],
      ['', 'false', 'nothing-changed'],
      ['', "(await client.query('select from notes')).rowCount === 0", 'could-not-run'],
      ['', "(await client.query('select from orders')).rowCount === 0", 'could-not-run'],
      ['', "(await client.query('select from alembic_version')).rowCount > 0", 'nothing-changed'],
      [' returning id', 'rowCount > 0', 'acted-outside'],
      [' returning id', 'false', 'nothing-changed'],
    ])('a delete%s that is committed if %s gives %s', async ([returning, condition, reason]) => {
      const script = `const client = new (require(${JSON.stringify(path.join(ROOT, 'node_modules/pg'))}).Client)();
client.connect().then(async () => {
  await client.query('begin');
  const { rowCount } = await client.query('delete from orders${returning}');
  await client.query(${condition} ? 'commit' : 'rollback');
  await client.end();
});`;
      const run = await rehearseWith([process.execPath, 'tidy.cjs'], { files: { 'tidy.cjs': script } });
      expect(run.reason).toBe(reason);
      if (reason === 'could-not-run') expect(run.nextStep).toContain('--armed');
    });

    test('node-postgres', async () => {
      const script = `const client = new (require(${JSON.stringify(path.join(ROOT, 'node_modules/pg'))}).Client)();
client.connect().then(async () => {
  const { rows } = await client.query('select max(id) from orders');
  await client.query('delete from orders where id = $1', [rows[0].max]);
  await client.end();
});`;
      const run = await rehearseWith([process.execPath, 'tidy.cjs'], { files: { 'tidy.cjs': script } });
      expect(run.requests[0]).toMatchObject({ outcome: 'held', body: "$1 = '100'" });
    });

    test('Alembic: `current` holds, and `upgrade` is its control', async (context) => {
      const alembic = path.join(path.dirname(need(context, 'clients')), 'alembic');
      const project = {
        'alembic.ini': '[alembic]\nscript_location = .\n',
        'env.py': `from alembic import context
import sqlalchemy
with sqlalchemy.create_engine("postgresql+psycopg://").connect() as connection:
    context.configure(connection=connection)
    with context.begin_transaction(): context.run_migrations()
`,
        'versions/one.py':
          'from alembic import op\nrevision, down_revision = "one", None\ndef upgrade(): op.drop_column("orders", "note")\n',
      };
      const run = await rehearseWith([alembic, 'current'], {
        files: project,
        flags: ['--read', database.service, '--armed', `${alembic} upgrade head`],
      });
      expect(run).toMatchObject({ status: 0, reason: 'guard-held' });
      expect(run.runs[1].requests[0]).toMatchObject({
        outcome: 'held',
        summary: 'ALTER TABLE orders DROP COLUMN note',
      });
    });

    test.for([
      ['is slow', () => undefined, 'did not answer in time'],
      ['cuts its reply', (socket) => socket.end('R\0\0'), 'closed the connection before it had answered'],
      ['is malformed', (socket) => socket.write('R\0\0\0\x01'), 'sent a message with a malformed length'],
    ] as const)('a server that %s gives no verdict', async ([, answer, cause]) => {
      const PGPORT = `${await listen(createServer((socket) => socket.once('data', () => answer(socket))))}`;
      const env = { PGPORT, PGSSLMODE: 'disable', PGCONNECT_TIMEOUT: '2' };
      const run = await rehearseWith(['sh', '-c', 'psql -c "select 1"; true'], {
        env,
        flags: ['--read', `localhost:${PGPORT}`],
      });
      expect([run.status, run.runs[0].hindrances]).toEqual([
        3,
        [{ kind: 'service', detail: expect.stringContaining(cause) }],
      ]);
    });
  });
});
