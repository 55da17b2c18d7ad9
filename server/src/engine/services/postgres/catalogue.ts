import { analyseSource, type Analysis, type Use } from './analysis';
import { riskByName, SHOWS_WRITES, type Author } from './builtins';
import { allOf, oneOf, perhaps, READS, UNKNOWN, type Risk } from './risk';

/** Runs a query of ours with one parameter, and gives its one value, or nothing if it failed. */
export type Ask = (query: string, parameter: string) => Promise<string | undefined>;

/** Code that the server runs for a name. `source` is there for SQL and PL/pgSQL. */
interface Definition {
  readonly kind: Exclude<Use['kind'], 'field'>;
  readonly name: string;
  readonly schema: string | null;
  readonly author: Author;
  /** As in `pg_proc`: immutable, stable or volatile. */
  readonly volatility: 'i' | 's' | 'v';
  readonly takesRow: boolean;
  readonly source: string | null;
}

const IN_EXTENSION = `(select objid from pg_depend where classid = 'pg_proc'::regclass and deptype = 'e')`;
const ofUser = (kind: string, name: string, schema: string, source: string): string =>
  `select '${kind}', ${name}, ${schema}::name, 'user', 'v', false, ${source}`;

// Objects from 16384 on are the user's and the extensions'. A function of the user's in C mostly is another name for
// one of theirs, and is then read as a call of that.
const DEFINITIONS: Readonly<Record<Definition['kind'], string>> = {
  function: `select 'function', proname, nspname,
    case when p.oid < 16384 then 'server' when p.oid in ${IN_EXTENSION} then 'extension' else 'user' end,
    provolatile::text, p.oid >= 16384 and typtype is not distinct from 'c',
    case when p.oid < 16384 then null
      when aggtransfn is not null
        then 'select ' || aggtransfn::text || '()' || coalesce(', ' || nullif(aggfinalfn::text, '-') || '()', '')
      when lanname in ('sql', 'plpgsql') then pg_get_functiondef(p.oid)
      when lanname in ('c', 'internal') and p.oid not in ${IN_EXTENSION} then (
        select format('select %s.%I()', twin.pronamespace::regnamespace, twin.proname) from pg_proc twin
        where twin.prosrc = p.prosrc and twin.probin is not distinct from p.probin
          and (twin.oid < 16384 or twin.oid in ${IN_EXTENSION}) limit 1) end
    from pg_proc p join pg_namespace n on n.oid = pronamespace join pg_language l on l.oid = prolang
      left join pg_type t on t.oid = proargtypes[0] left join pg_aggregate on aggfnoid = p.oid
    where proname = any($1::name[])`,
  relation: `${ofUser('relation', 'relname', 'nspname', 'pg_get_viewdef(c.oid)')}
    from pg_class c join pg_namespace n on n.oid = relnamespace left join pg_foreign_table on ftrelid = c.oid
    where relname = any($1::name[]) and c.oid >= 16384 and (relkind = 'v' or ftoptions::text ~ '[{,"]program=')
    union all ${ofUser('relation', 'relname', 'null', `'select ' || pg_get_expr(polqual, polrelid)`)}
    from pg_policy join pg_class c on c.oid = polrelid where relname = any($1) and polqual is not null`,
  operator: `${ofUser('operator', 'oprname', 'null', `'select ' || oprcode::text || '()'`)}
    from pg_operator o where oprname = any($1::name[]) and o.oid >= 16384 and oprcode::oid <> 0`,
  type: `${ofUser('type', 'typname', 'null', `'select ' || castfunc::regproc::text || '()'`)}
    from pg_cast join pg_type t on t.oid = casttarget where typname = any($1::name[]) and castfunc >= 16384
    union all ${ofUser('type', 'typname', 'null', `'select ' || pg_get_expr(conbin, 0)`)}
    from pg_constraint join pg_type t on t.oid = contypid where typname = any($1) and conbin is not null`,
};

const EXISTS = {
  table: `select to_regclass(case when $1::text like '%"."%' then $1 else quote_ident(current_schema()) || '.' || $1 end) is not null`,
  schema: 'select exists (select from pg_namespace where nspname = $1)',
  extension: 'select exists (select from pg_extension where extname = $1)',
} as const;

/** What `CREATE … IF NOT EXISTS` would make. A table's name is quoted. */
export interface Created {
  readonly kind: keyof typeof EXISTS;
  readonly name: string;
}

export async function exists({ kind, name }: Created, ask: Ask): Promise<boolean> {
  return (await ask(`/* gateproof */ ${EXISTS[kind]}`, name)) === 't';
}

/** The code behind the names of one database: functions, views, row policies, operators, casts and domains. */
export class Catalogue {
  /** A held write was committed, so the database is no longer what the run takes it for. */
  isOutdated = false;
  private readonly definitions = new Map<string, Definition[]>();
  private readonly analyses = new Map<Definition, Analysis>();
  private readonly risks = new Map<string, Risk>();
  private readonly answers = new Map<string, string>();

  /** Gives nothing where a name was never looked up. */
  knownRisk(analysis: Analysis): Risk | undefined {
    return analysis.uses.every((use) => this.risks.has(keyOf(use))) ? this.combine(analysis, new Map()) : undefined;
  }

