import { MappedTextBuilder, unmapped, type MappedText } from './mapped-text';

/**
 * The text without a byte order mark and, where it is CRLF throughout, with LF line ends. Mixed line ends
 * stay, since there the shell's byte-for-byte reading is what matters.
 */
export function plainText(text: string): { plain: MappedText; isCrlf: boolean } {
  const isCrlf = isCrlfThroughout(text);
  let copied = text.startsWith('\uFEFF') ? 1 : 0;
  if (!isCrlf && copied === 0) return { plain: unmapped(text), isCrlf };
  const builder = new MappedTextBuilder(text);
  for (let end = text.indexOf('\r\n'); isCrlf && end >= 0; end = text.indexOf('\r\n', copied)) {
    builder.copy(copied, end);
    builder.append(end, (copied = end + 2), '\n');
  }
  builder.copy(copied, text.length);
  return { plain: builder.build(), isCrlf };
}

function isCrlfThroughout(text: string): boolean {
  let feed = text.indexOf('\n');
  if (feed < 0) return false;
  for (; feed >= 0; feed = text.indexOf('\n', feed + 1)) if (text[feed - 1] !== '\r') return false;
  return true;
}
