import type { Node } from 'yaml';
import type { ShellSource, Template } from '../syntax/shell/source';
import { applyEdits } from '../text/edits';
import { MappedTextBuilder } from '../text/mapped-text';
import { assignedNames, invocationOf, type Invocation, type ShellBlock } from './block';
import { isText, type YamlReader } from './yaml-nodes';
import { liftScalar } from './yaml-scalar';

/** The `run:` blocks of a GitHub workflow or composite action. */
export function workflowBlocks(host: string, yaml: YamlReader): ShellBlock[] {
  const jobs = yaml.entries(yaml.at(yaml.root, 'jobs')).map((job) => job.value);
  const lifted = new Set<Node>();
  return [...jobs, yaml.at(yaml.root, 'runs')].flatMap((job) => {
    const inherited = new Set([[], ['container']].flatMap((path) => yaml.keys(yaml.at(job, ...path, 'env'))));
    for (const name of yaml.keys(yaml.at(yaml.root, 'env'))) inherited.add(name);
    const jobShell = [job, yaml.root].map((node) => yaml.at(node, 'defaults', 'run', 'shell')).find(isText)?.value;
    const runner = yaml.at(job, 'runs-on');
    const onWindows = [runner, ...yaml.items(runner)].some((label) => isText(label) && /^windows/i.test(label.value));

    return yaml.items(yaml.at(job, 'steps')).flatMap((step) => {
      const run = yaml.entry(step, 'run');
      if (!run || !isText(run.value) || lifted.has(run.value)) return [];
      lifted.add(run.value);
      const variables = new Set([...inherited, ...yaml.keys(yaml.at(step, 'env'))]);
      if (run.value.value.includes('GITHUB_ENV'))
        for (const name of assignedNames(run.value.value)) inherited.add(name);
      const stepShell = yaml.at(step, 'shell');
      const invocation = stepInvocation(isText(stepShell) ? stepShell.value : jobShell, onWindows);
      if (!invocation) return [];

      const builder = new MappedTextBuilder(host);
      const indent = liftScalar(host, run.value, builder);
      const map = builder.build();
      const templates = templatesIn(map.text);
      const covers = templates.map(({ start, end }) => ({ start, end, text: '_'.repeat(end - start) }));
      const source: ShellSource = {
        ...invocation,
        text: applyEdits(map.text, covers),
        host: 'workflow',
        variables,
        templates,
      };
      return [
        { source, map, holderOf: () => ({ offset: run.keyOffset, indent, commentsAbove: indent === undefined }) },
      ];
    });
  });
}

/** GitHub starts `bash -e` by default, and adds `pipefail` only when the step says `shell: bash`. */
function stepInvocation(shell: string | undefined, onWindows: boolean): Invocation | undefined {
  if (shell === undefined) return onWindows ? undefined : { dialect: 'bash', errexit: true, pipefail: false };
  if (shell === 'bash' || shell === 'sh') return { dialect: shell, errexit: true, pipefail: shell === 'bash' };
  return invocationOf(shell.split(/\s+/));
}

function templatesIn(text: string): Template[] {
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
