import { MappedTextBuilder, type MappedText } from './mapped-text';

/** Mixed line ends do not count: there the shell's byte-for-byte reading is what matters. */
export function isCrlfThroughout(text: string): boolean {
  let feed = text.indexOf('\n');
  if (feed < 0) return false;
  for (; feed >= 0; feed = text.indexOf('\n', feed + 1)) if (text[feed - 1] !== '\r') return false;
  return true;
}

export function withLineFeeds(text: string): MappedText {
  const builder = new MappedTextBuilder(text);
  let copied = 0;
  for (let end = text.indexOf('\r\n'); end >= 0; end = text.indexOf('\r\n', copied)) {
    builder.copy(copied, end);
    builder.append(end, (copied = end + 2), '\n');
  }
  builder.copy(copied, text.length);
  return builder.build();
}
