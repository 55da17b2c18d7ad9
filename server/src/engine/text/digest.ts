import { createHash } from 'node:crypto';

export interface Digest {
  readonly sha256: string;
  readonly bytes: number;
  /** A last line without a line feed counts. */
  readonly lines: number;
}

const LINE_FEED = 0x0a;

export function sha256(content: Uint8Array | string): string {
  return createHash('sha256').update(content).digest('hex');
}

export function digestOf(content: Uint8Array): Digest {
  let lines = content.length > 0 && content.at(-1) !== LINE_FEED ? 1 : 0;
  for (let feed = content.indexOf(LINE_FEED); feed >= 0; feed = content.indexOf(LINE_FEED, feed + 1)) lines++;
  return { sha256: sha256(content), bytes: content.length, lines };
}
