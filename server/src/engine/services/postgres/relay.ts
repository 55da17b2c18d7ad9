import { loadModule } from 'libpg-query';
import { inBackticks } from '../../text/printable';
import { connectionSummary } from '../greeting';
import type { Ends, Relay } from '../relay';
import { AbsentServer } from './absent-server';
import { keepsSyntax } from './builtins';
import { Catalogue } from './catalogue';
import { describe } from './describe';
import {
  errorIn,
  fatalError,
  Fields,
  LONGEST_REPLY,
  LONGEST_REQUEST,
  message,
  MessageFramer,
  type Message,
} from './frames';
import { Replies } from './replies';
import { STOPPED_WRITE } from './risk';
import { Session } from './session';
import { asksPlainPassword, readOnlyStart, withoutChannelBinding } from './start';
import { splitStatements, tagOf } from './statements';

const WRITE_IN_READ_ONLY = '25006';
const IN_FAILED_TRANSACTION = '25P02';
/** The connection, the server's resources, an operator, its system, or its own fault. */
const SERVER_TROUBLE = /^(?:080|53|57|58|XX)/;
const PLAIN_REPLY = /^[12tTDCs]*Z$/;
const SIGN_IN = 'sign-in';

/** Signs a client in to a read-only session, and matches the server's replies to what the client asked. */
export class PostgresRelay implements Relay<Message, Message> {
  readonly fromClient = {
    framer: new MessageFramer(LONGEST_REQUEST, true),
    handle: (next: Message): Promise<void> => this.onRequest(next),
    passes: (chunk: Buffer): boolean => this.passesRequest(chunk),
  };
  readonly fromServer = {
    framer: new MessageFramer(LONGEST_REPLY),
    handle: (next: Message): void | Promise<void> => this.onReply(next),
    passes: (chunk: Buffer): boolean => this.passesReply(chunk),
  };
  private readonly replies: Replies;
  private session: Session | undefined;
  private signIn: 'waits-for-server' | 'waits-for-client' | 'waits-for-password' | 'done' = 'waits-for-server';
  private absentReplies = Promise.resolve();

  /** `catalogues` holds what is known of this server, by database. */
  constructor(
    private readonly ends: Ends,
    private readonly catalogues: Map<string, Catalogue>,
  ) {
    const absent = new AbsentServer();
    this.replies = new Replies(ends.toServer ?? ((bytes) => this.hear(absent.answer(bytes))));
  }

  get isWaiting(): boolean {
    if (this.signIn !== 'done') return this.session !== undefined && this.signIn === 'waits-for-server';
    return this.replies.whenReady !== undefined && !this.session?.writes.onCopyMessage;
  }

  private passesRequest(chunk: Buffer): boolean {
    const types = this.signIn === 'done' && this.fromClient.framer.typesIn(chunk);
    return types ? (this.session?.passes(types, chunk) ?? false) : false;
  }

  private passesReply(chunk: Buffer): boolean {
    const { replies } = this;
    const types = replies.first?.isPlain && this.fromServer.framer.typesIn(chunk);
    if (!types || !PLAIN_REPLY.test(types)) return false;
    if (types.startsWith('1')) replies.take('1');
    this.onReady(String.fromCharCode(chunk[chunk.length - 1] ?? 0));
    replies.take('Z');
    return true;
  }

  private onReady(status: string): void {
    const { first } = this.replies;
    if (first?.isPlain) this.ends.log.sent();
    if (this.signIn !== 'done') this.ends.log.recovered(SIGN_IN);
    this.signIn = 'done';
    if (!first?.isOurs) this.session?.writes.onReady(status);
  }

  private async onRequest(request: Message): Promise<void> {
    const { session, ends } = this;
    if (!session) return this.start(request);
    if (request.type === 'p' && this.signIn !== 'done') {
      if (this.signIn === 'waits-for-password') ends.log.secret(new Fields(request.body).text('utf8'));
      this.signIn = 'waits-for-server';
      return ends.toServer?.(request.bytes);
    }
    if (request.type === 'X' && this.signIn !== 'done') return ends.close();
    if (session.writes.onCopyMessage) return session.writes.onCopyMessage(request);
    if (this.replies.whenReady) await this.replies.whenReady;
    return session.handle(request);
  }

