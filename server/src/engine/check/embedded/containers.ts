import { isScalar, visit, type Node, type Scalar } from 'yaml';
import { scriptAmong } from '../syntax/shell/inline-scripts';
import { scriptSource, type ShellSource } from '../syntax/shell/source';
import { replacements } from '../../text/edits';
import { MappedTextBuilder, rewritten } from '../../text/mapped-text';
import { blockWithin, shellOptionsOf, unknownValueAt, type ShellBlock } from './block';
import { isText, type Entry, type YamlReader } from './yaml-nodes';
import { liftScalar } from './yaml-scalar';

/** One word of a container's command line. */
interface Argument {
  readonly value: string;
  readonly block?: () => ShellBlock;
}

type Environment = Pick<ShellSource, 'variables' | 'isFragment'>;

/** In the order in which they are joined. `test` is a health check's. */
const COMMAND_KEYS = ['entrypoint', 'command', 'args', 'test'];
const COMPOSE_REFERENCE = /\$(?:\$|\{(?:[^{}]|\{[^{}]*\}){0,200}\}|[A-Z_][A-Z\d_]*\b)/g;
const COMPOSE_WORD = /(?:[^\s"'\\]+|\\[^]|"(?:[^"\\]+|\\[^])*"?|'[^']*'?)+/g;

/** The scripts that Kubernetes or Compose starts with `sh -c`. */
export function containerBlocks(host: string, yaml: YamlReader): ShellBlock[] {
  const isCompose = yaml.at(yaml.root, 'services') !== undefined && yaml.at(yaml.root, 'kind') === undefined;
  const blocks: ShellBlock[] = [];
  visit(yaml.document, {
    Map(_key, node, ancestors) {
      const entries = COMMAND_KEYS.flatMap((key) => yaml.entry(node, key) ?? []);
      if (entries.length === 0) return;
      // A probe or a hook has the variables of the container around it.
      const around = [node, ...ancestors.filter((each): each is Node => 'range' in each && each !== yaml.document)];
      const environment = environmentOf(yaml, around);
      const lift = (scalar: Scalar<string>, { keyOffset }: Entry): ShellBlock => {
        const written = scalarBlock(host, scalar, keyOffset, environment);
        return isCompose ? afterCompose(written) : afterKubernetes(written);
      };
      const command = entries.flatMap((entry) => argumentsOf(yaml, entry, isCompose, lift));
      const script = scriptAmong(command.map(({ value }) => value));
      const block = script && command[script.index]?.block?.();
      if (block) blocks.push({ ...block, source: { ...block.source, ...shellOptionsOf(script.launcher) } });
    },
  });
  return blocks;
}

function argumentsOf(
  yaml: YamlReader,
  entry: Entry,
  isCompose: boolean,
  lift: (scalar: Scalar<string>, entry: Entry) => ShellBlock,
): Argument[] {
  const whole = (node: Node): Argument[] => {
    if (!isText(node)) return [{ value: isScalar(node) ? String(node.value) : '' }];
    if (node.value === 'CMD-SHELL') return [{ value: 'sh' }, { value: '-c' }];
    return [{ value: node.value, block: () => lift(node, entry) }];
  };
  if (!isText(entry.value)) return yaml.items(entry.value).flatMap(whole);
  if (!isCompose) return entry.key === 'entrypoint' ? whole(entry.value) : [];
  if (entry.key === 'test') return [{ value: 'sh' }, { value: '-c' }, ...whole(entry.value)];
  return composeWords(lift(entry.value, entry));
}

/** Compose splits a string at blanks and takes out quotes and backslashes. It runs and expands nothing. */
function composeWords(outer: ShellBlock): Argument[] {
  const { text } = outer.source;
  return Array.from(text.matchAll(COMPOSE_WORD), ({ 0: word, index }) => {
    const span = { start: index, end: index + word.length };
    let quote: string | undefined;
    const edits = replacements(text, span, /\\[^']|["']/g, ([mark]) => {
      if (mark.length > 1) return quote === "'" ? mark : mark.slice(1);
      if (quote !== undefined && quote !== mark) return mark;
      quote = quote === undefined ? mark : undefined;
      return '';
    });
    const map = rewritten(text, span, edits);
    return { value: map.text, block: () => blockWithin({ outer, map, spell: () => undefined }) };
  });
}

/** Compose fills in `$NAME` itself and turns `$$` into `$`. A lower-case `$name` is left for the rules to see. */
function afterCompose(outer: ShellBlock): ShellBlock {
  const { text } = outer.source;
  // No backslash protects such a name from Compose, and the `.env` file may set it.
  const hasBareNames = /\$\w/.test(text.replace(COMPOSE_REFERENCE, ''));
  const block = withReferences(outer, COMPOSE_REFERENCE, () => true, !hasBareNames);
  return hasBareNames ? { ...block, source: { ...block.source, isFragment: true } } : block;
}

/** Kubernetes fills in `$(NAME)` for the container's variables, and turns `$$` into `$`. */
function afterKubernetes(outer: ShellBlock): ShellBlock {
  const { variables } = outer.source;
  // A dotted name is a parameter of Tekton or the like.
  const isFilled = (name: string): boolean => variables.has(name) || /^[A-Z\d_]+$|\w\.\w/.test(name);
  return withReferences(outer, /\$\$|\$\([\w.-]{1,200}\)/g, (reference) => isFilled(reference.slice(2, -1)), true);
}

function withReferences(
  outer: ShellBlock,
  pattern: RegExp,
  isFilled: (reference: string) => boolean,
  isEditable: boolean,
): ShellBlock {
  const { text } = outer.source;
  const whole = { start: 0, end: text.length };
  const edits = replacements(text, whole, pattern, ({ 0: reference, index }) => {
    if (reference === '$$') return '$';
    return isFilled(reference) ? unknownValueAt(text, index) : reference;
  });
  const spell = (edit: { readonly text: string }): string | undefined =>
    isEditable ? edit.text.replaceAll('$', () => '$$') : undefined;
  return blockWithin({ outer, map: rewritten(text, whole, edits), spell });
}

function scalarBlock(host: string, scalar: Scalar<string>, offset: number, environment: Environment): ShellBlock {
  const builder = new MappedTextBuilder(host);
  const holder = { offset, indent: liftScalar(host, scalar, builder), comments: 'above' } as const;
  const map = builder.build();
  // Helm, Argo or Ansible fills these in first.
  const isTemplate = map.text.includes('{{');
  const source = { ...scriptSource(map.text, 'sh'), ...environment, host: 'container', isTemplate } as const;
  return { source, map, isSketch: isTemplate, holderOf: () => holder };
}

function environmentOf(yaml: YamlReader, nodes: readonly Node[]): Environment {
  const nameOf = (item: Node): string[] => {
    const name = isText(item) ? item : yaml.at(item, 'name');
    return isText(name) ? name.value.split('=', 1) : [];
  };
  const lists = nodes.flatMap((node) => [yaml.at(node, 'env'), yaml.at(node, 'environment')]);
  return {
    variables: new Set(lists.flatMap((list) => [...yaml.keys(list), ...yaml.items(list).flatMap(nameOf)])),
    isFragment: nodes.some((node) => ['envFrom', 'env_file', 'extends'].some((key) => yaml.entry(node, key))),
  };
}
