import { Fields, int16, int32, LONGEST_REQUEST, message, MessageFramer, type Message } from './frames';
import { splitStatements } from './statements';
import { textAt } from './tree';

const SETTINGS = {
  server_version: '17.0',
  server_encoding: 'UTF8',
  client_encoding: 'UTF8',
  DateStyle: 'ISO, MDY',
  TimeZone: 'UTC',
  integer_datetimes: 'on',
  standard_conforming_strings: 'on',
};
const TEXT_TYPE = 25;

/**
 * Plays a server that was not named, just far enough that a client shows what it came to do. The relay gives it only
 * stand-ins, settings and the statements that begin and end a transaction.
 */
export class AbsentServer {
  private readonly framer = new MessageFramer(LONGEST_REQUEST, true);
  private status = 'I';
  private text = '';

  answer(bytes: Buffer): Buffer {
    this.framer.add(bytes);
    const replies: Buffer[] = [];
    for (let next = this.framer.next(); next; next = this.framer.next()) replies.push(...this.repliesTo(next));
    return Buffer.concat(replies);
  }

  private repliesTo({ type, body }: Message): Buffer[] {
    const fields = new Fields(body);
    switch (type) {
      case '':
        return [message('R', int32(0)), ...Object.entries(SETTINGS).map((pair) => message('S', ...pair)), this.ready()];
      case 'Q':
        return [...this.run(fields.text()), this.ready()];
      case 'P':
        fields.text();
        this.text = fields.text();
        return [message('1')];
      case 'D':
        return [...(fields.text().startsWith('S') ? [this.parameters()] : []), message('n')];
      case 'E':
        return this.run(this.text);
      case 'B':
      case 'C':
        return [message(type === 'B' ? '2' : '3')];
      default:
        return type === 'S' ? [this.ready()] : [];
    }
  }

  private run(text: string): Buffer[] {
    const replies = splitStatements(text).map(({ node }) => {
      const tag = /^TRANS_STMT_(\w+)/.exec(textAt(node, 'kind') ?? '')?.[1] ?? 'SET';
      if (/^(?:BEGIN|START|COMMIT|ROLLBACK)$/.test(tag))
        this.status = /BEGIN|START/.test(tag) || node['chain'] ? 'T' : 'I';
      return message('C', tag);
    });
    return replies.length > 0 ? replies : [message('I')];
  }

  private parameters(): Buffer {
    const count = new Set(this.text.match(/\$\d+/g)).size;
    return message('t', int16(count), ...Array.from({ length: count }, () => int32(TEXT_TYPE)));
  }

  private ready(): Buffer {
    return message('Z', Buffer.from(this.status));
  }
}
