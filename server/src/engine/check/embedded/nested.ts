import { sitesIn, type Site } from '../rules/context/site';
import { inlineScripts, type InlineScript } from '../syntax/shell/inline-scripts';
import { isWellFormed } from '../syntax/shell/well-formed';
import { replacements, type TextEdit } from '../../text/edits';
import { rewritten } from '../../text/mapped-text';
import { lineAround, textOf } from '../../text/span';
import { blockWithin, shellOptionsOf, unknownValueAt, type ShellBlock, type ShellOptions } from './block';

const DEEPEST = 4;
const PLAIN_BASH: ShellOptions = { dialect: 'bash', errexit: false, pipefail: false };

/** Each block, followed by the scripts that it hands to other shells. */
export function withNested(blocks: readonly ShellBlock[], depth = 0): ShellBlock[] {
  const all: ShellBlock[] = [];
  for (const block of blocks) {
    all.push(block);
    if (depth < DEEPEST) for (const inner of withNested(nestedIn(block), depth + 1)) all.push(inner);
  }
  return all;
}

function nestedIn(block: ShellBlock): ShellBlock[] {
  const { source } = block;
  if (source.host === 'dockerfile-copy') return [];
  const bodies = source.text.includes('<<') ? sitesIn(source).filter(isSentToShell) : [];
  const nested = inlineScripts(source).map((script) => argumentBlock(block, script));
  for (const site of bodies) nested.push(bodyBlock(block, site));
  return nested.length > 0 && block.isSketch && !isWellFormed(source) ? [] : nested;
}

function isSentToShell(site: Site): boolean {
  const { delimiter, ending, setting } = site.heredoc;
  return delimiter.quoted && ending.kind === 'terminated' && !setting.inBackticks && site.receiver.kind === 'shell';
}

function bodyBlock(outer: ShellBlock, { heredoc, receiver }: Site): ShellBlock {
  const { text } = outer.source;
  const { body, delimiter, command, stripsTabs, setting } = heredoc;
  const map = rewritten(text, body, stripsTabs ? replacements(text, body, /^\t+/gm, () => '') : []);
  // A line that came to spell the delimiter would end the body.
  const spell = (edit: TextEdit): string | undefined =>
    `${edit.text}\n${textOf(text, lineAround(text, edit.start))}`.includes(delimiter.word) ? undefined : edit.text;
  const launchers = [command, ...(setting.downstream?.() ?? [])].map(({ words }) => optionsIn(words));
  const options = receiver.program === 'eval' ? {} : (launchers.find(Boolean) ?? PLAIN_BASH);
  return blockWithin({ outer, map, spell }, { ...options, isFragment: true });
}

/** The options after the shell's name, which may stand in a string, as in `ssh host 'bash -e'`. */
function optionsIn(command: readonly string[]): ShellOptions | undefined {
  const words = command.flatMap((word) => word.split(' '));
  const shell = words.findIndex((word) => shellOptionsOf([word]));
  return shell < 0 ? undefined : shellOptionsOf(words.slice(shell));
}

function argumentBlock(outer: ShellBlock, script: InlineScript): ShellBlock {
  const { text } = outer.source;
  const unknowns = script.expansions.map((span) => ({ ...span, text: unknownValueAt(text, span.start) }));
  const edits = [...script.unquoting, ...unknowns].sort((first, second) => first.start - second.start);
  const spell = (edit: TextEdit): string | undefined => {
    const quoting = script.parts.findLast(({ start }) => start <= edit.start)?.quoting;
    if (quoting === 'single') return edit.text.includes("'") ? undefined : edit.text;
    // After a backslash that stands for itself, a new escape would pair with it.
    const isAfterBackslash = text[edit.start - 1] === '\\' && !edits.some(({ end }) => end === edit.start);
    return quoting === 'double' && !isAfterBackslash ? edit.text.replace(/[\\"$`]/g, '\\$&') : undefined;
  };
  const options = shellOptionsOf(script.launcher) ?? PLAIN_BASH;
  return blockWithin({ outer, map: rewritten(text, script, edits), spell }, { ...options, isFragment: true });
}
