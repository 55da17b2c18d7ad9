import { Buffer } from 'node:buffer';
import { escapeRegExp } from '../../text/matches';
import { decodingsOf, encodingsOf, replaceEncoded } from './base64';
import { Fragments } from './fragments';
import { isPublicName, isSecretName, randomParts } from './recognise';
import { isSecretOption, secretsIn, type TextKind } from './shapes';

export type Variables = Readonly<Record<string, string | undefined>>;

export const MASK = '[masked]';
/** A long value is also matched piece by piece, so a text that starts inside it shows less than this much of it. */
export const LONGEST_PIECE = 128;

const SHORTEST_SECRET = 4;
// A pattern has a size limit.
const LONGEST_WHOLE = 4096;
/** As a password, such a word hides nothing, and masking it would make a log or a patch unreadable. */
const EVERYDAY_WORD = /^(?:true|false|none|null|tests?|pass(?:ed)?|fail(?:ed)?|error|skipped|password|secret|token)$/i;
const PASSWORD_IN_URL = /(\w{0,30}):\/\/[^\s:/@]*:([^\s/]+)@/g;

const DIGEST_FIELD = /sha256$|^git(?:Commit|Tree)$|Ns$|^inode$/i;
/** Programs look these up, so a password that is an ordinary word must not change them. */
const KEY_FIELD =
  /^(?:path|from|cwd|livePath|projectFile|stdin|name|identity|kind|type|verdict|reason|outcome|why|effect|role|mode|source|runner|changed|legs|decidingLeg|recordedAt|gateVersion)$/;
const COMMAND_FIELD = /^(?:command|safe|armed|suite|program)$/;

/** The one place where secrets are masked. It learns their values, and knows the shapes of those that it was not told. */
export class Masker {
  private readonly labels = new Map<string, string>();
  private readonly patterns = new Map<'all' | 'random', RegExp | undefined>();
  private readonly encodings = new Set<string>();
  private readonly fragments = new Fragments();
  private encoded: RegExp | undefined;
  /** Thousands of changes may share one program's words. It is emptied when a secret is learnt. */
  private commands = new WeakMap<readonly unknown[], string[]>();

  /** How many spellings it knows. Each makes masking slower. */
  get size(): number {
    return this.labels.size;
  }

  learn(secret: string, label = MASK): void {
    if (EVERYDAY_WORD.test(secret)) return;
    for (const decoded of decodingsOf(secret)) this.learn(decoded, label);
    for (const encoding of encodingsOf(secret)) this.encodings.add(encoding);
    this.fragments.learn(secret);
    // A log is masked as Latin-1, so that every other byte survives.
    const whole = spellingsOf(secret);
    const spellings = [...whole.filter((each) => !each.includes('\n')), ...secret.split(/\r?\n/)];
    const pieces = spellings.flatMap((each) => [...(each.length <= LONGEST_WHOLE ? [each] : []), ...piecesOf(each)]);
    for (const piece of pieces.flatMap((each) => [each, Buffer.from(each).toString('latin1')])) {
      if (piece.trim().length < SHORTEST_SECRET || this.labels.has(piece)) continue;
      this.labels.set(piece, label);
      this.patterns.clear();
      this.encoded = undefined;
      this.commands = new WeakMap();
    }
  }

