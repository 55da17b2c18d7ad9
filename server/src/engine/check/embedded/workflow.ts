import { isScalar, type Node, type Scalar } from 'yaml';
import type { ShellSource, Template } from '../syntax/shell/source';
import { applyEdits } from '../../text/edits';
import { MappedTextBuilder } from '../../text/mapped-text';
import { lineAround, textOf } from '../../text/span';
import { assignedNames, shellOptionsOf, type ShellBlock, type ShellOptions } from './block';
import { defaultShell } from './workflow-runner';
import { isText, type YamlReader } from './yaml-nodes';
import { liftScalar } from './yaml-scalar';

const MOST_EARLIER_STEPS = 50;
const REMOTE_SCRIPT = /^(?:script(?:_before|_after)?|commands?)$/i;

/** The `run:` blocks and ssh actions of a GitHub workflow or composite action. */
export function workflowBlocks(host: string, yaml: YamlReader): ShellBlock[] {
  const jobs = yaml.entries(yaml.at(yaml.root, 'jobs')).map((job) => job.value);
  const shellOf = (node: Node | undefined, ...path: string[]): string | undefined => {
    const shell = yaml.at(node, ...path, 'shell');
    return isText(shell) ? shell.value : undefined;
  };
  const envOf = (node: Node | undefined): Set<string> => new Set(yaml.keys(yaml.at(node, 'env')));
  const [workflowShell, workflowEnv] = [shellOf(yaml.root, 'defaults', 'run'), envOf(yaml.root)];
  const lifted = new Set<Node>();

  return [...jobs, yaml.at(yaml.root, 'runs')].flatMap((job) => {
    const jobShell = shellOf(job, 'defaults', 'run') ?? workflowShell;
    const inherited = [workflowEnv, envOf(job), envOf(yaml.at(job, 'container'))];
    const unnamedShell = defaultShell(yaml, job);
    /** For each name that is written to $GITHUB_ENV, the first step that does so. */
    const exportedBy = new Map<string, number>();
    let earlierSteps: NonNullable<ShellSource['earlierSteps']> = [];

    return yaml.items(yaml.at(job, 'steps')).flatMap((step, index) => {
      const run = yaml.entry(step, 'run');
      if (!run) return remoteBlocks(host, yaml, step);
      if (!isText(run.value) || lifted.has(run.value)) return [];
      lifted.add(run.value);
      for (const name of run.value.value.includes('GITHUB_ENV') ? assignedNames(run.value.value) : []) {
        if (!exportedBy.has(name)) exportedBy.set(name, index);
      }
      const scopes = [...inherited, envOf(step)];
      const has = (name: string): boolean =>
        scopes.some((scope) => scope.has(name)) || (exportedBy.get(name) ?? index) < index;
      const shell = shellOf(step) ?? jobShell;
      const options = shell === undefined ? unnamedShell(step) : namedShell(shell);
      if (!options) return [];
      const block = blockOf(host, run.value, run.keyOffset, { ...options, variables: { has }, earlierSteps });
      const id = yaml.at(step, 'id');
      if (/GITHUB_(?:OUTPUT|ENV)/.test(run.value.value))
        earlierSteps = [
          ...earlierSteps.slice(-MOST_EARLIER_STEPS),
          { id: isText(id) ? id.value : undefined, source: block.source },
        ];
      return [block];
    });
  });
}

function blockOf(
  host: string,
  run: Scalar<string>,
  keyOffset: number,
  setting: ShellOptions & Pick<ShellSource, 'variables' | 'earlierSteps'>,
): ShellBlock {
  const builder = new MappedTextBuilder(host);
  const indent = liftScalar(host, run, builder);
  const map = builder.build();
  const templates = findTemplates(map.text);
  const line = textOf(host, lineAround(host, keyOffset));
  const isPlainLine = run.type === 'PLAIN' && /^[\s-]*run: /.test(line) && line.trimEnd().endsWith(map.text);
  const covers = templates.map(({ start, end }) => ({ start, end, text: '_'.repeat(end - start) }));
  return {
    source: { ...setting, text: applyEdits(map.text, covers), host: 'workflow', templates },
    map,
    holderOf: () => ({ offset: keyOffset, indent, isPlainLine, comments: indent === undefined ? 'above' : 'inside' }),
  };
}

/** GitHub adds `pipefail` only when the step says `shell: bash`. */
function namedShell(shell: string): ShellOptions | undefined {
  if (shell === 'bash' || shell === 'sh') return { dialect: shell, errexit: true, pipefail: shell === 'bash' };
  return shellOptionsOf(shell.split(/\s+/));
}

/** What an ssh action sends to the other machine, which gets only the variables that `envs` lists. */
function remoteBlocks(host: string, yaml: YamlReader, step: Node): ShellBlock[] {
  const [action, inputs] = [yaml.at(step, 'uses'), yaml.at(step, 'with')];
  if (!isText(action) || !/ssh/i.test(action.value)) return [];
  const input = (key: string): string => {
    const node = yaml.at(inputs, key);
    return isScalar(node) ? String(node.value) : '';
  };
  const variables = new Set(input('envs').match(/\w+/g));
  const setting = { dialect: 'bash', errexit: input('script_stop') === 'true', pipefail: false, variables } as const;
  return yaml
    .entries(inputs)
    .flatMap(({ key, value, keyOffset }) =>
      REMOTE_SCRIPT.test(key) && isText(value) ? [blockOf(host, value, keyOffset, setting)] : [],
    );
}

function findTemplates(text: string): Template[] {
  const templates: Template[] = [];
  for (let start = text.indexOf('${{'); start >= 0;) {
    const close = closingBraces(text, start + 3);
    if (close < 0) break;
    templates.push({ start, end: close + 2, expression: text.slice(start + 3, close).trim() });
    start = text.indexOf('${{', close + 2);
  }
  return templates;
}

// An expression's own strings may hold braces, as in format('{{0}}').
function closingBraces(text: string, from: number): number {
  let quoted = false;
  for (let at = from; at < text.length; at++) {
    if (text[at] === "'") quoted = !quoted;
    else if (!quoted && text.startsWith('}}', at)) return at;
  }
  return -1;
}
