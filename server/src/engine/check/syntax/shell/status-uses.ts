import { forEachChild, parse, type Redirection, type Statement, type SyntaxNode } from 'unbash';
import { LineIndex } from '../../../text/lines';

/** A command's words. An assignment on its own has none. */
export type Words = readonly string[];

/** Where a command's output and exit status go. */
interface Destination<Branch> {
  /** What runs only if it succeeds, or reads its status from `$?`. */
  readonly onSuccess: Branch;
  readonly onFailure: Branch;
  /** Its failure is that of the function round it, or else of the script. */
  readonly isResult: boolean;
  readonly functionName: string | undefined;
  readonly output: 'kept' | 'captured' | 'piped' | 'discarded';
  /** With `own`, the redirection stands on its line and so was meant for it. */
  readonly hidesErrors: 'own' | 'all' | undefined;
}

export interface StatusUse extends Destination<() => Words[]> {
  readonly words: Words;
  /** From 1. Inside `$(…)`, they are those of the command round it. */
  readonly firstLine: number;
  readonly lastLine: number;
}

type Context = Destination<readonly SyntaxNode[]> & { readonly outer?: SyntaxNode };

const DEEPEST = 200;
const UNUSED = { onSuccess: [], onFailure: [], isResult: false } as const;

/** Every simple command of a script, with what the script makes of its result. */
export function statusUses(script: string): StatusUse[] {
  const lines = new LineIndex(script);
  const uses: StatusUse[] = [];
  let [stopsAtErrors, hidesAllErrors] = [/^#!.* -\w*e/.test(script), false];

  const isOneLine = ({ pos, end }: SyntaxNode): boolean => lines.lineOf(pos) === lines.lineOf(end);
  const visit = (node: SyntaxNode, context: Context, depth: number): void => {
    if (depth > DEEPEST) return;
    const enter = (child: SyntaxNode, change: Partial<Context> = {}): void =>
      visit(child, { ...context, ...change }, depth + 1);
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        return node.commands.forEach((statement, at) => {
          if (at === node.commands.length - 1) return enter(statement);
          const onSuccess = statusReaders(node.commands, at + 1, script);
          enter(statement, { ...UNUSED, onSuccess, isResult: stopsAtErrors });
        });
      case 'AndOr':
        return node.commands.forEach((command, at) => {
          const later = (operator: string): SyntaxNode[] =>
            node.commands.filter((_, other) => other > at && node.operators[other - 1] === operator).slice(0, 1);
          const [onSuccess, onFailure] = [[...later('&&'), ...context.onSuccess], later('||')];
          enter(command, onFailure.length > 0 ? { onSuccess, onFailure, isResult: false } : { onSuccess });
        });
      case 'If': {
        const arms = [node, ...node.elif];
        const otherwise = node.else ? [node.else] : [];
        for (const [at, { clause, then }] of arms.entries()) {
          enter(clause, { onSuccess: [then], onFailure: [...node.elif.slice(at), ...otherwise], isResult: false });
          enter(then);
        }
        return otherwise.forEach((branch) => enter(branch));
      }
      case 'While':
        enter(node.clause, { onSuccess: [node.body], onFailure: [], isResult: false });
        return enter(node.body);
      case 'Pipeline': {
        const isNegated = node.prefixes.some(({ type }) => type === 'Negation');
        const status = isNegated ? { onSuccess: context.onFailure, onFailure: context.onSuccess } : {};
        const piped = context.output === 'captured' ? 'captured' : 'piped';
        return node.commands.forEach((command, at) =>
          enter(command, { ...status, ...(at < node.commands.length - 1 && { output: piped }) }),
        );
      }
      case 'Function':
        return enter(node.body, { ...UNUSED, isResult: true, functionName: node.name.value, output: 'kept' });
      case 'Redirected':
        return enter(node.command, redirected(node.redirects, context, isOneLine(node) ? 'own' : 'all'));
      case 'TestCommand':
      case 'Command': {
        const [words, redirects] = node.type === 'Command' ? [wordsOf(node), node.redirects] : [['[['], []];
        const [own, outer] = [{ ...context, ...redirected(redirects, context, 'own') }, context.outer ?? node];
        stopsAtErrors ||= words[0] === 'set' && words.some((word) => /^-\w*e|^errexit$/.test(word));
        hidesAllErrors ||= words.join(' ') === 'exec' && own.hidesErrors !== undefined;
        uses.push({
          ...own,
          words,
          hidesErrors: own.hidesErrors ?? (hidesAllErrors ? 'all' : undefined),
          onSuccess: () => own.onSuccess.flatMap(commandsIn),
          onFailure: () => own.onFailure.flatMap(commandsIn),
          firstLine: lines.lineOf(outer.pos),
          lastLine: lines.lineOf(outer.end),
        });
        // Only a bare assignment passes on the status of its `$(…)`.
        return forEachChild(node, (child) => enter(child, { ...(words.length > 0 && UNUSED), outer }));
      }
      case 'CommandExpansion':
        return node.script && enter(node.script, { output: 'captured' });
      default:
        return forEachChild(node, (child) => enter(child));
    }
  };
  visit(
    parse(script),
    { ...UNUSED, isResult: true, functionName: undefined, output: 'kept', hidesErrors: undefined },
    0,
  );
  return uses;
}

/** The statement at `from` if it reads `$?`, or those that read the variable in which it saves that. */
function statusReaders(statements: readonly Statement[], from: number, script: string): Statement[] {
  const textOf = ({ pos, end }: Statement): string => script.slice(pos, end);
  const next = statements[from];
  if (!next || !textOf(next).includes('$?')) return [];
  const saved = /^(?:local )?(\w+)="?\$\?/.exec(textOf(next))?.[1];
  if (saved === undefined) return [next];
  return statements.slice(from + 1).filter((statement) => new RegExp(`\\$\\{?${saved}\\b`).test(textOf(statement)));
}

function redirected(
  redirects: readonly Redirection[],
  around: Context,
  reach: 'own' | 'all',
): Pick<Context, 'output' | 'hidesErrors'> {
  let { output, hidesErrors } = around;
  for (const redirect of redirects) {
    if (redirect.type !== 'Redirect' || !redirect.operator.includes('>')) continue;
    const descriptor = redirect.descriptor?.type === 'FileDescriptor' ? redirect.descriptor.value : 1;
    if (descriptor === 2 || redirect.operator.startsWith('&')) hidesErrors = reach;
    if (descriptor === 1) output = redirect.target?.value === '/dev/null' ? 'discarded' : 'kept';
  }
  return { output, hidesErrors };
}

/** A `$(…)` counts only in a bare assignment. */
function commandsIn(node: SyntaxNode): Words[] {
  if (node.type === 'Command' && node.name) return [wordsOf(node)];
  const found: Words[] = node.type === 'Command' ? [[]] : [];
  forEachChild(node, (child) => void found.push(...commandsIn(child)));
  return found;
}

function wordsOf({ name, args }: Extract<SyntaxNode, { type: 'Command' }>): Words {
  return name ? [name.value, ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))] : [];
}
