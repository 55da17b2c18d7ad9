import type { TextDocument } from 'vscode-languageserver-textdocument';
import { Range, type Position } from 'vscode-languageserver/node';
import { shortPath } from '../../app/evidence/editor';
import type { DigestHover, DigestParams } from '../../protocol/requests';
import { artifactsHover } from '../../report/evidence/inline';
import type { HoverPart, ServerContext } from '../feature';
import { commandLink } from './links';
import type { EvidenceStore } from './store';

const DIGEST = /(?<![0-9a-z])[0-9a-f]{8,64}(?![0-9a-z])(?:…|\.\.\.)?/gi;
// More than the longest digest with its ellipsis, so that a digest under the pointer is never cut.
const REACH = 80;
const MOST_SHOWN = 8;

export async function digestHoverParts(
  document: TextDocument,
  { line, character }: Position,
  describe: (params: DigestParams) => Promise<DigestHover | null>,
): Promise<HoverPart[]> {
  const found = await describe({ line: document.getText(Range.create(line, 0, line + 1, 0)), character });
  return found ? [{ markdown: found.markdown, range: Range.create(line, found.start, line, found.end) }] : [];
}

/** Says nothing of a digest that no evidence names, since most hexadecimal words are not ours. */
export async function describeDigest(
  { line, character }: DigestParams,
  context: ServerContext,
  store: EvidenceStore,
): Promise<DigestHover | null> {
  const from = Math.max(0, character - REACH);
  const near = [...line.slice(from, character + REACH).matchAll(DIGEST)];
  const match = near.find(({ index, 0: text }) => from + index <= character && character <= from + index + text.length);
  if (!match) return null;
  const { folders } = context.workspace;
  const { findKnownArtifacts } = await import('../../app/evidence/known-artifacts');
  const known = await findKnownArtifacts(match[0], { folders, survey: await store.survey() });
  if (!known[0]) return null;
  const markdown = artifactsHover(known.slice(0, MOST_SHOWN), (file) => shortPath(file, folders));
  const link = known[0].collector && commandLink('Show Evidence', 'showEvidence', known[0].collector, context);
  const start = from + match.index;
  return {
    markdown: link ? markdown.replace(/$/m, () => ` · ${link}`) : markdown,
    start,
    end: start + match[0].length,
  };
}
