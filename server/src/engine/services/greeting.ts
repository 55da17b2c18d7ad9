import { isCommonCommand } from './redis/commands';

/** What a client's first bytes show. `name` is for a protocol that we cannot read, where it is known. */
export type Greeting =
  | { readonly protocol: 'http' | 'http2' | 'postgres' | 'redis' }
  | { readonly protocol: 'tls'; readonly serverName: string | undefined; readonly offered: readonly string[] }
  | { readonly protocol: 'other'; readonly name: string | undefined };

export const LONGEST_GREETING = 64 * 1024;

const HTTP2_PREFACE = 'PRI * HTTP/2.0\r\n';
const POSTGRES_MAJORS = new Set([3, 1234]);
const BY_PORT: Readonly<Record<number, string>> = {
  21: 'FTP',
  22: 'SSH',
  25: 'SMTP',
  389: 'LDAP',
  465: 'SMTP',
  587: 'SMTP',
  993: 'IMAP',
  1433: 'SQL Server',
  1883: 'MQTT',
  3306: 'MySQL',
  5672: 'AMQP',
  9092: 'Kafka',
  9418: 'git',
  11211: 'memcached',
  27017: 'MongoDB',
};

/** Gives nothing until enough has come. */
export function readGreeting(bytes: Buffer, port?: number): Greeting | undefined {
  const text = bytes.toString('latin1');
  const other = { protocol: 'other', name: otherProtocol(port, text) } as const;
  const wait = bytes.length < LONGEST_GREETING ? undefined : other;
  if (text === '') return wait;
  if (text.startsWith('*')) return { protocol: 'redis' };
  if (text.startsWith('\x16'))
    return bytes.length < 5 || bytes.length < 5 + bytes.readUInt16BE(3) ? wait : hello(bytes);
  if (text.startsWith('\0')) {
    if (bytes.length < 8) return wait;
    return bytes[1] === 0 && POSTGRES_MAJORS.has(bytes.readUInt16BE(4)) ? { protocol: 'postgres' } : other;
  }
  const [line = ''] = /^[^\n]*\n/.exec(text) ?? [];
  if (line === '') return /^[A-Za-z][^\0-\x08]*$/.test(text) ? wait : other;
  if (line === HTTP2_PREFACE) return { protocol: 'http2' };
  if (/^[A-Z_-]+ \S+ HTTP\/1\.[01]\r?\n/.test(line)) return { protocol: 'http' };
  // Redis also takes a plain line. In lower case, that could be memcached's.
  const [word = ''] = line.split(/\s/, 1);
  return port === 6379 || (word === word.toUpperCase() && isCommonCommand(word)) ? { protocol: 'redis' } : other;
}

/** Names a protocol that we cannot read, by the first words of either side or by its usual port. */
export function otherProtocol(port: number | undefined, firstWords = ''): string | undefined {
  if (firstWords.startsWith('SSH-')) return 'SSH';
  if (firstWords.startsWith('AMQP')) return 'AMQP';
  if (/^220.*SMTP|^EHLO /.test(firstWords)) return 'SMTP';
  if (/^.\0\0\0\n\d+\./s.test(firstWords)) return 'MySQL';
  return BY_PORT[port ?? 0];
}

export function connectionSummary(protocol: string | undefined): string {
  return protocol ? `a connection that speaks ${protocol}` : 'a connection in an unknown protocol';
}

/** RFC 8446, section 4.1.2. What cannot be read is left for the TLS library to refuse. */
function hello(record: Buffer): Greeting {
  const offered: string[] = [];
  let serverName: string | undefined;
  try {
    let at = 43;
    for (const width of [1, 2, 1]) at += width + record.readUIntBE(at, width);
    for (at += 2; at < record.length; at += 4 + record.readUInt16BE(at + 2)) {
      const data = record.subarray(at + 4, at + 4 + record.readUInt16BE(at + 2));
      const type = record.readUInt16BE(at);
      if (type === 0) serverName = data.toString('latin1', 5).toLowerCase();
      for (let item = 2; type === 16 && item < data.length; item += 1 + data.readUInt8(item))
        offered.push(data.toString('latin1', item + 1, item + 1 + data.readUInt8(item)));
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return { protocol: 'tls', serverName, offered };
}
