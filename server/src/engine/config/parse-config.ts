import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Node, ParseError } from 'jsonc-parser';
import * as z from 'zod/mini';
import type { RuleDoc } from '../check/rules/rule';
import { didYouMean } from '../text/nearest';
import { shorten } from '../text/printable';
import type { Span } from '../text/span';
import { projectSchema, type ProjectConfig } from './schema';

export type ParsedConfig =
  | { readonly ok: true; readonly config: ProjectConfig }
  | { readonly ok: false; readonly problems: readonly ConfigProblem[] };

export interface ConfigProblem {
  readonly span: Span;
  readonly message: string;
}

type Path = readonly PropertyKey[];

const TYPE_NAMES: Readonly<Record<string, string>> = {
  array: 'a list',
  object: 'an object',
  record: 'an object',
  int: 'a whole number',
  boolean: 'true or false',
};

/** Reads a project file. Comments and trailing commas are allowed; an unknown key or rule id is not. */
export function parseConfig(text: string, rules: readonly RuleDoc[]): ParsedConfig {
  const errors: ParseError[] = [];
  const tree = parseWithinStack(text, errors);
  if (tree === 'too-deep')
    return { ok: false, problems: [{ span: { start: 0, end: 1 }, message: 'It nests too deeply.' }] };
  if (errors[0]) return { ok: false, problems: [syntaxProblem(errors[0])] };
  if (!tree) return { ok: true, config: {} };

  // Few files set a rule's level, and the schema of all the rules takes a while to build.
  const schema = projectSchema(nodeAt(tree, ['rules']) ? rules : []);
  const result = z.safeParse(schema, getNodeValue(tree));
  if (result.success) return { ok: true, config: result.data };
  const problems = result.error.issues.flatMap((issue) => explain(issue, tree, schema));
  return { ok: false, problems: problems.toSorted((first, second) => rank(first) - rank(second)) };
}

function parseWithinStack(text: string, errors: ParseError[]): Node | undefined | 'too-deep' {
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (tree) getNodeValue(tree);
    return tree;
  } catch {
    return 'too-deep';
  }
}

// A misspelt key also makes its right spelling look missing, and the misspelling is the more useful news.
function rank(problem: ConfigProblem): number {
  return problem.message.startsWith('Unknown') ? 0 : 1;
}

function syntaxProblem({ error, offset, length }: ParseError): ConfigProblem {
  const words = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
  return { span: { start: offset, end: offset + length }, message: `Not valid JSON: ${words.toLowerCase()}.` };
}

function explain(issue: z.core.$ZodIssue, tree: Node, schema: z.core.$ZodType): ConfigProblem[] {
  if (issue.code === 'unrecognized_keys') {
    const noun = issue.path[0] === 'rules' ? 'rule' : 'key';
    return issue.keys.map((key) => ({
      span: spanOf(nodeAt(tree, [...issue.path, key])?.parent?.children?.[0] ?? tree),
      message: `Unknown ${noun} "${shorten(key, 60)}".${didYouMean(key, keysAt(schema, issue.path))}`,
    }));
  }
  const name = issue.path.findLast((part) => typeof part === 'string');
  const subject =
    name === undefined ? 'The file' : `${typeof issue.path.at(-1) === 'number' ? 'Each entry of ' : ''}"${name}"`;
  const node = nodeAt(tree, issue.path);
  if (!node)
    return [{ span: spanOf(nodeAt(tree, issue.path.slice(0, -1)) ?? tree), message: `${subject} is missing.` }];
  return [{ span: spanOf(node), message: `${subject} ${demandOf(issue, node)}` }];
}

function demandOf(issue: z.core.$ZodIssue, node: Node): string {
  if (issue.code === 'invalid_type') return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}.`;
  if (issue.code !== 'invalid_value') return `${issue.message}.`;
  const choices = issue.values.map(String);
  const hint = node.type === 'string' ? didYouMean(String(node.value), choices) : '';
  return `must be one of ${choices.join(', ')}.${hint}`;
}

function keysAt(schema: unknown, path: Path): string[] {
  if (schema instanceof z.ZodMiniOptional) return keysAt(schema.def.innerType, path);
  if (schema instanceof z.ZodMiniArray) return keysAt(schema.def.element, path.slice(1));
  if (!(schema instanceof z.ZodMiniObject)) return [];
  return path.length === 0 ? Object.keys(schema.shape) : keysAt(schema.shape[String(path[0])], path.slice(1));
}

function nodeAt(tree: Node, path: Path): Node | undefined {
  return findNodeAtLocation(
    tree,
    path.map((part) => (typeof part === 'number' ? part : String(part))),
  );
}

function spanOf(node: Node): Span {
  return { start: node.offset, end: node.offset + node.length };
}