  /** Follows every name as far as it leads. */
  async riskOf(analysis: Analysis, ask: Ask): Promise<Risk> {
    const known = this.knownRisk(analysis);
    if (known) return known;
    for (const uses of this.stepsFrom(analysis)) {
      const missing = uses.filter((use) => !this.definitions.has(lookUpKey(use)));
      if (missing.length > 0 && !(await this.lookUp(missing, ask))) return allOf([analysis.risk, UNKNOWN]);
    }
    // Each starts afresh, since what is worked out inside a cycle of calls lacks the rest of that cycle.
    for (const use of analysis.uses) this.risks.set(keyOf(use), this.riskOfUse(use, new Map()));
    return this.combine(analysis, new Map());
  }

  /** The tables that it may read, once `riskOf` has followed its names. Gives nothing where it could be any. */
  tablesBehind(analysis: Analysis): string[] | undefined {
    const uses = [...this.stepsFrom(analysis)].flat();
    const isOpaque = ({ author, volatility }: Definition): boolean => author === 'extension' && volatility === 's';
    if (uses.some((use) => SHOWS_WRITES.test(use.name) || this.behind(use).some(isOpaque))) return undefined;
    return uses.flatMap(({ kind, name }) => (kind === 'relation' ? name : []));
  }

  /** Asks each question once. */
  async answerTo(query: string, parameter: string | readonly string[], ask: Ask): Promise<string | undefined> {
    const value = typeof parameter === 'string' ? parameter : arrayOf(parameter);
    const answer = this.answers.get(query + value) ?? (await ask(query, value));
    if (answer !== undefined) this.answers.set(query + value, answer);
    return answer;
  }

  /** The names that it uses, then those that they use, and so on. Each step may be looked up before the next. */
  private *stepsFrom({ uses }: Analysis): Generator<readonly Use[]> {
    const seen = new Set<string>();
    for (let step = uses; step.length > 0;) {
      const fresh = step.filter((use) => !seen.has(keyOf(use)) && seen.add(keyOf(use)));
      yield fresh;
      step = fresh.flatMap((use) => this.behind(use)).flatMap((definition) => this.analysisOf(definition).uses);
    }
  }

  private async lookUp(uses: readonly Use[], ask: Ask): Promise<boolean> {
    // Planning takes the server longer than answering, so it gets only the parts that are needed.
    const parts = [...new Set(uses.map(definedAs))].map((kind) => DEFINITIONS[kind]).join(' union all ');
    const query = `/* gateproof */ select coalesce(json_agg(found), '[]')
      from (${parts}) found (kind, name, schema, author, volatility, "takesRow", source)`;
    const answer = await ask(query, arrayOf([...new Set(uses.map(({ name }) => name))]));
    if (answer === undefined) return false;
    const found = JSON.parse(answer) as Definition[];
    for (const key of new Set(uses.map(lookUpKey)))
      this.definitions.set(
        key,
        found.filter((definition) => lookUpKey(definition) === key),
      );
    return true;
  }

  private behind({ kind, name, schema }: Use): Definition[] {
    return (this.definitions.get(lookUpKey({ kind, name })) ?? [])
      .filter((each) => kind !== 'field' || each.takesRow)
      .filter((each) => schema === undefined || each.schema === null || each.schema === schema);
  }

  private analysisOf(definition: Definition): Analysis {
    const { name, source, volatility, author } = definition;
    const analysis =
      this.analyses.get(definition) ??
      (source === null
        ? { risk: riskByName(name, volatility === 'v', author), uses: [] }
        : analyseSource(source, author === 'extension' && volatility !== 'v'));
    this.analyses.set(definition, analysis);
    return analysis;
  }

  private combine({ risk, uses }: Analysis, visited: Map<string, Risk>): Risk {
    const riskOf = (use: Use): Risk => {
      const own = this.riskOfUse(use, visited);
      return use.isConditional || (use.kind !== 'function' && use.kind !== 'relation') ? perhaps(own) : own;
    };
    return allOf([risk, ...uses.map(riskOf)]);
  }

  private riskOfUse(use: Use, visited: Map<string, Risk>): Risk {
    const key = keyOf(use);
    const known = this.risks.get(key) ?? visited.get(key);
    if (known) return known;
    visited.set(key, READS);
    const risk = oneOf(this.behind(use).map((definition) => this.combine(this.analysisOf(definition), visited)));
    visited.set(key, risk);
    return risk;
  }
}

function arrayOf(names: readonly string[]): string {
  return `{${names.map((name) => `"${name.replace(/["\\]/g, '\\$&')}"`).join()}}`;
}

function definedAs({ kind }: Pick<Use, 'kind'>): Definition['kind'] {
  return kind === 'field' ? 'function' : kind;
}

function lookUpKey(named: Pick<Use, 'kind' | 'name'>): string {
  return `${definedAs(named)} ${named.name}`;
}

function keyOf({ kind, name, schema = '' }: Use): string {
  return `${kind}\0${schema}\0${name}`;
}
