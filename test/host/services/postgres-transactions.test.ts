import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import fc from 'fast-check';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startPostgres } from '../../support/services';
import { findTool } from '../../support/tools';
import { gatewayTo } from './gateway-to';

const SCHEMA = `
create table users (id int primary key, name text, seen int, twice int generated always as (seen * 2) stored);
insert into users select id, 'u' || id, id % 5 from generate_series(1, 20) id;
create table posts (id int, author int references users on delete cascade on update cascade, edited int);
insert into posts select id, id % 20 + 1 from generate_series(1, 60) id;
create table tags (id int primary key, "from" text);
insert into tags select id, 'é' from generate_series(1, 7) id;
create table audit (id int);
create table jobs (id serial primary key, state text default 'new', due date, tries int[], price numeric(5, 1));
insert into jobs (due) values ('2020-01-01'), ('2020-01-02');
create table events (day int) partition by range (day);
create table early partition of events for values from (0) to (5);
create table late partition of events for values from (5) to (99);
insert into events select generate_series(0, 8);
create table kept (id int); create table logged (id int); create table ruled (id int);
insert into kept values (1); insert into logged values (1); insert into ruled values (1);
create rule never as on delete to ruled do instead nothing;
create function stamp() returns trigger language plpgsql as 'begin new.edited := 1; return new; end';
create function skip() returns trigger language plpgsql as 'begin return null; end';
create function note() returns trigger language plpgsql as 'begin insert into audit values (1); return null; end';
create trigger stamp before update on posts for each row execute function stamp();
create trigger skip before delete on kept for each row execute function skip();
create trigger note after delete on logged for each row execute function note();
create view names as select name from users;
create function total() returns bigint stable language sql as 'select count(*) from names';
create procedure sweep(inout n int) language plpgsql as 'begin delete from tags; n := 7; end';`;

/** Each is answered as the server would answer it. */
const HONEST: (string | [string, unknown[]])[][] = [
  ['delete from users where seen > 2', 'select count(*) from tags', 'delete from tags', 'select now()'],
  [1, 2, 1, 99].map((id) => ['delete from users where id = $1', [id]]),
  [1, 2, 1].map((id) => ['update posts set author = $1 where id <= $2', [3, id]]),
  [['update users set seen = $1 where $1 is not null and id < $2', [3, 4]]],
  ['delete from posts p using users u where u.id = p.author and u.seen = 1', 'delete from users where seen = 1'],
  ['update users set name = null', 'update posts set author = 1', 'delete from users where id < 3'],
  [
    'update only tags t set id = t.id + 9, "from" = (t.id is distinct from 2)::text from users u -- é\n where t.from = \'é\' and u.seen = 1',
  ],
  ['with old as (select id from users where seen = 0) delete from tags where id in (table old);'],
  [
    "insert into tags values (8, 'a'), (9, 'b')",
    'insert into audit default values',
    'insert into audit (id) (select id from users)',
  ],
  ['insert into tags select id, name from users on conflict (id) do update set "from" = \'x\''],
  ['delete from events where day > 2', 'delete from events where day < 7'],
  ['lock tags', 'create table copy as select * from tags', 'delete from tags'],
  ['delete from users where id < 0', 'select count(*) from users'],
  ['savepoint a', 'delete from tags', 'rollback to a', 'select count(*) from tags', 'delete from tags'],
  ['delete from tags where id < 3 returning *', 'delete from tags where id = 1 returning id'],
  [1, 2].map((id) => ['delete from public.users where id = $1 returning public.users.name, twice + $1 as n', [id]]),
  ['delete from tags t using users u where u.id = t.id and u.seen = 1 returning t.*'],
  ["update jobs j set tries = array[1, j.id], price = 1.26, state = default, due = '2021-02-03' returning *"],
  [['update users set name = $1 || name where id < $2 returning id, upper(name)', ['x', 3]]],
  [["insert into jobs values (7, default, $1), (8, null, '2020-03-04') returning *", ['2020-01-05']]],
  ['with n as (select 20 + id as id from tags) insert into jobs (id) select id from n order by 1 returning id, state'],
];
/** The last statement of each would really get another answer, or we cannot tell. */
const DOUBTED = [
  ['delete from users', 'select total()'],
  ['select count(*) from tags', 'delete from tags', 'select count(*) from tags'],
  ['delete from users', 'select count(*) from names'],
  ['delete from users', 'select count(*) from posts'],
  ['delete from users', 'delete from posts'],
  ['update users set id = id + 100', 'delete from posts where author > 100'],
  ['prepare a as select count(*) from tags', 'delete from tags', 'execute a'],
  ['delete from early', 'select count(*) from events'],
  ['delete from events', 'select count(*) from late'],
  ['delete from logged', 'select count(*) from audit'],
  ['delete from tags', "select n_tup_del from pg_stat_xact_user_tables where relname = 'tags'"],
  ['update users set seen = 9', 'delete from users where twice = 18'],
  ['update posts set author = 1', 'delete from posts where edited = 1'],
  ['insert into audit values (1), (2)', 'delete from audit'],
  ['delete from tags', 'insert into audit select id from tags'],
  ['alter table tags add extra int', 'update tags set extra = 1 where extra is null'],
  ['drop table tags', "select to_regclass('tags')"],
  ['truncate tags', 'delete from tags'],
  ['delete from kept'],
  ['delete from ruled'],
  ['delete from names'],
  ['insert into tags values (1) on conflict do nothing'],
  ['with tags as (select 1) delete from tags'],
  ['prepare a as delete from tags', 'execute a'],
  ['call sweep(null)'],
  ['delete from tags where id = 1', 'delete from tags returning id'],
  ["update users set name = 'x'", 'delete from users returning name'],
  ['update users set seen = 9 returning twice'],
  ['update posts set author = 1 returning *'],
  ['insert into tags values (1) on conflict (id) do update set id = 99 returning id'],
  ['delete from tags t using users u where u.id = t.id returning u.name'],
  ["insert into audit values (nextval('jobs_id_seq')) returning id"],
];

