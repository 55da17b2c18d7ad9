import { Catalogue, exists, type Ask } from './catalogue';
import { effectOf, type Risk } from './risk';
import { createdIfAbsent, NO_OPERATION, splitStatements, type Statement } from './statements';
import { textAt, walk } from './tree';

export interface Judged {
  readonly statement: Statement;
  readonly effect: 'reads' | 'changes' | 'unknown';
  readonly risk: Risk;
}

const MOST_REMEMBERED = 1000;
const LONGEST_REMEMBERED = 4096;

const LITERAL = /("[^"]*")|'[^']*'|(?<![\w.\x80-\uffff])\d+(?![\w.\x80-\uffff])/g;
/** With these, quotes may not pair up simply, or a literal's value matters. */
const HAS_NO_SHAPE = /[\\$&]|--|\/\*|set_config/i;

/** A text with its numbers and strings emptied, if that is safe. Texts of one shape use the same names alike. */
function shapeOf(text: string): string {
  if (HAS_NO_SHAPE.test(text)) return text;
  return text.replace(LITERAL, (literal, name: string | undefined) => name ?? (literal.startsWith("'") ? "''" : '0'));
}

export function isPlainRead({ statement, effect, risk }: Judged): boolean {
  return (
    statement.type === 'SelectStmt' && statement.sendAs === undefined && effect === 'reads' && risk.writes === 'no'
  );
}

/** Decides for one session which statements are reads. Without `ask`, there is no server. */
export class Judge {
  /** SQL's PREPARE and the protocol's Parse share their names. */
  readonly prepared = new Map<string, Judged>();
  private readonly parsed = new Map<string, Statement[]>();
  /** By their shape. Parsing takes longer than the server needs for a small query. */
  private readonly plainReads = new Map<string, Judged>();
  private readonly temporary = new Set<string>();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly ask: Ask | undefined,
  ) {}

  split(text: string): Statement[] {
    const statements = this.parsed.get(text) ?? splitStatements(text);
    if (text.length <= LONGEST_REMEMBERED && this.parsed.size < MOST_REMEMBERED) this.parsed.set(text, statements);
    return statements;
  }

  /** A query like an earlier one that was sent as it was, and that cannot write. */
  plainRead(text: string): Judged | undefined {
    const alike = text.length > LONGEST_REMEMBERED ? undefined : this.plainReads.get(shapeOf(text));
    return alike && { effect: 'reads', risk: alike.risk, statement: { ...alike.statement, text } };
  }

  /** `text` is a whole message, which held just this statement. */
  remember(text: string, judged: Judged): void {
    const hasRoom = text.length <= LONGEST_REMEMBERED && this.plainReads.size < MOST_REMEMBERED;
    if (this.ask && hasRoom && isPlainRead(judged)) this.plainReads.set(shapeOf(text), judged);
  }

  async judge(statement: Statement): Promise<Judged> {
    const { ask, catalogue } = this;
    const created = createdIfAbsent(statement);
    if (ask && created && !statement.risk.isTemporary && (await exists(created, ask)))
      return { statement: { ...statement, sendAs: NO_OPERATION }, effect: 'reads', risk: statement.risk };
    const needsCatalogue = ask && effectOf(statement.risk) === 'reads';
    const risk = needsCatalogue ? await catalogue.riskOf(statement, ask) : statement.risk;
    const judged = { statement, risk, effect: effectOf(risk) };
    const executed = this.executedBy(statement);
    if (executed && executed.effect !== 'reads') return executed;
    if (executed && judged.effect === 'reads')
      return { ...judged, statement: { ...statement, uses: [...statement.uses, ...executed.statement.uses] } };
    return judged.effect !== 'reads' && this.isOnTemporary(judged) ? { ...judged, effect: 'unknown' } : judged;
  }

  /** Gives the means to take it back, for when the server refuses the name. */
  prepare(name: string, judged: Judged): () => void {
    const earlier = this.prepared.get(name);
    this.prepared.set(name, judged);
    return () => (earlier ? this.prepared.set(name, earlier) : this.prepared.delete(name));
  }

  private executedBy({ type, node }: Statement): Judged | undefined {
    const isAnalysed = type === 'ExplainStmt' && node['options'] !== undefined;
    const name = isAnalysed
      ? textAt(node, 'query', 'ExecuteStmt', 'name')
      : type === 'ExecuteStmt' && textAt(node, 'name');
    return name ? this.prepared.get(name) : undefined;
  }

  /** A read-only session cannot make a temporary table, and a write to one would harm nothing. */
  private isOnTemporary({ statement: { node }, risk }: Judged): boolean {
    if (!risk.isTemporary && this.temporary.size === 0) return false;
    const names = new Set([textAt(node, 'relation', 'relname')]);
    walk(node, (key, value) => {
      if (value['relpersistence'] === 't') this.temporary.add(textAt(value, 'relname') ?? '');
      if (key === 'objects' || key === 'relations')
        walk(value, (_, inner) => void names.add(textAt(inner, 'sval') ?? textAt(inner, 'relname')));
    });
    return [...names].some((name) => name !== undefined && this.temporary.has(name));
  }
}
