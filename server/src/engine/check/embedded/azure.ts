import { isSeq, visit, type Node } from 'yaml';
import { scriptSource } from '../syntax/shell/source';
import { replacements } from '../../text/edits';
import { MappedTextBuilder, rewritten } from '../../text/mapped-text';
import { filledIn, unknownValueAt, type ShellBlock } from './block';
import { isText, type Entry, type YamlReader } from './yaml-nodes';
import { liftScalar } from './yaml-scalar';

/** What Azure fills in before the shell starts. A macro that it does not know stays, and is then a command. */
const MACRO = /\$\{\{.{0,400}?\}\}|\$\([\w.-]{1,200}\)/g;
const POOL_MACRO = /\$(?:\(|\{\{ {0,8}(?:variables|parameters)\.)([\w.-]{1,200})/;

/** The `bash` and `script` steps of an Azure Pipelines file or template, and its tasks with inline shell. */
export function azureBlocks(host: string, yaml: YamlReader): ShellBlock[] {
  // Tekton has steps with a `script` too.
  if (yaml.at(yaml.root, 'apiVersion')) return [];
  const blocks: ShellBlock[] = [];
  visit(yaml.document, {
    Map(_key, node, ancestors) {
      const steps = yaml.at(node, 'steps');
      if (!isSeq(steps)) return;
      const around = [node, ...ancestors.filter((each): each is Node => 'items' in each).reverse()];
      const pool = around.map((each) => yaml.at(each, 'pool')).find(Boolean);
      const areUnix = poolsNamedBy(String(pool), yaml).map((name) => !/win|\$/i.test(name));
      const outermost = new Set(yaml.items(steps));
      for (const step of stepsIn(yaml, steps)) {
        // In a matrix with Windows, a condition may keep the step from the other systems.
        const isAlways = outermost.has(step) && !yaml.at(step, 'condition');
        const entry = scriptOf(yaml, step, isAlways ? areUnix.includes(true) : !areUnix.includes(false));
        if (!entry || !isText(entry.value)) continue;
        const builder = new MappedTextBuilder(host);
        const holder = {
          offset: entry.keyOffset,
          indent: liftScalar(host, entry.value, builder),
          comments: 'above',
        } as const;
        const map = builder.build();
        const variables = new Set(yaml.keys(yaml.at(step, 'env')));
        // Every variable of the pipeline is in the environment too.
        const source = { ...scriptSource(map.text), host: 'azure', variables, isFragment: true } as const;
        blocks.push(withoutMacros({ source, map, holderOf: () => holder }));
      }
    },
  });
  return blocks;
}

/** A pool that a macro names may be any value that the file gives that variable, parameter or key of a matrix. */
function poolsNamedBy(pool: string, yaml: YamlReader): string[] {
  const name = POOL_MACRO.exec(pool)?.[1];
  if (name === undefined) return [pool];
  const values: string[] = [];
  visit(yaml.document, {
    Map(_key, node) {
      const keys = String(yaml.at(node, 'name')) === name ? ['value', 'default'] : [name];
      for (const value of keys.map((key) => yaml.at(node, key)))
        if (isText(value) && !POOL_MACRO.test(value.value)) values.push(value.value);
    },
  });
  return values.length > 0 ? values : [pool];
}

/** With those below a template's `${{ if }}` or `${{ each }}`. */
function stepsIn(yaml: YamlReader, list: Node): Set<Node> {
  const steps = new Set(yaml.items(list));
  for (const step of steps) {
    for (const { key, value } of yaml.entries(step))
      if (key.startsWith('${{')) for (const inner of yaml.items(value)) steps.add(inner);
  }
  return steps;
}

/** On Windows, `script` is run by cmd.exe. */
function scriptOf(yaml: YamlReader, step: Node, isUnix: boolean): Entry | undefined {
  const task = yaml.at(step, 'task');
  if (!isText(task)) return yaml.entry(step, 'bash') ?? (isUnix ? yaml.entry(step, 'script') : undefined);
  const inputs = yaml.at(step, 'inputs');
  if (/^bash@/i.test(task.value) || (isUnix && /^cmdline@/i.test(task.value))) return yaml.entry(inputs, 'script');
  const type = yaml.at(inputs, 'scriptType');
  const isBash = isText(type) ? /^bash$/i.test(type.value) : isUnix;
  return isBash && /^azurecli@/i.test(task.value) ? yaml.entry(inputs, 'inlineScript') : undefined;
}

function withoutMacros(outer: ShellBlock): ShellBlock {
  const { text } = outer.source;
  const whole = { start: 0, end: text.length };
  const edits = replacements(text, whole, MACRO, ({ index }) => unknownValueAt(text, index));
  return filledIn({ outer, map: rewritten(text, whole, edits), spell: (edit) => edit.text });
}
