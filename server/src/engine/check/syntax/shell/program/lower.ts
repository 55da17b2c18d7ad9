import type * as Bash from 'unbash';
import type { Span } from '../../../../text/span';
import { oncePerSource } from '../source';
import { isHuge, piecesOf } from '../tree';
import type { Assignment, Block, Command, Part, Program, Redirect, Word } from './ast';
import { NONE, PlainWord, sharingStrings, trimmed } from './compact';

/** Everything that reads a program recurses, so deeper nodes are left out. */
const MAX_DEPTH = 150;

export const programOf = oncePerSource((source): Program => {
  const lowering = new Lowering(isHuge(source) ? sharingStrings() : (text) => text);
  const commands = piecesOf(source).flatMap((piece) => {
    lowering.shift = piece.start;
    return lowering.script(piece.tree());
  });
  return { commands, ...(lowering.gap && { gap: lowering.gap }) };
});

interface Located {
  readonly pos: number;
  readonly end: number;
}

class Lowering {
  gap: Program['gap'];
  /** Where the piece that is being lowered starts. */
  shift = 0;
  private depth = 0;
  /** Offsets in backticks that hold escapes index a decoded copy, so all within take the backticks' span. */
  private pinned: Span | undefined;

  constructor(private readonly shared: (text: string) => string) {}

  script(script: Bash.ParsedScript | undefined): Block {
    const [error] = script?.errors ?? [];
    if (error) this.gap ??= { offset: this.pinned?.start ?? error.pos + this.shift, why: 'it does not parse as shell' };
    return this.block(script);
  }

  private span({ pos, end }: Located): Span {
    return this.pinned ?? { start: pos + this.shift, end: end + this.shift };
  }

  private nested<Result>(node: Located, lower: () => Result): Result | undefined {
    if (this.depth >= MAX_DEPTH) {
      this.gap ??= {
        offset: this.span(node).start,
        why: `it is nested more than ${MAX_DEPTH} levels deep`,
        isLimit: true,
      };
      return undefined;
    }
    this.depth++;
    const result = lower();
    this.depth--;
    return result;
  }

  private block(list: { readonly commands: readonly Bash.Statement[] } | undefined): Block {
    return (list?.commands ?? []).map(({ command, background }) =>
      background ? this.group(command, 'background', [this.command(command)]) : this.command(command),
    );
  }

  private group(
    node: Located,
    runs: 'here' | 'subshell' | 'background',
    body: Block,
    redirects: readonly Redirect[] = NONE,
  ): Command {
    const { start, end } = this.span(node);
    return { kind: 'group', start, end, runs, body, redirects };
  }

  private command(node: Bash.PipelineNode | Bash.AndOr | Bash.CompoundList): Command {
    return this.nested(node, () => this.lowerCommand(node)) ?? this.group(node, 'here', []);
  }

