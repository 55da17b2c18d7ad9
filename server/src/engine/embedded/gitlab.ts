import type { Node, Scalar } from 'yaml';
import { MappedTextBuilder } from '../text/mapped-text';
import { lastAtOrBefore } from '../text/span';
import { assignedNames, type Holder, type ShellBlock } from './block';
import { isText, type Entry, type YamlReader } from './yaml-nodes';
import { liftScalar } from './yaml-scalar';

const SCRIPT_KEYS = new Set(['before_script', 'script', 'after_script']);
// GitLab's own limit for lists within a script.
const MAX_NESTING = 10;

/** The scripts of a GitLab CI file. The entries of one script run in one shell, so they form one block. */
export function gitlabBlocks(host: string, yaml: YamlReader): ShellBlock[] {
  const topLevel = yaml.entries(yaml.root).flatMap(({ key, value }) => (key === 'variables' ? [] : [value]));
  const holders = [yaml.root, ...topLevel];
  const scripts = holders.flatMap((node) => yaml.entries(node).filter((entry) => SCRIPT_KEYS.has(entry.key)));
  const seen = new Set<Node>();
  const entriesOf = new Map(scripts.map((script) => [script, scalarsOf(yaml, script.value, seen)]));

  // Through `extends`, `default` and anchors a job can inherit from anywhere in the file.
  const variables = new Set([
    ...holders.flatMap((node) => yaml.keys(yaml.at(node, 'variables'))),
    ...topLevel.flatMap((job) => yaml.items(yaml.at(job, 'parallel', 'matrix')).flatMap((row) => yaml.keys(row))),
    ...[...entriesOf].flatMap(([script, scalars]) =>
      scalars
        .filter((scalar) => script.key === 'before_script' || isShared(script, scalar))
        .flatMap((scalar) => assignedNames(scalar.value)),
    ),
  ]);
  return [...entriesOf].flatMap(([, scalars]) => (scalars.length > 0 ? [blockOf(host, scalars, variables)] : []));
}

/** Whether an entry comes from an anchor elsewhere in the file. */
function isShared(script: Entry, scalar: Scalar<string>): boolean {
  return (scalar.range?.[0] ?? 0) < script.keyOffset;
}

/** An entry that several scripts share is checked in the first. */
function scalarsOf(yaml: YamlReader, node: Node, seen: Set<Node>, depth = 0): Scalar<string>[] {
  if (seen.has(node) || node.tag === '!reference' || depth > MAX_NESTING) return [];
  seen.add(node);
  return isText(node) ? [node] : yaml.items(node).flatMap((item) => scalarsOf(yaml, item, seen, depth + 1));
}

function blockOf(host: string, scalars: readonly Scalar<string>[], variables: ReadonlySet<string>): ShellBlock {
  const builder = new MappedTextBuilder(host);
  const starts: number[] = [];
  const holders: Holder[] = [];
  for (const scalar of scalars) {
    const [start = 0, end = 0] = scalar.range ?? [];
    starts.push(builder.length);
    const indent = liftScalar(host, scalar, builder);
    holders.push({ offset: start, indent, commentsAbove: indent === undefined });
    if (!scalar.value.endsWith('\n')) builder.append(end, end, '\n');
  }
  const map = builder.build();
  return {
    // GitLab's runner turns both options on.
    source: {
      text: map.text,
      dialect: 'bash',
      host: 'gitlab',
      variables,
      errexit: true,
      pipefail: true,
      templates: [],
    },
    map,
    holderOf: (offset) => holders[lastAtOrBefore(starts, offset)],
  };
}
