import { analyseSource, type Analysis, type Use } from './analysis';
import { riskByName } from './builtins';
import { allOf, oneOf, perhaps, READS, UNKNOWN, type Risk } from './risk';

/** Runs a query of ours with one parameter, and gives its one value, or nothing if it failed. */
export type Ask = (query: string, parameter: string) => Promise<string | undefined>;

/** Code that the server runs for a name. `source` is there for SQL and PL/pgSQL. */
interface Definition {
  readonly kind: Exclude<Use['kind'], 'field'>;
  readonly name: string;
  readonly schema: string | null;
  readonly isBuiltIn: boolean;
  readonly isVolatile: boolean;
  readonly takesRow: boolean;
  readonly source: string | null;
}

// Objects from 16384 on are the user's and the extensions'.
const DEFINITIONS = `/* gateproof */ select coalesce(json_agg(found), '[]') from (
  select 'function' as kind, proname as name, nspname as schema, p.oid < 16384 as "isBuiltIn",
    provolatile = 'v' as "isVolatile", p.oid >= 16384 and typtype is not distinct from 'c' as "takesRow",
    case when p.oid < 16384 then null
      when aggtransfn is not null
        then 'select ' || aggtransfn::text || '()' || coalesce(', ' || nullif(aggfinalfn::text, '-') || '()', '')
      when lanname in ('sql', 'plpgsql') then pg_get_functiondef(p.oid) end as source
  from pg_proc p join pg_namespace n on n.oid = pronamespace join pg_language l on l.oid = prolang
    left join pg_type t on t.oid = proargtypes[0] left join pg_aggregate on aggfnoid = p.oid
  where proname = any($1::name[])
  union all select 'relation', relname, nspname, false, true, false, pg_get_viewdef(c.oid)
  from pg_class c join pg_namespace n on n.oid = relnamespace
  where relname = any($1) and relkind = 'v' and c.oid >= 16384
  union all select 'relation', relname, null, false, true, false, 'select ' || pg_get_expr(polqual, polrelid)
  from pg_policy join pg_class c on c.oid = polrelid where relname = any($1) and polqual is not null
  union all select 'operator', oprname, null, false, true, false, 'select ' || oprcode::text || '()'
  from pg_operator o where oprname = any($1) and o.oid >= 16384 and oprcode::oid <> 0
  union all select 'type', typname, null, false, true, false, 'select ' || castfunc::regproc::text || '()'
  from pg_cast join pg_type t on t.oid = casttarget where typname = any($1) and castfunc >= 16384
  union all select 'type', typname, null, false, true, false, 'select ' || pg_get_expr(conbin, 0)
  from pg_constraint join pg_type t on t.oid = contypid where typname = any($1) and conbin is not null
) found`;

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
  private readonly definitions = new Map<string, Definition[]>();
  private readonly analyses = new Map<Definition, Analysis>();
  private readonly risks = new Map<string, Risk>();

  /** Gives nothing where a name was never looked up. */
  knownRisk(analysis: Analysis): Risk | undefined {
    return analysis.uses.every((use) => this.risks.has(keyOf(use))) ? this.combine(analysis, new Map()) : undefined;
  }

  /** Follows every name as far as it leads. */
  async riskOf(analysis: Analysis, ask: Ask): Promise<Risk> {
    const seen = new Set<string>();
    for (let uses = analysis.uses; uses.length > 0;) {
      const missing = [...new Set(uses.map(({ name }) => name))].filter((name) => !this.definitions.has(name));
      if (missing.length > 0 && !(await this.lookUp(missing, ask))) return allOf([analysis.risk, UNKNOWN]);
      const fresh = uses.filter((use) => !seen.has(keyOf(use)) && seen.add(keyOf(use)));
      uses = fresh.flatMap((use) => this.behind(use)).flatMap((definition) => this.analysisOf(definition).uses);
    }
    // Each starts afresh, since what is worked out inside a cycle of calls lacks the rest of that cycle.
    for (const use of analysis.uses) this.risks.set(keyOf(use), this.riskOfUse(use, new Map()));
    return this.combine(analysis, new Map());
  }

  private async lookUp(names: readonly string[], ask: Ask): Promise<boolean> {
    const answer = await ask(DEFINITIONS, `{${names.map((name) => `"${name.replace(/["\\]/g, '\\$&')}"`).join()}}`);
    if (answer === undefined) return false;
    const found = JSON.parse(answer) as Definition[];
    for (const name of names)
      this.definitions.set(
        name,
        found.filter((definition) => definition.name === name),
      );
    return true;
  }

  private behind({ kind, name, schema }: Use): Definition[] {
    return (this.definitions.get(name) ?? [])
      .filter((each) => (kind === 'field' ? each.takesRow : each.kind === kind))
      .filter((each) => schema === undefined || each.schema === null || each.schema === schema);
  }

  private analysisOf(definition: Definition): Analysis {
    const { name, source, isVolatile, isBuiltIn } = definition;
    const analysis =
      this.analyses.get(definition) ??
      (source === null
        ? { risk: riskByName(name, isVolatile, isBuiltIn), uses: [] }
        : analyseSource(source, isVolatile));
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

function keyOf({ kind, name, schema = '' }: Use): string {
  return `${kind}\0${schema}\0${name}`;
}
