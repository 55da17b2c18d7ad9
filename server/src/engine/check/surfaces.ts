import { liveSpans } from './preview/live-spans';
import { previewInShell } from './preview/preview';
import type { Span } from '../text/span';
import type { Document } from './document';

export type LiveSpan = ReturnType<typeof liveSpans>[number];

/** The preview of the heredoc whose `<<` is at this offset of the text as it was given. */
export function previewAt({ plain, blocks }: Document, offset: number): { span: Span; markdown: string } | undefined {
  const plainOffset = plain.fromHost(offset);
  if (plainOffset === undefined) return undefined;
  for (const { source, map } of blocks.toReversed()) {
    const inBlock = map.fromHost(plainOffset);
    const preview = inBlock === undefined ? undefined : previewInShell(source, inBlock);
    if (preview) return { ...preview, span: plain.toHost(map.toHost(preview.span)) };
  }
  return undefined;
}

/** What runs or expands in the document's heredocs, in the text as it was given. */
export function liveSpansIn({ plain, blocks }: Document): LiveSpan[] {
  return blocks
    .flatMap(({ source, map }) =>
      liveSpans(source).map((span) => ({ ...plain.toHost(map.toHost(span)), kind: span.kind })),
    )
    .sort((first, second) => first.start - second.start);
}
