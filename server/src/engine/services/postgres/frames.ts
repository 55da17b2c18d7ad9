import { MalformedError, Received, type Framer } from '../framing';

/** `type` is empty for a client's first message, which has none. */
export interface Message {
  readonly type: string;
  readonly bytes: Buffer;
  readonly body: Buffer;
}

export const LONGEST_REQUEST = 64 * 1024 * 1024;
/** The server's own limits. */
export const LONGEST_REPLY = 1024 * 1024 * 1024;
const LONGEST_START = 10_000;

export class MessageFramer implements Framer<Message> {
  private readonly received = new Received();
  private size: number | undefined;

  constructor(
    private readonly longest: number,
    private awaitsStart = false,
  ) {}

  add(chunk: Buffer): void {
    this.received.add(chunk);
  }

  /** The types of a chunk's messages, if it starts and ends with a whole one. It is not added. */
  typesIn(chunk: Buffer): string | undefined {
    if (this.received.length > 0 || this.awaitsStart) return undefined;
    let [types, at] = ['', 0];
    while (at + 5 <= chunk.length) {
      const length = chunk.readUInt32BE(at + 1);
      if (length < 4 || length > this.longest) return undefined;
      types += String.fromCharCode(chunk[at] ?? 0);
      at += 1 + length;
    }
    return at === chunk.length ? types : undefined;
  }

  next(): Message | undefined {
    const typeBytes = this.awaitsStart ? 0 : 1;
    if (this.size === undefined) {
      const length = this.received.peek(typeBytes + 4)?.readUInt32BE(typeBytes);
      if (length === undefined) return undefined;
      if (length < (this.awaitsStart ? 8 : 4)) throw new MalformedError('a message with a malformed length');
      if (length > (this.awaitsStart ? LONGEST_START : this.longest))
        throw new MalformedError('a message that is too large');
      this.size = typeBytes + length;
    }
    const bytes = this.received.take(this.size);
    if (!bytes) return undefined;
    this.size = undefined;
    this.awaitsStart = false;
    return { type: bytes.toString('latin1', 0, typeBytes), bytes, body: bytes.subarray(typeBytes + 4) };
  }
}

/** For a chunk of whole messages. */
export function bodiesIn(chunk: Buffer): Buffer[] {
  const bodies: Buffer[] = [];
  for (let at = 0; at < chunk.length;) bodies.push(chunk.subarray(at + 5, (at += 1 + chunk.readUInt32BE(at + 1))));
  return bodies;
}

/** Reads a message's fields in order. */
export class Fields {
  private at = 0;

  constructor(private readonly body: Buffer) {}

  get isAtEnd(): boolean {
    return this.at === this.body.length;
  }

  text(encoding: BufferEncoding = 'latin1'): string {
    const end = this.body.indexOf(0, this.at);
    if (end < 0) throw new MalformedError('a text without its end');
    const text = this.body.toString(encoding, this.at, end);
    this.at = end + 1;
    return text;
  }

  count(): number {
    return this.bytes(2).readUInt16BE();
  }

  integer(): number {
    return this.bytes(4).readInt32BE();
  }

  /** Nothing stands for NULL. */
  value(): Buffer | undefined {
    const length = this.integer();
    return length < 0 ? undefined : this.bytes(length);
  }

  rest(): Buffer {
    return this.bytes(this.body.length - this.at);
  }

  bytes(count: number): Buffer {
    if (this.at + count > this.body.length) throw new MalformedError('a message that ends early');
    return this.body.subarray(this.at, (this.at += count));
  }
}

/** The parameters of a Bind. `bytes` holds their formats and values as they were sent, and `resultFormats` the rest. */
export function boundValues(bind: Buffer): {
  readonly formats: number[];
  readonly values: (Buffer | undefined)[];
  readonly bytes: Buffer;
  readonly resultFormats: Buffer;
} {
  const fields = new Fields(bind);
  const start = fields.text().length + fields.text().length + 2;
  const formats = Array.from({ length: fields.count() }, () => fields.count());
  const values = Array.from({ length: fields.count() }, () => fields.value());
  const resultFormats = fields.rest();
  return { formats, values, bytes: bind.subarray(start, bind.length - resultFormats.length), resultFormats };
}

/** A string becomes its Latin-1 bytes and a zero. */
export function message(type: string, ...fields: readonly (string | Buffer)[]): Buffer {
  const parts = fields.map((field) => (typeof field === 'string' ? Buffer.from(`${field}\0`, 'latin1') : field));
  const length = parts.reduce((sum, part) => sum + part.length, 4);
  return Buffer.concat([Buffer.from(type), int32(length), ...parts]);
}

export function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

export function int16(value: number): Buffer {
  return int32(value).subarray(2);
}

export function fatalError(text: string): Buffer {
  return message('E', 'SFATAL', 'VFATAL', 'C08004', `M${text}`, '');
}

export function errorIn({ body }: Message): { readonly code: string; readonly text: string } {
  const fields = body.toString().split('\0');
  const field = (letter: string): string => fields.find((each) => each.startsWith(letter))?.slice(1) ?? '';
  return { code: field('C'), text: field('M') };
}

const SPECIAL_REQUESTS: Readonly<Record<number, 'cancel' | 'tls' | 'gss'>> = {
  80_877_102: 'cancel',
  80_877_103: 'tls',
  80_877_104: 'gss',
};

/** What a client may ask in place of starting a session, from its first eight bytes. */
export function specialRequest(first: Buffer): 'cancel' | 'tls' | 'gss' | undefined {
  return SPECIAL_REQUESTS[first.readUInt32BE(4)];
}
