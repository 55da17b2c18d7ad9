import { MalformedError } from '../framing';
import { Fields, int32, message, type Message } from './frames';

const READ_ONLY = ['default_transaction_read_only', 'on'];
const ASKS_PASSWORD = 3;
const OFFERS_SASL = 10;

/** The start-up message's settings, and the message with a read-only session asked for. The last setting wins. */
export function readOnlyStart({ body }: Message): { readonly settings: Map<string, string>; readonly bytes: Buffer } {
  const fields = new Fields(body);
  const version = fields.integer();
  if (version >> 16 !== 3) throw new MalformedError('a start-up message of another protocol version');
  const settings = new Map<string, string>();
  for (let name = fields.text(); name !== ''; name = fields.text()) settings.set(name, fields.text());
  const kept = [...settings].filter(([name]) => !/transaction_read_only/i.test(name));
  return { settings, bytes: message('', int32(version), ...kept.flat(), ...READ_ONLY, '') };
}

export function asksPlainPassword({ body }: Message): boolean {
  return new Fields(body).integer() === ASKS_PASSWORD;
}

/** Binding to the channel would fail, since the client sees our certificate and not the server's. */
export function withoutChannelBinding({ body }: Message): Buffer | undefined {
  if (new Fields(body).integer() !== OFFERS_SASL || !body.includes('-PLUS\0')) return undefined;
  const mechanisms = body.toString('latin1', 4).split('\0');
  return message('R', int32(OFFERS_SASL), ...mechanisms.filter((name) => name !== '' && !name.endsWith('-PLUS')), '');
}
