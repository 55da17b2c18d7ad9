import { createHash } from 'node:crypto';
import { isSecretName } from '../../run/mask/recognise';
import { bodyExcerpt, excerpt } from '../excerpt';
import { connectionSummary } from '../greeting';
import { deferred, type Ends, type Relay } from '../relay';
import type { Described, HeldWrite } from '../traffic';
import {
  commonEffect,
  effectOfFlags,
  HANDSHAKE,
  knownEffect,
  madeUpReply,
  nameOf,
  type CommandEffect,
} from './commands';
import { CommandFramer, encodeCommand, flagsIn, ReplyFramer, type ReplyPart } from './frames';

type Words = readonly Buffer[];
/** What the server would do with a command, or the error with which it would refuse it. */
type Ruling = CommandEffect | { readonly error: Buffer };

/** What holds for every connection to one server. */
export class RedisServer {
  readonly effects = new Map<string, CommandEffect>();
  /** By their SHA-1. */
  readonly scripts = new Map<string, Buffer>();
}

const OK = Buffer.from('+OK\r\n');
const BLOCKED = Buffer.from('-ERR gateproof did not send this command\r\n');

/** Reads flow through, pipelined or not. Whatever we answer ourselves waits for the replies before it. */
export class RedisRelay implements Relay<Words, ReplyPart> {
  readonly fromClient = { framer: new CommandFramer(), handle: (words: Words): Promise<void> => this.onCommand(words) };
  readonly fromServer = { framer: new ReplyFramer(), handle: (part: ReplyPart): void => this.onReply(part) };
  /** For each reply that is owed, what takes its parts. */
  private readonly owed: ((part: ReplyPart) => void)[] = [];
  private onAllAnswered: (() => void) | undefined;
  /** After MULTI, what gives each reply at EXEC. Nothing is sent until then. */
  private queued: (() => Buffer | Promise<Buffer>)[] | undefined;
  private version: 2 | 3 = 2;

  constructor(
    private readonly ends: Ends,
    private readonly server: RedisServer,
  ) {}

  get isWaiting(): boolean {
    return this.owed.length > 0;
  }

  private readonly passOn = ({ bytes }: ReplyPart): void => this.ends.toClient(bytes);

  private onReply(part: ReplyPart): void {
    (part.isPush ? this.passOn : (this.owed[0] ?? this.passOn))(part);
    if (part.isLast && !part.isPush) this.owed.shift();
    if (this.owed.length === 0) this.onAllAnswered?.();
  }

  private async onCommand(words: Words): Promise<void> {
    const { toServer, toClient, log } = this.ends;
    const name = nameOf(words);
    for (const secret of credentialsIn(name, words)) log.secret(secret);
    const isPlainRead = (knownEffect(name, words) ?? this.server.effects.get(name)) === 'reads' && name !== 'hello';
    if (toServer && isPlainRead && !this.queued) return this.send(words, this.passOn);
    if (this.isWaiting) await new Promise<void>((resolve) => (this.onAllAnswered = resolve));
    toClient(await this.replyTo(name, words));
  }

  private async replyTo(name: string, words: Words): Promise<Buffer> {
    const { queued } = this;
    if (name === 'multi' && !queued) {
      this.queued = [];
      return OK;
    }
    if (name === 'multi') return Buffer.from('-ERR MULTI calls can not be nested\r\n');
    if (name === 'exec' || name === 'discard') return this.endTransaction(name);
    const run = await this.prepare(name, words);
    queued?.push(run);
    return queued ? Buffer.from('+QUEUED\r\n') : run();
  }

  private async endTransaction(name: 'exec' | 'discard'): Promise<Buffer> {
    const { queued } = this;
    if (!queued) return Buffer.from(`-ERR ${name.toUpperCase()} without MULTI\r\n`);
    this.queued = undefined;
    if (name === 'discard') return OK;
    const replies: Buffer[] = [Buffer.from(`*${queued.length}\r\n`)];
    for (const run of queued) replies.push(await run());
    return Buffer.concat(replies);
  }

  /** A write is listed at once, as rolled back until it is run. */
  private async prepare(name: string, words: Words): Promise<() => Buffer | Promise<Buffer>> {
    if (name === 'script|load' && words[2]) {
      const digest = this.keepScript(words[2]);
      return () => Buffer.from(`$40\r\n${digest}\r\n`);
    }
    if ((name === 'eval' || name === 'evalsha') && this.ends.toServer) return () => this.runScript(name, words);
    const ruling = await this.rule(name, words);
    if (typeof ruling !== 'string') return () => ruling.error;
    if (ruling === 'changes') {
      const write = await this.hold(words);
      return () => this.commit(write, name);
    }
    if (ruling === 'reads' && this.ends.toServer) return () => this.read(name, words);
    // With --read, the server would tell what we cannot.
    return () => this.block(name, words, this.ends.toServer ? 'unknown' : 'reads');
  }