  private lowerCommand(node: Bash.PipelineNode | Bash.AndOr | Bash.CompoundList): Command {
    const { start, end } = this.span(node);
    switch (node.type) {
      case 'Command': {
        const all = [...node.prefix, ...(node.name ? [node.name] : []), ...node.suffix];
        const assignments = all.filter((item) => item.type === 'Assignment').map((item) => this.assignment(item));
        const words = all.filter((item) => item.type === 'Word').map((word) => this.word(word));
        const redirects = this.redirects(node.redirects);
        return {
          kind: 'simple',
          start,
          end,
          assignments: assignments.length > 0 ? assignments : NONE,
          words,
          redirects,
        };
      }
      case 'Pipeline': {
        const negated = node.prefixes.filter(({ type }) => type === 'Negation').length % 2 === 1;
        return { kind: 'pipeline', start, end, negated, stages: node.commands.map((stage) => this.command(stage)) };
      }
      case 'AndOr':
        return {
          kind: 'chain',
          start,
          end,
          links: node.commands.map((link) => this.command(link)),
          operators: trimmed(node.operators),
        };
      case 'If': {
        const branches = [node, ...node.elif].map((arm) => ({
          test: this.block(arm.clause),
          body: this.block(arm.then),
        }));
        return { kind: 'if', start, end, branches, otherwise: this.block(node.else) };
      }
      case 'Case': {
        const arms = node.items.map((item) => ({
          start: this.span(item).start,
          end: this.span(item).end,
          patterns: item.pattern.map((pattern) => this.word(pattern)),
          body: this.block(item.body),
        }));
        return { kind: 'case', start, end, subject: this.word(node.word), arms };
      }
      case 'While':
        return {
          kind: 'while',
          start,
          end,
          until: node.kind === 'until',
          test: this.block(node.clause),
          body: this.block(node.body),
        };
      case 'For':
      case 'Select': {
        const items = node.wordlist?.map((word) => this.word(word));
        return { kind: 'for', start, end, variable: node.name.value, items, body: this.block(node.body) };
      }
      case 'ArithmeticFor':
        return {
          kind: 'while',
          start,
          end,
          until: false,
          test: [this.arithmeticTest(node, node.test)],
          body: this.block(node.body),
        };
      case 'Function':
        return { kind: 'function', start, end, name: node.name.value, body: [this.command(node.body)] };
      case 'Redirected':
        return this.group(node, 'here', [this.command(node.command)], this.redirects(node.redirects));
      case 'Coproc':
        return this.group(node, 'background', [this.command(node.body)]);
      case 'Subshell':
        return this.group(node, 'subshell', this.block(node.body));
      case 'BraceGroup':
        return this.group(node, 'here', this.block(node.body));
      case 'CompoundList':
        return this.group(node, 'here', this.block(node));
      case 'TestCommand':
        return { ...this.test(node.expression), start, end };
      case 'ArithmeticCommand':
        return this.arithmeticTest(node, node.expression);
    }
  }

  private test(node: Bash.TestExpression): Command {
    const inner = (operand: Bash.TestExpression): Command =>
      this.nested(operand, () => this.test(operand)) ?? this.group(operand, 'here', []);
    switch (node.type) {
      case 'TestUnary':
        return this.simple(node, ['[[', node.operator, this.word(node.operand)]);
      case 'TestBinary':
        return this.simple(node, ['[[', this.word(node.left), node.operator, this.word(node.right)]);
      case 'TestLogical': {
        const operators = node.operands.slice(1).map(() => node.operator);
        return { kind: 'chain', ...this.span(node), links: node.operands.map(inner), operators };
      }
      case 'TestNot':
        return {
          kind: 'pipeline',
          ...this.span(node),
          negated: node.negations.length % 2 === 1,
          stages: [inner(node.operand)],
        };
      case 'TestGroup':
        return inner(node.expression);
    }
  }

  private arithmeticTest(node: Located, expression: Bash.ArithmeticExpression | undefined): Command {
    const words = this.arithmetic(expression).map((part) => ({ start: part.start, end: part.end, parts: [part] }));
    return this.simple(node, ['((', ...words]);
  }

  /** Operands and operators in source order. A bare name is a variable. */
  private arithmetic(node: Bash.ArithmeticExpression | undefined): Part[] {
    if (!node) return [];
    const inner = (operand: Bash.ArithmeticExpression): Part[] =>
      this.nested(operand, () => this.arithmetic(operand)) ?? [];
    const text = (value: string): Part => this.text(node, value, false);
    switch (node.type) {
      case 'ArithmeticBinary':
        return [...inner(node.left), text(node.operator), ...inner(node.right)];
      case 'ArithmeticUnary':
        return [text(node.operator), ...inner(node.operand)];
      case 'ArithmeticTernary':
        return [...inner(node.test), text('?'), ...inner(node.consequent), text(':'), ...inner(node.alternate)];
      case 'ArithmeticGroup':
        return inner(node.expression);
      case 'ArithmeticCommandExpansion':
        return [this.substitution(node, false)];
      case 'ArithmeticWord': {
        if (node.parts) return this.parts(node.parts, false);
        const [, name, index] = /^([A-Za-z_]\w*)(?:\[(.*)\])?$/.exec(node.value) ?? [];
        return [name ? { kind: 'variable', ...this.span(node), quoted: false, name, index } : text(node.value)];
      }
    }
  }

  private simple(node: Located, items: readonly (string | Word)[]): Command {
    const { start, end } = this.span(node);
    const words = items.map((item) =>
      typeof item === 'string' ? { start, end, parts: [this.text(node, item, true)] } : item,
    );
    return { kind: 'simple', start, end, assignments: [], words, redirects: [] };
  }

