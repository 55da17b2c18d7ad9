import { isSeq, visit, type Node } from 'yaml';
import { scriptSource } from '../syntax/shell/source';
import { replacements } from '../../text/edits';
import { MappedTextBuilder, rewritten } from '../../text/mapped-text';
import { blockWithin, unknownValueAt, type ShellBlock } from './block';
import { isText, type Entry, type YamlReader } from './yaml-nodes';
import { liftScalar } from './yaml-scalar';

/** What Azure fills in before the shell starts. A macro that it does not know stays, and is then a command. */
const MACRO = /\$\{\{.{0,400}?\}\}|\$\([\w.-]{1,200}\)/g;

/** The `bash` and `script` steps of an Azure Pipelines file or template, and its inline Bash tasks. */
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
      for (const step of yaml.items(steps)) {
        const entry = scriptOf(yaml, step, !/win|\$/i.test(String(pool)));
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

/** On Windows, `script` is run by cmd.exe. */
function scriptOf(yaml: YamlReader, step: Node, isUnix: boolean): Entry | undefined {
  const task = yaml.at(step, 'task');
  if (isText(task)) return /^bash@/i.test(task.value) ? yaml.entry(yaml.at(step, 'inputs'), 'script') : undefined;
  return yaml.entry(step, 'bash') ?? (isUnix ? yaml.entry(step, 'script') : undefined);
}

function withoutMacros(outer: ShellBlock): ShellBlock {
  const { text } = outer.source;
  const whole = { start: 0, end: text.length };
  const edits = replacements(text, whole, MACRO, ({ index }) => unknownValueAt(text, index));
  return blockWithin({ outer, map: rewritten(text, whole, edits), spell: (edit) => edit.text });
}
