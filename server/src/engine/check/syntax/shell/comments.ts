import { lineAround, type Span } from '../../../text/span';
import { SpanSet } from '../../../text/span-set';
import { sourceSpan } from './heredocs/frame';
import { extentOf, readHeredocs } from './heredocs/read';
import { walk } from './heredocs/walk';
import { oncePerSource, type ShellSource } from './source';

interface Layout {
  readonly comments: readonly Span[];
  /** Holds every line feed after which a new line would change the script. */
  readonly unbreakable: SpanSet;
}

const layoutOf = oncePerSource(readLayout);

/** Each comment from its `#` to the end of its line. A `#` in a word, a string or a body is none. */
export function shellComments(source: ShellSource): readonly Span[] {
  return layoutOf(source).comments;
}

/** The start of the nearest line, at or above `offset`, before which a comment line changes nothing. */
export function commentLineFor(source: ShellSource, offset: number): number | undefined {
  const { text } = source;
  const { unbreakable } = layoutOf(source);
  let { start } = lineAround(text, offset);
  for (let held = unbreakable.around(start - 1); held; held = unbreakable.around(start - 1)) {
    start = lineAround(text, held.start).start;
  }
  return start === 0 && text.startsWith('#!') ? undefined : start;
}

function readLayout(source: ShellSource): Layout {
  const literal = literalSpans(source);
  const isLiteral = new SpanSet(literal);
  const comments: Span[] = [];
  const marks = /(?<=^|[\s;&|()])#|\\\n/g;
  for (let mark = marks.exec(source.text); mark; mark = marks.exec(source.text)) {
    const start = mark.index;
    if (isLiteral.has(start)) continue;
    if (mark[0] === '#') {
      marks.lastIndex = lineAround(source.text, start).end;
      comments.push({ start, end: marks.lastIndex });
    } else literal.push({ start, end: start + 2 });
  }
  return { comments, unbreakable: new SpanSet(literal) };
}

/** Words and bodies. The code inside a word's `$(...)` is cut out again, since comments can stand there. */
function literalSpans(source: ShellSource): Span[] {
  const { heredocs, stretches } = readHeredocs(source);
  const spans = heredocs.flatMap((heredoc) => {
    const { start, end } = extentOf(heredoc);
    return [heredoc.delimiter, { start: start - 1, end }];
  });
  for (const stretch of stretches) {
    const { frame: root, end } = stretch;
    walk(
      stretch.tree(),
      { frame: root, setting: {} },
      {
        enter(node, { frame }) {
          if (frame.toSource(node.pos) >= end) return false;
          switch (node.type) {
            case 'Word':
            case 'DoubleQuoted':
              if (node.text.includes('\n') && node.text.includes('$(') && node.parts) return true;
              break;
            case 'CommandExpansion':
              if (node.text.startsWith('$(')) return true;
              break;
            case 'ArithmeticCommand':
              break;
            default:
              if (!('text' in node) || node.type === 'Assignment') return true;
          }
          const span = sourceSpan(frame, node);
          spans.push({ start: span.start, end: Math.min(span.end, end) });
          return false;
        },
      },
    );
  }
  return spans;
}
