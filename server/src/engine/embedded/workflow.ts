import type { Node, Scalar } from 'yaml';
import type { ShellSource, Template } from '../syntax/shell/source';
import { applyEdits } from '../text/edits';
import { MappedTextBuilder } from '../text/mapped-text';
import { assignedNames, invocationOf, type Invocation, type ShellBlock } from './block';
import { isText, type YamlReader } from './yaml-nodes';
import { liftScalar } from './yaml-scalar';

/** The `run:` blocks of a GitHub workflow or composite action. */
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
    const runner = yaml.at(job, 'runs-on');
    const onWindows = [runner, ...yaml.items(runner)].some((label) => isText(label) && /^windows/i.test(label.value));
    /** For each name that is written to $GITHUB_ENV, the first step that does so. */
    const exportedBy = new Map<string, number>();

    return yaml.items(yaml.at(job, 'steps')).flatMap((step, index) => {
      const run = yaml.entry(step, 'run');
      if (!run || !isText(run.value) || lifted.has(run.value)) return [];
      lifted.add(run.value);
      for (const name of run.value.value.includes('GITHUB_ENV') ? assignedNames(run.value.value) : []) {
        if (!exportedBy.has(name)) exportedBy.set(name, index);
      }
      const scopes = [...inherited, envOf(step)];
      const has = (name: string): boolean =>
        scopes.some((scope) => scope.has(name)) || (exportedBy.get(name) ?? index) < index;
      const invocation = stepInvocation(shellOf(step) ?? jobShell, onWindows);
      return invocation ? [blockOf(host, run.value, run.keyOffset, { ...invocation, variables: { has } })] : [];
    });
  });
}

function blockOf(
  host: string,
  run: Scalar<string>,
  keyOffset: number,
  setting: Invocation & Pick<ShellSource, 'variables'>,
): ShellBlock {
  const builder = new MappedTextBuilder(host);
  const indent = liftScalar(host, run, builder);
  const map = builder.build();
  const templates = findTemplates(map.text);
  const covers = templates.map(({ start, end }) => ({ start, end, text: '_'.repeat(end - start) }));
  return {
    source: { ...setting, text: applyEdits(map.text, covers), host: 'workflow', templates },
    map,
    holderOf: () => ({ offset: keyOffset, indent, commentsAbove: indent === undefined }),
  };
}

/** GitHub starts `bash -e` by default, and adds `pipefail` only when the step says `shell: bash`. */
function stepInvocation(shell: string | undefined, onWindows: boolean): Invocation | undefined {
  if (shell === undefined) return onWindows ? undefined : { dialect: 'bash', errexit: true, pipefail: false };
  if (shell === 'bash' || shell === 'sh') return { dialect: shell, errexit: true, pipefail: shell === 'bash' };
  return invocationOf(shell.split(/\s+/));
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
