import { Buffer } from 'node:buffer';

const HEADER_BYTES = 12;
// Times, device and inode come first, then the mode, then owner and size. All but the mode only cache a `stat`.
const MODE_AT = 24;
const OBJECT_AT = 40;
const EXTENDED = 0x4000;
const NAME_LENGTH = 0xfff;

/** Whether two versions of git's index stage the same things. One that cannot be read equals nothing. */
export function stagesTheSame(before: Uint8Array, after: Uint8Array): boolean {
  // The file does not say whether its repository names objects by SHA-1 or by SHA-256.
  return [20, 32].some((objectBytes) => {
    const staged = stagedEntries(Buffer.from(before), objectBytes);
    return staged !== undefined && staged === stagedEntries(Buffer.from(after), objectBytes);
  });
}

function stagedEntries(index: Buffer, objectBytes: number): string | undefined {
  if (index.length < HEADER_BYTES || index.toString('latin1', 0, 4) !== 'DIRC') return undefined;
  const version = index.readUInt32BE(4);
  const entries: string[] = [];
  let start = HEADER_BYTES;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flagsAt = start + OBJECT_AT + objectBytes;
    if (flagsAt + 2 > index.length) return undefined;
    const flags = index.readUInt16BE(flagsAt);
    const nameAt = flagsAt + (flags & EXTENDED ? 4 : 2);
    // Version 4 starts a name with a number, in which a high bit means that another byte follows.
    let textAt = nameAt;
    if (version === 4) while ((index[textAt++] ?? 0) & 0x80);
    const end = index.indexOf(0, textAt);
    if (end < 0 || (version < 4 && Math.min(end - nameAt, NAME_LENGTH) !== (flags & NAME_LENGTH))) return undefined;
    entries.push(index.toString('hex', start + MODE_AT, start + MODE_AT + 4));
    entries.push(index.toString('latin1', start + OBJECT_AT, end));
    start = version === 4 ? end + 1 : start + ((end - start + 8) & ~7);
  }
  // A split index keeps most of its entries in another file, which this one names.
  const isSplit = start + 8 <= index.length && index.toString('latin1', start, start + 4) === 'link';
  return (
    entries.join('\n') + (isSplit ? index.toString('latin1', start, start + 8 + index.readUInt32BE(start + 4)) : '')
  );
}