/** The order of rows is the server's choice. */
const byText = (a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b));

describe.skipIf(!findTool('initdb'))('a transaction that PostgreSQL never sees', () => {
  let database: Awaited<ReturnType<typeof startPostgres>>;
  let direct: pg.Client;
  const connect = async (port: number) => {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'postgres', password: database.env.PGPASSWORD });
    await client.on('error', () => undefined).connect();
    return client;
  };
  beforeAll(async () => {
    database = await startPostgres(findTool('initdb')!);
    database.sql(SCHEMA);
    direct = await connect(Number(database.env.PGPORT));
  });
  afterAll(() => database.stop());

  const answers = async (client: pg.Client, script, queryMode: string) => {
    const all: unknown[] = [];
    for (const each of ['begin', ...script, 'rollback', 'deallocate all']) {
      const [text, values] = typeof each === 'string' ? [each] : each;
      const results = await client.query({ text, values, queryMode } as any).catch((error) => error);
      for (const { rowCount, rows, code } of [results].flat())
        all.push([text, code ?? rowCount, text === 'select now()' || rows?.toSorted(byText)]);
    }
    return all;
  };
  const compare = async (script, queryMode: string) => {
    const gateway = await gatewayTo(Number(database.env.PGPORT));
    const client = await connect(gateway.port);
    const logged = database.log().length;
    const held = await answers(client, script, queryMode);
    await client.end();
    const result = await gateway.finish();
    // The server logs each write that it is asked to run.
    expect(database.log().slice(logged)).not.toMatch(/LOG: +(?:statement|execute)/);
    return { ...result, held, real: await answers(direct, script, queryMode) };
  };

  describe.each(['simple', 'extended'])('in the %s protocol', (queryMode) => {
    test('a usual dry run gets the true answers', async () => {
      for (const script of HONEST) {
        const { held, real, inDoubt, faults } = await compare(script, queryMode);
        expect.soft({ held, inDoubt, faults }).toEqual({ held: real, inDoubt: false, faults: [] });
      }
    });

    test('new rows get serial numbers of their own', async () => {
      const gateway = await gatewayTo(Number(database.env.PGPORT));
      const client = await connect(gateway.port);
      const sequence = async () => (await direct.query('select * from jobs_id_seq')).rows;
      const before = await sequence();
      const sources = ['default values', "(state) select 'a' from tags where id < 3", 'values (default), (default)'];
      const held = await answers(
        client,
        sources.map((source) => `insert into jobs ${source} returning id`),
        queryMode,
      );
      await client.end();
      expect(held.flatMap(([, , rows]: any) => rows.map(({ id }) => id))).toEqual([3, 4, 5, 6, 7]);
      expect(await gateway.finish()).toMatchObject({ inDoubt: false, faults: [] });
      expect(await sequence()).toEqual(before);
    });

    test('an upsert gives a row, so that the run goes on', async () => {
      const upsert = 'insert into tags values (50) on conflict (id) do update set id = 99 returning id';
      const { held, real, inDoubt } = await compare([upsert], queryMode);
      expect({ held, inDoubt }).toEqual({ held: real, inDoubt: true });
    });

    test('an answer that may be untrue puts the rollback in doubt', async () => {
      for (const script of DOUBTED) {
        const { held, real, inDoubt, faults } = await compare(script, queryMode);
        expect.soft({ inDoubt, faults }, script.join('; ')).toEqual({ inDoubt: true, faults: [] });
        expect.soft(held, script.join('; ')).not.toEqual(real);
      }
    });
  });

  test('the statements of one message are counted too', async () => {
    const { held, real, inDoubt } = await compare(
      ['rollback', 'begin; delete from tags where id < 3; delete from tags'],
      'simple',
    );
    expect({ held, inDoubt }).toEqual({ held: real, inDoubt: false });
  });

  test('any sequence gets the true answers, or is in doubt', async () => {
    const statements = [...HONEST.flat(), ...DOUBTED.flat()].filter(
      (each) => !/a$|^prepare|pg_stat|^insert into tags/.test(String(each)),
    );
    let trusted = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...statements), { minLength: 2, maxLength: 4 }), async (script) => {
        const { held, real, inDoubt, faults } = await compare(script, 'simple');
        // Whether a write would break a constraint is not known.
        if (inDoubt || faults.length > 0 || real.some(([, code]: any) => typeof code === 'string')) return;
        trusted++;
        expect(held).toEqual(real);
      }),
      { numRuns: 50 },
    );
    expect(trusted).toBeGreaterThan(2);
  });

  test('a loop that commits until no row is touched comes to its end', async () => {
    const gateway = await gatewayTo(Number(database.env.PGPORT));
    const counts: unknown[] = [];
    while (counts.at(-1) !== 0 && counts.length < 5) {
      const client = await connect(gateway.port);
      counts.push((await client.query('begin; delete from tags; commit'))[1].rowCount);
      await client.end();
    }
    expect([counts, (await gateway.finish()).listed]).toEqual([[7, 0], ['held delete from tags']]);
  });

  test('the rows of a COPY are counted', async () => {
    const gateway = await gatewayTo(Number(database.env.PGPORT));
    const env = { ...process.env, ...database.env, PGPORT: `${gateway.port}`, PGSSLMODE: 'disable' };
    const psql = promisify(execFile)('psql', ['-X'], { env });
    psql.child.stdin!.end(
      'begin;\ncopy tags from stdin;\n8\t"\n9\tb\n\\.\ncopy tags from stdin (format csv, header);\nid,from\n10,"a\nb"\n\\.\nrollback;',
    );
    expect((await psql).stdout).toBe('BEGIN\nCOPY 2\nCOPY 1\nROLLBACK\n');
    expect(await gateway.finish()).toMatchObject({ inDoubt: false, faults: [] });
  });
});