  private assignment(node: Bash.Assignment): Assignment {
    const values = (node.value.type === 'Word' ? [node.value] : node.value.elements).map((word) => this.word(word));
    const { start, end } = this.span(node);
    return { start, end, name: this.shared(node.name), values, append: node.append === true };
  }

  private redirects(nodes: readonly Bash.Redirection[]): readonly Redirect[] {
    if (nodes.length === 0) return NONE;
    const redirects = nodes.flatMap((node) => {
      const target = node.type === 'HereDoc' ? this.heredocBody(node.body) : node.target && this.word(node.target);
      const fromOutput = !node.descriptor || (node.descriptor.type === 'FileDescriptor' && node.descriptor.value === 1);
      const { start, end } = this.span(node);
      return target ? [{ start, end, operator: node.operator, fromOutput, target }] : [];
    });
    return trimmed(redirects);
  }

  private heredocBody(body: Bash.HereDocBody): Word {
    // Prose in backticks is often no valid shell. That is a heredoc rule's finding, and no gap in the script.
    const { gap } = this;
    const parts = body.parts ? this.parts(body.parts, true) : [this.text(body, body.text, true)];
    this.gap = gap;
    return { ...this.span(body), parts };
  }

  private word(node: Bash.Word, quoted = false): Word {
    const { start, end } = this.span(node);
    const parts = node.parts && this.parts(node.parts, quoted);
    const [only] = parts?.length === 1 ? parts : [];
    if (only?.kind === 'text' && only.start === start && only.end === end)
      return new PlainWord(start, end, only.text, only.quoted);
    return parts ? { start, end, parts } : new PlainWord(start, end, this.shared(node.value), quoted);
  }

  private text(node: Located, text: string, quoted: boolean): Part {
    const { start, end } = this.span(node);
    return { kind: 'text', start, end, quoted, text: this.shared(text) };
  }

  private parts(nodes: readonly Bash.WordPart[], quoted: boolean): Part[] {
    const parts: Part[] = [];
    for (const node of nodes)
      for (const part of this.nested(node, () => this.part(node, quoted)) ?? []) parts.push(part);
    return trimmed(parts);
  }

  private part(node: Bash.WordPart, quoted: boolean): Part[] {
    const { start, end } = this.span(node);
    switch (node.type) {
      case 'Literal':
      case 'Glob':
        return [this.text(node, node.value, quoted)];
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [this.text(node, node.value, true)];
      case 'DoubleQuoted':
      case 'LocaleString':
        return node.parts.length > 0 ? this.parts(node.parts, true) : [this.text(node, '', true)];
      case 'SimpleExpansion':
        return [{ kind: 'variable', start, end, quoted, name: this.shared(node.text.slice(1)) }];
      case 'ParameterExpansion': {
        const { operation, prefix } = node;
        const plain = { kind: 'variable', start, end, quoted, name: node.parameter, index: node.index?.text } as const;
        if (!prefix && (operation?.type === 'Default' || operation?.type === 'Remove')) {
          const operand = this.word(operation.operand, quoted && operation.type === 'Default');
          return [{ ...plain, operator: operation.operator, operand }];
        }
        return [prefix || operation ? { ...plain, operator: 'other' } : plain];
      }
      case 'CommandExpansion':
        return [this.substitution(node, quoted)];
      case 'ProcessSubstitution':
        return [{ kind: 'other', start, end, quoted, parts: [this.substitution(node, quoted)] }];
      case 'ArithmeticExpansion':
        return [{ kind: 'other', start, end, quoted, parts: this.arithmetic(node.expression) }];
      case 'ExtendedGlob':
      case 'BraceExpansion':
        return [{ kind: 'other', start, end, quoted, parts: this.parts(node.parts ?? [], quoted) }];
    }
  }

  private substitution(node: Located & { readonly script: Bash.ParsedScript | undefined }, quoted: boolean): Part {
    const { start, end } = this.span(node);
    const { pinned } = this;
    if (node.script?.source !== undefined) this.pinned = { start, end };
    const body = this.script(node.script);
    this.pinned = pinned;
    return { kind: 'substitution', start, end, quoted, body };
  }
}
