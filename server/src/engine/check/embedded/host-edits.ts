import { templatesIn } from '../syntax/shell/source';
import { applyEdits, type TextEdit } from '../../text/edits';
import { lineAround, textOf } from '../../text/span';
import type { Layer, ShellBlock } from './block';

/** An edit of a block as an edit of its host, or `undefined` where the host's quoting or folding forbids it. */
export function editInHost(host: string, block: ShellBlock, edit: TextEdit): TextEdit | undefined {
  if (block.layer) {
    const outerEdit = editThrough(block.layer, edit);
    return outerEdit && editInHost(host, block.layer.outer, outerEdit);
  }
  const holder = block.holderOf(edit.start);
  const span = block.map.toHost(edit);
  if (!holder) return { ...span, text: edit.text };

  const { text } = block.source;
  const { indent } = holder;
  if (holder.isPlainLine && templatesIn(block.source, edit).length === 0)
    return staysPlain(applyEdits(text, [edit])) ? { ...span, text: edit.text } : undefined;
  if (indent === undefined || block.holderOf(Math.max(edit.start, edit.end - 1))?.offset !== holder.offset)
    return undefined;
  if (templatesIn(block.source, edit).length > 0) return undefined;
  if (!edit.text.includes('\n') && !textOf(text, edit).includes('\n')) return { ...span, text: edit.text };
  if (holder.isOneLine) return undefined;

  // Work from the start of the host's line, so that no line gains or loses indentation.
  const startsLine = (offset: number): boolean => offset === 0 || text[offset - 1] === '\n';
  const fromLineStart = startsLine(edit.start);
  const start = fromLineStart ? lineAround(host, span.start).start : span.start;
  const end = startsLine(edit.end) ? lineAround(host, span.end).start : span.end;
  const lines = edit.text.split('\n');
  const indented = lines.map((line, index) => {
    const isLineStart = index > 0 || fromLineStart;
    const keepsHostIndent = index === lines.length - 1 && line === '' && startsLine(edit.end);
    return isLineStart && !keepsHostIndent ? indent + line : line;
  });
  return { start, end, text: indented.join('\n') };
}

function staysPlain(value: string): boolean {
  return /^[\w(./$]/.test(value) && !/:\s|:$|\s#|\n/.test(value);
}

function editThrough(layer: Layer, edit: TextEdit): TextEdit | undefined {
  const span = layer.map.toHost(edit);
  // What is replaced must hold no quote, escape or unknown value.
  if (textOf(layer.outer.source.text, span) !== textOf(layer.map.text, edit)) return undefined;
  const text = layer.spell({ ...span, text: edit.text });
  return text === undefined ? undefined : { ...span, text };
}
