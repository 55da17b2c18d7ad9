import type { Node } from 'yaml';
import { isText, type YamlReader } from './yaml-nodes';
import type { ShellOptions } from './block';

const WINDOWS_ONLY =
  /(?<!!\s{0,8})\b(?:contains|startsWith)\([^,]{1,80},\s*'win|(?:\bos|platform|runner)\s*==\s*'win|'win[^']*'\s*==/i;

/** The shell of a step that names none. `undefined` where that is PowerShell. */
export function defaultShell(yaml: YamlReader, job: Node | undefined): (step: Node) => ShellOptions | undefined {
  const runner = yaml.at(job, 'runs-on');
  const labels = [runner, yaml.at(runner, 'labels')].flatMap((node) => textsOf(yaml, node));
  const onWindows = labels.some((label) => {
    const values = valuesOf(yaml, job, label);
    return values.length > 0 && values.every((value) => /(?:^|[\s_-])windows/i.test(value));
  });
  const container = yaml.at(job, 'container');
  const images = textsOf(yaml, yaml.at(container, 'image') ?? container).flatMap((image) => valuesOf(yaml, job, image));
  const dialect = images.some((image) => image !== '') ? 'sh' : 'bash';
  return (step) => {
    const [condition = ''] = textsOf(yaml, yaml.at(step, 'if'));
    const isWindowsStep = WINDOWS_ONLY.test(condition) && !/\|\||!\s*\(/.test(condition);
    return onWindows || isWindowsStep ? undefined : { dialect, errexit: true, pipefail: false };
  };
}

/** What a setting can be: itself, or for `${{ matrix.os }}` each value in the job's matrix. */
function valuesOf(yaml: YamlReader, job: Node | undefined, setting: string): string[] {
  const [key, ...path] = /^\$\{\{\s*matrix\.([\w.-]+)\s*\}\}$/.exec(setting)?.[1]?.split('.') ?? [];
  if (key === undefined) return [setting];
  const matrix = yaml.at(job, 'strategy', 'matrix');
  const included = yaml.items(yaml.at(matrix, 'include')).flatMap((row) => yaml.at(row, key) ?? []);
  // A value may be a list of labels, which together name one runner.
  return [...yaml.items(yaml.at(matrix, key)), ...included].map((value) =>
    textsOf(yaml, yaml.at(value, ...path)).join(' '),
  );
}

function textsOf(yaml: YamlReader, node: Node | undefined): string[] {
  return [node, ...yaml.items(node)].flatMap((each) => (isText(each) ? [each.value] : []));
}