  private async start(request: Message): Promise<void> {
    const { ends, catalogues } = this;
    const { settings, bytes } = readOnlyStart(request);
    if (!/^(?:false|off|no|0)$/i.test(settings.get('replication') ?? 'off')) {
      ends.log.blocked({ summary: connectionSummary("PostgreSQL's replication protocol") }, 'unknown');
      return this.refuse('gateproof cannot tell what a replication connection does');
    }
    if (!ends.toServer) ends.log.blocked({ summary: connectionSummary('PostgreSQL') }, 'reads');
    const database = settings.get('database') ?? settings.get('user') ?? '';
    const catalogue = catalogues.get(database) ?? new Catalogue();
    catalogues.set(database, catalogue);
    this.session = new Session(ends, this.replies, catalogue);
    this.replies.send(bytes, { until: 'Z' });
    // The parser is compiled as it is first used, for which there is time while the client signs in.
    await loadModule();
    splitStatements('select a from b where c = 1');
  }

  private onReply(reply: Message): void | Promise<void> {
    const { type, bytes } = reply;
    const { replies, ends, session } = this;
    const onValue = replies.first?.onValue;
    if (onValue && type === 'T') return;
    if (onValue && type === 'D') return onValue(new Fields(reply.body.subarray(2)).value());
    if (type === 'D' && replies.first?.showsRow?.() === false) return;
    if (type === 'D' || !session) return ends.toClient(bytes);
    if (type === 'R') return this.onChallenge(reply);
    if (type === 'S') return this.onSetting(reply, session);
    if (type === 'E') return this.onError(reply, session);
    if (type === 'Z') this.onReady(reply.body.toString('latin1'));
    const expected = replies.take(type);
    const instead = expected?.onDone?.(reply);
    if (instead instanceof Promise) return instead.then((other) => ends.toClient(other));
    return expected?.isOurs ? undefined : ends.toClient(instead ?? bytes);
  }

  private onChallenge(challenge: Message): void {
    const { log, toClient } = this.ends;
    const unbound = withoutChannelBinding(challenge);
    if (unbound)
      log.failed(
        'did not sign the program in. It may insist on channel binding, which cannot pass through us',
        SIGN_IN,
      );
    this.signIn = asksPlainPassword(challenge) ? 'waits-for-password' : 'waits-for-client';
    toClient(unbound ?? challenge.bytes);
  }

  private onSetting({ body, bytes }: Message, session: Session): void {
    const fields = new Fields(body);
    const [name, value] = [fields.text(), fields.text()];
    if (name === 'client_encoding') session.encoding = value === 'UTF8' ? 'utf8' : 'latin1';
    if (keepsSyntax(name, value)) session.unsafeCharacters.delete(name);
    else session.unsafeCharacters.set(name, name === 'client_encoding' ? /[^\0-\x7f]/ : /\\/);
    if (name !== 'default_transaction_read_only') return this.ends.toClient(bytes);
    // A client that looks for a primary would pass over a read-only one.
    if (value === 'on') return this.ends.toClient(message('S', name, 'off'));
    this.ends.log.failed('did not keep the session read-only');
    this.refuse('gateproof ended this session, since it was no longer read-only');
  }

  private async onError(reply: Message, session: Session): Promise<void> {
    const { replies, ends } = this;
    const { code, text } = errorIn(reply);
    const judged = replies.first?.judged;
    const shown = judged ? inBackticks(describe(judged.statement.text).summary) : 'A statement';
    let answer = reply.bytes;
    if (code === WRITE_IN_READ_ONLY && judged?.risk.writes === 'maybe' && !session.writes.transaction.isInBlock) {
      await session.writes.list({ ...judged, effect: 'changes', risk: { ...STOPPED_WRITE, lasts: true } });
      if (replies.second?.until === 'Z') answer = message('C', tagOf(judged.statement));
    } else if (code === WRITE_IN_READ_ONLY) {
      ends.log.differed(`${shown} was stopped ("${text}"), so it is not known whether it would have been committed.`);
    } else if (SERVER_TROUBLE.test(code)) ends.log.failed(`answered "${text}"`);
    else if (session.writes.hasHeld && code !== IN_FAILED_TRANSACTION) {
      ends.log.differed(`${shown} failed with "${text}", perhaps since a write was held back.`);
    }
    if (this.signIn !== 'done') this.signIn = 'waits-for-client';
    if (answer === reply.bytes) session.writes.transaction.onError();
    if (replies.fail()) ends.toClient(answer);
  }

  private refuse(text: string): void {
    this.ends.toClient(fatalError(text));
    this.ends.close();
  }

  /** As the host does with a real server's bytes. */
  private hear(bytes: Buffer): void {
    const { framer } = this.fromServer;
    framer.add(bytes);
    this.absentReplies = this.absentReplies.then(async () => {
      for (let next = framer.next(); next; next = framer.next()) await this.onReply(next);
    });
  }
}