  private async rule(name: string, words: Words): Promise<Ruling> {
    const known = knownEffect(name, words) ?? this.server.effects.get(name);
    if (known || !this.ends.toServer) return known ?? commonEffect(name);
    const [command = ''] = name.split('|');
    let reply = await this.ask(['COMMAND', 'INFO', name]);
    // Before Redis 7, a subcommand has no flags of its own.
    if (command !== name && !flagsIn(reply.toString())) reply = await this.ask(['COMMAND', 'INFO', command]);
    const text = reply.toString();
    if (text.startsWith('-NOAUTH')) return { error: reply };
    if (text.startsWith('-')) return commonEffect(name);
    const flags = flagsIn(text);
    if (!flags) return { error: Buffer.from(`-ERR unknown command ${JSON.stringify(command.slice(0, 100))}\r\n`) };
    this.server.effects.set(name, effectOfFlags(flags));
    return effectOfFlags(flags);
  }

  private async read(name: string, words: Words): Promise<Buffer> {
    const reply = await this.ask(words);
    if (name === 'hello' && /^[%*]/.test(reply.toString('latin1', 0, 1))) this.version = reply[0] === 0x25 ? 3 : 2;
    return reply;
  }

  /** The server runs it as a read-only script, and refuses its first write. With `pcall` it could hide that. */
  private async runScript(name: 'eval' | 'evalsha', words: Words): Promise<Buffer> {
    const [, given = Buffer.alloc(0), ...rest] = words;
    const digest = name === 'eval' ? this.keepScript(given) : given.toString().toLowerCase();
    const script = this.server.scripts.get(digest);
    if (!script) {
      this.ends.log.differed('It ran a Redis script by its digest, and never sent the text.', digest);
      return Buffer.from('-NOSCRIPT No matching script. Please use EVAL.\r\n');
    }
    const shown = [Buffer.from('EVAL'), script, ...rest];
    if (script.includes('pcall')) return this.block(name, shown, 'unknown');
    const reply = await this.read(name, [Buffer.from('EVAL_RO'), script, ...rest]);
    const error = /^-.*/.exec(reply.toString('latin1', 0, 500))?.[0] ?? '';
    if (error.includes('Write commands are not allowed')) return this.commit(await this.hold(shown), name);
    return /unknown command|^-NOPERM|_ro command/.test(error) ? this.block(name, shown, 'unknown') : reply;
  }

  private keepScript(script: Buffer): string {
    const digest = createHash('sha1').update(script).digest('hex');
    this.server.scripts.set(digest, script);
    this.ends.log.recovered(digest);
    return digest;
  }

  private async hold(words: Words): Promise<HeldWrite> {
    return Object.assign(await this.ends.log.held(describe(words), encodeCommand(words)), { isRolledBack: true });
  }

  private commit(write: HeldWrite, name: string): Buffer {
    write.isRolledBack = false;
    return Buffer.from(madeUpReply(name, this.version));
  }

  /** The handshake with a service that was not named succeeds, so that its writes show. */
  private block(name: string, words: Words, effect: 'reads' | 'unknown'): Buffer {
    if (!HANDSHAKE.has(name) || name === 'ping') {
      // redis-cli asks this for its hints.
      if (name !== 'command|docs') this.ends.log.blocked(describe(words), effect);
      return BLOCKED;
    }
    this.ends.log.blocked({ summary: connectionSummary('Redis') }, 'reads');
    if (name !== 'hello') return OK;
    this.version = words[1]?.toString() === '3' ? 3 : 2;
    return Buffer.from(`${this.version === 3 ? '%1' : '*2'}\r\n$5\r\nproto\r\n:${this.version}\r\n`);
  }

  private send(words: readonly (Buffer | string)[], take: (part: ReplyPart) => void): void {
    // Our own questions are strings.
    if (typeof words[0] !== 'string') this.ends.log.sent();
    this.owed.push(take);
    this.ends.toServer?.(encodeCommand(words));
  }

  private ask(words: readonly (Buffer | string)[]): Promise<Buffer> {
    const parts: Buffer[] = [];
    const whole = deferred<Buffer>();
    this.send(words, ({ bytes, isLast }) => {
      parts.push(bytes);
      if (isLast) whole.resolve(Buffer.concat(parts));
    });
    return whole.promise;
  }
}

function describe(words: Words): Described {
  const shown = words.slice(0, 200).map((word) => bodyExcerpt(word) ?? '');
  return { summary: excerpt(shown.map((word) => (/^\S+$/.test(word) ? word : `"${word}"`)).join(' ')) };
}

function credentialsIn(name: string, words: Words): string[] {
  if (name !== 'auth' && !/^(?:hello|migrate|acl\||config\|set|[hm]?set)/.test(name)) return [];
  const texts = words.slice(0, 200).map((word) => word.toString('utf8', 0, 4096));
  if (name === 'auth') return texts.slice(-1);
  if (name.startsWith('acl')) return texts.flatMap((text) => /^[<>](.+)/s.exec(text)?.[1] ?? []);
  const distance = name === 'hello' ? 2 : 1;
  const isLead = (text = ''): boolean => /^(?:auth|requirepass|masterauth)$/i.test(text) || isSecretName(text, false);
  return texts.filter((_, index) => isLead(texts[index - distance]));
}
