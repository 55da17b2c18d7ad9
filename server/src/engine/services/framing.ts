/** The bytes are not what the protocol allows, or more than we take. The message can follow "sent". */
export class MalformedError extends Error {}

/** Holds what has come of a stream and is not used yet. A long message is copied once, when it is whole. */
export class Received {
  private chunks: Buffer[] = [];
  length = 0;

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
  }

  /** All that has come, or nothing while that is less than `least`. */
  peek(least: number): Buffer | undefined {
    if (this.length < least) return undefined;
    if (this.chunks.length > 1) this.chunks = [Buffer.concat(this.chunks)];
    return this.chunks[0];
  }

  take(count: number): Buffer | undefined {
    const all = this.peek(count);
    if (!all) return undefined;
    this.chunks = all.length > count ? [all.subarray(count)] : [];
    this.length -= count;
    return all.subarray(0, count);
  }
}

/** Cuts a stream into messages, however it was split on the way. */
export interface Framer<Message> {
  add(chunk: Buffer): void;
  /** Gives nothing until a message is whole. Throws `MalformedError`. */
  next(): Message | undefined;
}
