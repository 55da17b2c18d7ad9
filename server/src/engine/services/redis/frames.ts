import { MalformedError, Received, type Framer } from '../framing';

export const LONGEST_COMMAND = 64 * 1024 * 1024;
const LONGEST_LINE = 64 * 1024;
const MOST_WORDS = 1024 * 1024;
const INLINE_WORD = /\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s"']+))(?=\s|$)/gy;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07' };

/** A command is always sent in this form, so the server cannot split it otherwise than we did. */
export function encodeCommand(words: readonly (Buffer | string)[]): Buffer {
  const parts = words.flatMap((word) => [`$${Buffer.byteLength(word)}\r\n`, word, '\r\n']);
  return Buffer.concat([`*${words.length}\r\n`, ...parts].map((part) => Buffer.from(part)));
}

/** Gives each command's words, from arrays and from plain lines. */
export class CommandFramer implements Framer<Buffer[]> {
  private readonly received = new Received();
  private words: Buffer[] = [];
  private missing = 0;
  private bytes = 0;
  private wordLength: number | undefined;

  add(chunk: Buffer): void {
    this.received.add(chunk);
  }

  next(): Buffer[] | undefined {
    for (;;) {
      if (this.wordLength !== undefined) {
        const word = this.received.take(this.wordLength + 2);
        if (!word) return undefined;
        if (word.toString('latin1', this.wordLength) !== '\r\n') throw new MalformedError('a word of the wrong length');
        this.words.push(word.subarray(0, this.wordLength));
        this.wordLength = undefined;
        if (--this.missing === 0) return this.words;
      }
      const line = takeLine(this.received)?.toString('latin1');
      if (line === undefined) return undefined;
      if (this.missing > 0) {
        this.wordLength = countIn(line, '$', LONGEST_COMMAND - this.bytes);
        this.bytes += this.wordLength;
      } else if (line.startsWith('*')) [this.missing, this.words, this.bytes] = [countIn(line, '*', MOST_WORDS), [], 0];
      else if (line.trim() !== '') return inlineWords(line.trimEnd());
    }
  }
}

/** A piece of a reply. A push answers no command. */
export interface ReplyPart {
  readonly bytes: Buffer;
  readonly isLast: boolean;
  readonly isPush: boolean;
}

/** Finds where the replies of RESP2 and RESP3 end, and keeps none of them, since one may be of any size. */
export class ReplyFramer implements Framer<ReplyPart> {
  private rest: Buffer = Buffer.alloc(0);
  private missingValues = 0;
  private missingBytes = 0;
  private isPush = false;

  add(chunk: Buffer): void {
    this.rest = this.rest.length > 0 ? Buffer.concat([this.rest, chunk]) : chunk;
  }

  next(): ReplyPart | undefined {
    const { rest } = this;
    let [at, isLast] = [0, false];
    while (at < rest.length && !isLast) {
      if (this.missingBytes > 0) {
        const count = Math.min(this.missingBytes, rest.length - at);
        at += count;
        this.missingBytes -= count;
      } else {
        const end = rest.indexOf(10, at);
        if (end < 0 && rest.length - at > LONGEST_LINE) throw new MalformedError('a line without an end');
        if (end < 0) break;
        this.begin(rest.toString('latin1', at, end - 1));
        at = end + 1;
      }
      isLast = this.missingValues === 0 && this.missingBytes === 0;
    }
    this.rest = rest.subarray(at);
    return at > 0 ? { bytes: rest.subarray(0, at), isLast, isPush: this.isPush } : undefined;
  }

  private begin(line: string): void {
    const type = line.charAt(0);
    if (this.missingValues === 0) [this.missingValues, this.isPush] = [1, type === '>'];
    // An attribute comes before the value that it describes.
    if (type !== '|') this.missingValues--;
    if (/^[-+:_#,(]/.test(line) || /^[$*]-1$/.test(line)) return;
    if (!/^[$!=*~>%|]\d{1,10}$/.test(line)) throw new MalformedError("a reply that is not Redis's");
    const count = Number(line.slice(1));
    if ('$!='.includes(type)) this.missingBytes = count + 2;
    else this.missingValues += '%|'.includes(type) ? 2 * count : count;
  }
}

/** From the reply to `COMMAND INFO` for one name: its flags, or nothing where the server has no such command. */
export function flagsIn(reply: string): string[] | undefined {
  const [, count, rest = ''] = /^\*1\r\n\*\d+\r\n\$\d+\r\n.*\r\n:-?\d+\r\n[*~](\d+)\r\n([^]*)/.exec(reply) ?? [];
  if (count === undefined) return undefined;
  return [...rest.matchAll(/(?:\+|\$\d+\r\n)(.*)\r\n/gy)].slice(0, Number(count)).map(([, flag = '']) => flag);
}

function takeLine(received: Received): Buffer | undefined {
  const end = received.peek(1)?.indexOf(10) ?? -1;
  if ((end < 0 ? received.length : end) > LONGEST_LINE) throw new MalformedError('a line that is too long');
  return end < 0 ? undefined : received.take(end + 1);
}

function countIn(line: string, type: '$' | '*', most: number): number {
  if (!line.startsWith(type) || !/^.\d{1,10}\r\n$/.test(line)) throw new MalformedError('a malformed length');
  const count = Number(line.slice(1, -2));
  if (count > most) throw new MalformedError('a command that is too large');
  return count;
}

function inlineWords(line: string): Buffer[] {
  const found = [...line.matchAll(INLINE_WORD)];
  if (found.map(([whole]) => whole).join('') !== line) throw new MalformedError('a line with unbalanced quotes');
  const unescape = (_: string, hex: string | undefined, letter: string): string =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : (ESCAPES[letter] ?? letter);
  return found.map(([, double, single, bare = '']) =>
    Buffer.from(
      double?.replace(/\\(?:x([\da-f]{2})|(.))/gi, unescape) ?? single?.replaceAll("\\'", "'") ?? bare,
      'latin1',
    ),
  );
}
