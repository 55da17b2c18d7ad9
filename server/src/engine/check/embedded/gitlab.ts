import { isScalar, type Node, type Scalar } from 'yaml';
import { MappedTextBuilder } from '../../text/mapped-text';
import { lastAtOrBefore } from '../../text/span';
import { assignedNames, type Holder, type ShellBlock } from './block';
import { isText, type Entry, type YamlReader } from './yaml-nodes';
import { liftScalar } from './yaml-scalar';

const SCRIPT_KEYS = new Set(['before_script', 'script', 'after_script']);
// GitLab's own limit for lists within a script.
const MAX_NESTING = 10;
/** A shared `before_script` is read again for each job, up to this many characters in all. */
const MOST_REPEATED = 500_000;

/** The scripts of a GitLab CI file. A job's `before_script` and `script` run in one shell, so they form one block. */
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
  const ownScripts = new Map<number | undefined, Entry>(scripts.map((script) => [script.keyOffset, script]));
  const joined = new Set<Node>();
  let repeated = 0;
  const jobBlocks = topLevel.flatMap((job) => {
    const own = ownScripts.get(yaml.entry(job, 'script')?.keyOffset);
    const scalars = (own && entriesOf.get(own)) ?? [];
    const setUp = scalars.length > 0 && repeated < MOST_REPEATED ? beforeScriptOf(yaml, job) : undefined;
    if (!own || !setUp) return [];
    const before = scalarsOf(yaml, setUp, new Set());
    repeated += before.reduce((sum, { value }) => sum + value.length, 0);
    entriesOf.delete(own);
    joined.add(setUp);
    return [[...before, ...scalars]];
  });
  const others = [...entriesOf].flatMap(([{ value }, scalars]) => (joined.has(value) ? [] : [scalars]));
  return [...jobBlocks, ...others].flatMap((scalars) =>
    scalars.length > 0 ? [blockOf(host, scalars, variables)] : [],
  );
}

/** The job's own, or that of the last job that it extends, or the file's default. */
function beforeScriptOf(yaml: YamlReader, job: Node): Node | undefined {
  const lineage = new Set([job]);
  for (const each of lineage) {
    const own = yaml.at(each, 'before_script');
    if (own) return own;
    const extended = yaml.at(each, 'extends');
    for (const name of [extended, ...yaml.items(extended)].reverse()) {
      const parent = isText(name) ? yaml.at(yaml.root, name.value) : undefined;
      if (parent) lineage.add(parent);
    }
  }
  const inherits = yaml.at(job, 'inherit', 'default');
  if (inherits && !yaml.items(inherits).some((key) => isText(key) && key.value === 'before_script')) {
    if (!isScalar(inherits) || inherits.value !== true) return undefined;
  }
  return yaml.at(yaml.root, 'default', 'before_script') ?? yaml.at(yaml.root, 'before_script');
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
    holders.push({ offset: start, indent, comments: indent === undefined ? 'above' : 'inside' });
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