  /** A value is a secret if its name says so, or if it looks random. Hosts, paths and words stay readable. */
  learnVariables(variables: Variables): void {
    for (const [name, value] of Object.entries(variables)) {
      if (!value) continue;
      const label = `[$${name}]`;
      // A default such as `POSTGRES_PASSWORD=postgres` is an everyday word, which its label would give away.
      if (isSecretName(name, true) && !name.toLowerCase().split('_').includes(value)) this.learn(value, label);
      for (const [, scheme = '', password = ''] of value.matchAll(PASSWORD_IN_URL)) {
        if (!scheme.startsWith(password)) for (const each of [password, withoutEscapes(password)]) this.learn(each);
      }
      for (const word of isPublicName(name) ? [] : value.split(/\s+/)) {
        const parts = /^["']?(?:[\w-]+=)?[/~.][^+]*\/|^file:/.test(word)
          ? []
          : randomParts(word.replace(/:\/\/(?:([^/@:]*)@)?[^/]*/, ' $1'));
        if (parts.length > 0 && !/:\/\/|["{]/.test(word)) this.learn(word, label);
        for (const part of parts) this.learn(part, word.includes('://') ? MASK : label);
      }
    }
  }

  learnCommand(words: readonly string[]): void {
    const line = words.join(' ');
    for (const [index, word] of words.entries()) {
      const [, name, value] = /^(?:--)?([A-Za-z_][\w-]*)=(.+)$/s.exec(word) ?? [];
      if (name && value && !word.startsWith('-') && !/\s/.test(value)) this.learnVariables({ [name]: value });
      else if (name && value && isSecretName(name, false) && !/^[$[]/.test(value)) this.learn(value);
      if (isSecretOption(words[index - 1] ?? '') && !/^[-$[]/.test(word)) this.learn(word);
    }
    for (const [start, end] of secretsIn(line, 'data')) {
      this.learn(line.slice(start, end));
      // A very short one is known by what it is joined to, as in `ann:pw`.
      const lead = /\S*$/.exec(line.slice(Math.max(start - 200, 0), start))?.[0] ?? '';
      if (end - start < SHORTEST_SECRET && lead !== '') this.learn(lead + line.slice(start, end), lead + MASK);
    }
  }

  /** Lines keep their numbers. */
  text(text: string, kind: TextKind = 'data'): string {
    if (text === '') return text;
    if (this.encodings.size > 0) this.encoded ??= new RegExp([...this.encodings].join('|'));
    const whole = this.replaceKnown(this.encoded ? replaceEncoded(text, this.encoded, MASK) : text, 'all');
    const known = this.fragments.replace(whole, MASK);
    let [masked, done] = ['', 0];
    for (const [start, end] of secretsIn(known, kind).sort(([one], [other]) => one - other)) {
      if (start >= done) masked += known.slice(done, start) + MASK;
      done = Math.max(done, end);
    }
    return masked + known.slice(done);
  }

  words(words: readonly unknown[]): string[] {
    const known = this.commands.get(words);
    if (known) return known;
    const plain = words.map(String);
    this.learnCommand(plain);
    const masked = plain.map((word) => this.text(word));
    this.commands.set(words, masked);
    return masked;
  }

  /** Masks every string in a record, so that a new field cannot be forgotten. */
  all<Value>(value: Value, kind: TextKind = 'data'): Value {
    return this.field('', value, kind) as Value;
  }

  private field(name: string, value: unknown, kind: TextKind): unknown {
    if (typeof value === 'string') {
      if (DIGEST_FIELD.test(name)) return value;
      return KEY_FIELD.test(name) ? this.replaceKnown(value, 'random') : this.text(value, kind);
    }
    if (Array.isArray(value)) {
      const items: readonly unknown[] = value;
      return COMMAND_FIELD.test(name) ? this.words(items) : items.map((item) => this.field(name, item, kind));
    }
    if (typeof value !== 'object' || value === null) return value;
    // A command is read first, since the output may repeat its secrets.
    for (const [key, inner] of Object.entries(value)) {
      if (COMMAND_FIELD.test(key) && Array.isArray(inner)) this.words(inner);
    }
    const isVariables = /^(?:armedE|e)nv$/.test(name);
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, this.field(isVariables ? '' : key, inner, kind)]),
    );
  }

  private replaceKnown(text: string, which: 'all' | 'random'): string {
    if (!this.patterns.has(which)) this.patterns.set(which, this.patternFor(which));
    const pattern = this.patterns.get(which);
    return pattern ? text.replace(pattern, (piece) => this.labels.get(piece) ?? piece) : text;
  }

  private patternFor(which: 'all' | 'random'): RegExp | undefined {
    const pieces = [...this.labels.keys()]
      .filter((piece) => which === 'all' || randomParts(piece).length > 0)
      .sort((one, other) => other.length - one.length);
    // A password that is a plain word is masked only where it stands alone. What is masked already stays.
    const sourceOf = (piece: string): string =>
      /^(?:[a-z]{1,11}|\d{1,7})$/.test(piece) ? `(?<![\\w$])${piece}(?!\\w)` : escapeRegExp(piece);
    return pieces.length > 0
      ? new RegExp([String.raw`\[(?:masked|\$\w+)\]`, ...pieces.map(sourceOf)].join('|'), 'g')
      : undefined;
  }
}

/** As it stands, and as an address, a form, JSON and a shell's trace write it. */
function spellingsOf(secret: string): string[] {
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  const strict = inUrl.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const spellings = [
    secret,
    inUrl,
    strict,
    strict.replaceAll('%20', '+'),
    JSON.stringify(secret).slice(1, -1),
    secret.replaceAll("'", `'\\''`),
    secret.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]/g, '\\$&'),
  ];
  return [...new Set(spellings)];
}

function withoutEscapes(inUrl: string): string {
  return inUrl.replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
}

function piecesOf(text: string): string[] {
  const count = Math.ceil(text.length / LONGEST_PIECE);
  const length = Math.ceil(text.length / count);
  return Array.from({ length: count }, (_, index) => text.slice(index * length, (index + 1) * length));
}
