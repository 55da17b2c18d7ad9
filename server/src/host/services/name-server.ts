import { hostname } from 'node:os';
import type { Answer, Packet, Question } from 'dns-packet';
import { parseHost } from '../../engine/services/names';
import { kernelText } from '../sandbox/machine';

export const NAME_SERVER = { address: '127.0.0.1', port: 53, isUdp: true };
export const RESOLVER_SETTINGS = `nameserver ${NAME_SERVER.address}\n`;

const NO_SUCH_NAME = 3;
const MOST_NAMES = 60_000;
/** A client that gets none of these goes on with the address. */
const OPTIONAL_TYPES = /^(?:AAAA|CNAME|UNKNOWN_6[45]|HTTPS|SVCB)$/;

export interface LookUps {
  /** Awaited before the answer is sent. */
  readonly onAddress: (name: string, address: string) => Promise<void>;
  /** For a kind of record that we cannot make up, such as SRV. */
  readonly onOther: (name: string, type: string) => void;
}

/** Gives each name its own loopback address, so that a connection tells the name. No look-up leaves the machine. */
export class NameServer {
  private readonly addresses = new Map<string, string>();
  private readonly names = new Map<string, string>();
  /** The command reads /etc/hosts by itself. */
  readonly inHostsFile = kernelText('/etc/hosts')
    .split('\n')
    .flatMap((line) => {
      const [address = '', ...names] = line.replace(/#.*/, '').trim().toLowerCase().split(/\s+/);
      const parsed = parseHost(address);
      return parsed.ok ? names.map((name) => ({ name, address: parsed.value.host })) : [];
    });

  nameOf(address: string): string | undefined {
    return this.names.get(address);
  }

  /** Gives nothing for a packet that is no question, and throws for a malformed one. */
  async answer(packet: Buffer, lookUps: LookUps): Promise<Buffer | undefined> {
    const { AUTHORITATIVE_ANSWER, decode, encode, RECURSION_AVAILABLE } = await import('dns-packet');
    const { id, questions = [] }: Packet = decode(packet);
    const [question] = questions;
    if (!question) return undefined;
    const answers = await this.answersTo(question, lookUps);
    const flags = AUTHORITATIVE_ANSWER | RECURSION_AVAILABLE | (answers ? 0 : NO_SUCH_NAME);
    return encode({ type: 'response', id, flags, questions: [question], answers });
  }

  private async answersTo(
    { name: asked, type }: Question,
    { onAddress, onOther }: LookUps,
  ): Promise<Answer[] | undefined> {
    const name = asked.toLowerCase();
    const parsed = parseHost(name);
    if (type === 'PTR' || !parsed.ok || name.includes('*') || this.names.size > MOST_NAMES) return undefined;
    if (type !== 'A') {
      if (!OPTIONAL_TYPES.test(type)) onOther(name, type);
      return [];
    }
    const isThisMachine = name === hostname().toLowerCase() || `.${name}`.endsWith('.localhost');
    const address = isThisMachine ? '127.0.0.1' : this.addressFor(name);
    if (!isThisMachine) await onAddress(name, address);
    return [{ type, name: asked, ttl: 0, data: address }];
  }

  private addressFor(name: string): string {
    const count = this.addresses.size;
    const address = this.addresses.get(name) ?? `127.71.${Math.floor(count / 250)}.${(count % 250) + 1}`;
    this.addresses.set(name, address);
    this.names.set(address, name);
    return address;
  }
}
