import { visit } from 'yaml';
import { checkShell } from '../rules/shell';
import type { Gap } from '../syntax/gap';
import { scriptSource } from '../syntax/shell/source';
import { holdsAny, lineAround } from '../../text/span';
import type { ShellBlock } from './block';
import { isText, type YamlReader } from './yaml-nodes';

const OPENER = /(?<!<)<<-?[ \t]{0,8}\\?["']?([A-Za-z_][\w-]{0,80})/g;
const READS_BODY = /(?:^|[\s;|&("'])(?:cat|tee|ssh|(?:ba)?sh)\s/;
/** How far below its opener a terminator is sought. */
const REACH = 50_000;

/** Keys under which other tools keep shell: CircleCI, Travis, Buildkite, Ansible, Task, cloud-init. */
const SHELL_KEY = /(?:^|[._])(?:run|script|shell|bash|sh|cmds?|commands?|runcmd|install)$/;

/** The first place outside the blocks that looks like shell, and that would be reported if it is. */
export function unreadShell(
  text: string,
  readers: readonly YamlReader[],
  blocks: readonly ShellBlock[],
): Gap | undefined {
  const heredoc = unreadHeredoc(text, blocks);
  // In a file whose form is known, what was left out is in another language.
  if (heredoc || blocks.some(({ source }) => source.host === 'workflow')) return heredoc;
  const read = blocks
    .flatMap(({ source, map }) =>
      Array.from(source.text.matchAll(/\S+/g), ({ index }) => map.toHost({ start: index, end: index }).start),
    )
    .sort((first, second) => first - second);
  const offsets: number[] = [];
  for (const yaml of readers) {
    visit(yaml.document, {
      Map(_key, map) {
        const values = yaml
          .entries(map)
          .flatMap(({ key, value }) => (SHELL_KEY.test(key) ? [value, ...yaml.items(value)] : []));
        for (const node of values) {
          if (!isText(node) || !node.range || holdsAny(read, node.range[0], node.range[1])) continue;
          const { findings } = checkShell({ ...scriptSource(node.value), isFragment: true });
          if (findings.some(({ severity }) => severity !== 'info')) offsets.push(node.range[0]);
        }
      },
    });
  }
  const why = 'it has a doubtful command in a place that gateproof does not read as shell';
  return offsets[0] === undefined ? undefined : { offset: offsets[0], why };
}

function unreadHeredoc(text: string, blocks: readonly ShellBlock[]): Gap | undefined {
  const read = new Set(
    blocks.flatMap(({ source, map }) =>
      Array.from(source.text.matchAll(/<</g), ({ index }) => map.toHost({ start: index, end: index }).start),
    ),
  );
  for (const { 1: word = '', index } of text.matchAll(OPENER)) {
    if (read.has(index)) continue;
    const lead = text.slice(Math.max(lineAround(text, index).start, index - 200), index);
    if (/(?:^|\s)#/.test(lead)) continue;
    const terminator = new RegExp(`(?:\\n|\\\\n)[ \\t]*${word}(?:\\\\n|["']?[ \\t\\r]*$)`, 'm');
    if (READS_BODY.test(lead) || terminator.test(text.slice(index, index + REACH))) {
      return { offset: index, why: 'it has a heredoc in a place that gateproof does not read as shell' };
    }
  }
  return undefined;
}
